#include "program/inspect/results.h"

#include "program/allocate.h"
#include "program/inspect/csv.h"

#include <halowave/sum.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void results_add(named_cells *row, long double value, bool is_integer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *ending;
    allocated(vasprintf(&ending, format, arguments) >= 0 ? ending : NULL);
    va_end(arguments);
    char *name = allocate_text("result.%s", ending);
    for (char *slash = name; (slash = strchr(slash, '/'));) *slash = '.';
    named_cells_set(row, name, csv_format_number(value, is_integer).text);
    free(name);
    free(ending);
}

static hw_status add_last_value(named_cells *row, const hw_array *array)
{
    const hw_slab last = inspect_last_frame(array);
    long double value;
    HW_TRY(hw_array_read(array, &last, HW_LONG_DOUBLE, &value));
    results_add(row, value, array->is_integer, "%s", array->name);
    return HW_OK;
}

const hw_array *results_find_saved(const hw_reader *file, const char *name)
{
    for (hw_index which = 0; which < file->value_count; which++)
        if (strcmp(file->values[which]->name, name) == 0 && file->values[which]->is_numeric) return file->values[which];
    return NULL;
}

hw_status results_add_saved(named_cells *row, const hw_reader *file, const char *name)
{
    const hw_array *value = results_find_saved(file, name);
    return value && hw_array_count(value, NULL) == 1 ? add_last_value(row, value) : HW_OK;
}

hw_status results_add_progress(named_cells *row, const hw_reader *file)
{
    for (hw_index which = 0; which < file->array_count; which++) {
        const hw_array *axis = file->arrays[which];
        if (axis->role == HW_ARRAY_AXIS) results_add(row, (long double)axis->shape[0], true, "cells.%s", axis->name);
    }
    HW_TRY(results_add_saved(row, file, "steps"));
    return file->frames > 0 && file->time ? add_last_value(row, file->time) : HW_OK;
}

/* The sum is exact, as a run's own is. */
hw_status results_add_field(named_cells *row, const hw_array *field, const char *prefix)
{
    if (!field || !field->is_numeric || hw_array_count(field, NULL) == 0) return HW_OK;
    const hw_slab frame = inspect_last_frame(field);
    double *values = allocate(HW_ARRAY_BLOCK, sizeof *values), least = INFINITY, greatest = -INFINITY;
    hw_sum sum = {0};
    hw_status status = HW_OK;
    for (hw_slab block = {0}; status == HW_OK && hw_array_next_block(field, &frame, &block);) {
        const hw_index count = hw_array_count(field, &block);
        status = hw_array_read(field, &block, HW_F64, values);
        hw_sum_add(&sum, values, count);
        for (hw_index at = 0; at < count; at++) {
            least = values[at] < least ? values[at] : least;
            greatest = values[at] > greatest ? values[at] : greatest;
        }
    }
    free(values);
    results_add(row, least, false, "%smin", prefix);
    results_add(row, greatest, false, "%smax", prefix);
    results_add(row, hw_sum_value(&sum) / (double)hw_array_count(field, &frame), false, "%smean", prefix);
    return status;
}

static hw_status add_extremes(named_cells *row, const hw_array *history)
{
    hw_array_summary summary;
    HW_TRY(hw_array_summarise(history, NULL, &summary));
    const bool has_values = summary.min <= summary.max;
    results_add(row, has_values ? summary.min : NAN, false, "extremes.%s.min", history->label);
    results_add(row, has_values ? summary.max : NAN, false, "extremes.%s.max", history->label);
    return HW_OK;
}

/* A dataset outside time is zeros until the run is finished. */
static bool is_one_number(const hw_reader *file, const hw_array *array)
{
    return array->role == HW_ARRAY_DATA &&
           (array->in_time ? array->dimensions == 1 : array->dimensions == 0 && file->kind == HW_FILE_FINISHED);
}

static bool is_history(const hw_reader *file, const hw_array *array)
{
    return array->role == HW_ARRAY_HISTORY && array != file->history_time;
}

static hw_status add_each(named_cells *row, const hw_reader *file, const run_file *settings,
                          bool (*is_wanted)(const hw_reader *, const hw_array *),
                          hw_status (*add)(named_cells *, const hw_array *))
{
    const hw_array **arrays = (const hw_array **)allocate(file->array_count + 1, sizeof *arrays);
    hw_index count = 0;
    for (hw_index which = 0; which < file->array_count; which++) {
        const hw_array *array = file->arrays[which];
        if (array->is_numeric && hw_array_count(array, NULL) > 0 && is_wanted(file, array)) arrays[count++] = array;
    }
    inspect_order_probes(settings, arrays, count);
    hw_status status = HW_OK;
    for (hw_index which = 0; which < count && status == HW_OK; which++) status = add(row, arrays[which]);
    free((void *)arrays);
    return status;
}

hw_status results_add_common(named_cells *row, const hw_reader *file, const run_file *settings)
{
    HW_TRY(add_each(row, file, settings, is_one_number, add_last_value));
    return add_each(row, file, settings, is_history, add_extremes);
}
