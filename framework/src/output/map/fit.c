#include "output/map/fit.h"

#include "field/convert.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

hwi_text hwi_format_indices(const hsize_t *indices, int length)
{
    hwi_text all = {""};
    for (int position = 0; position < length; position++)
        snprintf(all.text + strlen(all.text), sizeof all.text - strlen(all.text), "%s%llu", position ? ", " : "",
                 (unsigned long long)indices[position]);
    return all;
}

hwi_text hwi_advise_cells(const hw_index *lengths, int count)
{
    hwi_text cells = {""}, advice;
    for (int axis = 0; axis < hwi_max(count, 1); axis++)
        snprintf(cells.text + strlen(cells.text), sizeof cells.text - strlen(cells.text), " %lld",
                 count > 0 ? (long long)lengths[axis] : 1);
    snprintf(advice.text, sizeof advice.text, " It fits a grid with cells =%.99s.", cells.text);
    return advice;
}

hw_index hwi_find_unrepresentable(hw_type type, const double *numbers, hw_index count, bool are_int64)
{
    if (type == HW_F64) return count;
    const hwi_type_info *info = hwi_type_describe(type);
    const double greatest = type == HW_I64 && are_int64 ? INFINITY : info->greatest;
    for (hw_index at = 0; at < count; at++) {
        const double value = numbers[at];
        if (info->integer ? !(value >= info->least && value <= greatest && value == floor(value))
                          : isfinite(value) && isinf((float)value))
            return at;
    }
    return count;
}

hw_status hwi_refuse_value(hw_type type, double value, const char *place)
{
    const hwi_type_info *info = hwi_type_describe(type);
    if (isnan(value))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "lacks a value at %s, and a field of %s has no NaN. Fill it in, or use HW_F64.", place,
                            info->name);
    return hw_error_set(HW_ERR_ARGUMENT,
                        "has %.17g at %s, but a field of %s holds %snumbers from %.10g to %.10g. Use a type that "
                        "holds it.",
                        value, place, info->name, info->integer ? "whole " : "", info->integer ? info->least : -FLT_MAX,
                        info->integer ? info->greatest : FLT_MAX);
}
