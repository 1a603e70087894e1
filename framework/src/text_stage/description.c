#include "text_stage/description.h"

#include "expression/names.h"

#include <stdlib.h>

int hwi_text_stage_field_count(const hw_text_stage_desc *desc)
{
    if (!desc->fields) return hwi_names_count(desc->names);
    int count = 0;
    while (desc->fields[count]) count++;
    return count;
}

static hw_status check_fields(const hw_grid *grid, const hw_text_stage_desc *desc)
{
    if (grid && !desc->fields) return hw_error_set(HW_ERR_ARGUMENT, "hw_text_stage_desc.fields is NULL.");
    if (!desc->fields && (!desc->names || desc->dimensions < 1 || desc->dimensions > 3))
        return hw_error_set(HW_ERR_ARGUMENT, "a text stage with no fields needs their names, and 1 to 3 dimensions.");
    const int count = hwi_text_stage_field_count(desc);
    if (count == 0) return hw_error_set(HW_ERR_ARGUMENT, "a text stage needs a field.");
    for (int i = 0; i < count; i++) {
        if (desc->names && !desc->names[i]) return hw_error_set(HW_ERR_ARGUMENT, "there are more fields than names.");
        if (!desc->fields && desc->types && hw_type_size(desc->types[i]) == 0)
            return hw_error_set(HW_ERR_ARGUMENT, "the type of field '%.64s' is no hw_type.", desc->names[i]);
        if (grid && hw_field_grid(desc->fields[i]) != grid)
            return hw_error_set(HW_ERR_ARGUMENT, "field '%s' is on another grid than the stage.",
                                hw_field_name(desc->fields[i]));
        for (int before = 0; desc->fields && before < i; before++)
            if (desc->fields[before] == desc->fields[i])
                return hw_error_set(HW_ERR_ARGUMENT, "field '%s' is listed twice.", hw_field_name(desc->fields[i]));
    }
    return HW_OK;
}

/* Without a grid, only their names are needed. */
static hw_status check_scalars_and_reductions(const hw_grid *grid, const hw_text_stage_desc *desc)
{
    if (desc->scalar_count < 0 || desc->scalar_count > HW_MAX_SCALARS || (desc->scalar_count && !desc->scalars))
        return hw_error_set(HW_ERR_ARGUMENT, "scalar_count is outside 0 to %d, or has no scalars.", HW_MAX_SCALARS);
    for (const hw_scalar *scalar = desc->scalars; scalar && scalar < desc->scalars + desc->scalar_count; scalar++)
        if (!scalar->name || (grid && !scalar->values) || scalar->period < 0)
            return hw_error_set(HW_ERR_ARGUMENT, "scalar %d lacks its name or its values, or has a negative period.",
                                (int)(scalar - desc->scalars));
    if (desc->reduction_count < 0 || desc->reduction_count > HW_MAX_FIELDS ||
        (desc->reduction_count && !desc->reductions))
        return hw_error_set(HW_ERR_ARGUMENT, "reduction_count is outside 0 to %d, or has no reductions.",
                            HW_MAX_FIELDS);
    for (int i = 0; i < desc->reduction_count; i++)
        if (!desc->reductions[i].name || (grid && !desc->reductions[i].reduction))
            return hw_error_set(HW_ERR_ARGUMENT, "reduction %d lacks its name or its hw_reduction.", i);
    return HW_OK;
}

/* `names` and `types` have room for the fields and the reductions. */
static hw_status parse(const hw_text_stage_desc *desc, const char **names, hw_type *types, hwi_update *update)
{
    const int fields = hwi_text_stage_field_count(desc), targets = fields + (int)desc->reduction_count;
    const char *scalar_names[HW_MAX_SCALARS];
    for (int i = 0; i < fields; i++) {
        names[i] = desc->names ? desc->names[i] : hw_field_name(desc->fields[i]);
        types[i] = desc->fields ? hw_field_type(desc->fields[i]) : desc->types ? desc->types[i] : HW_F64;
    }
    for (int i = fields; i < targets; i++) {
        names[i] = desc->reductions[i - fields].name;
        types[i] = HW_F64;
    }
    for (int i = 0; i < desc->scalar_count; i++) scalar_names[i] = desc->scalars[i].name;
    const int64_t dimensions =
        desc->fields ? hw_grid_describe(hw_field_grid(desc->fields[0]))->dimensions : desc->dimensions;
    const hwi_update_text text = {.text = desc->text,
                                  .parameters = desc->parameters,
                                  .parameter_count = desc->parameter_count,
                                  .functions = desc->functions,
                                  .function_count = desc->function_count,
                                  .dimensions = (int)dimensions,
                                  .field_names = names,
                                  .scalar_names = scalar_names,
                                  .types = types,
                                  .field_count = targets,
                                  .scalar_count = (int)desc->scalar_count,
                                  .readable_count = fields,
                                  .has_clock = desc->clock != NULL,
                                  .flush_subnormals = desc->flags & HW_STAGE_FLUSH_SUBNORMALS};
    if (desc->graph) return hwi_update_assign(&text, desc->graph, desc->assignments, desc->assignment_count, update);
    return hwi_update_parse(&text, update);
}

hw_status hwi_text_stage_parse(const hw_grid *grid, const hw_text_stage_desc *given, hw_text_stage_desc *desc,
                               hwi_update *update)
{
    *update = (hwi_update){0};
    HW_TRY(hwi_read_descriptor("hw_text_stage_desc", given, desc, sizeof *desc));
    if (!desc->text && !desc->graph) return hw_error_set(HW_ERR_ARGUMENT, "hw_text_stage_desc.text is NULL.");
    if (desc->flags & ~HW_STAGE_FLUSH_SUBNORMALS || desc->steps < 0)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_text_stage_desc has an unknown flag, or a negative count of steps.");
    HW_TRY(check_fields(grid, desc));
    HW_TRY(check_scalars_and_reductions(grid, desc));
    const size_t targets = hwi_text_stage_field_count(desc) + desc->reduction_count;
    const char **names = malloc(targets * sizeof *names);
    hw_type *types = malloc(targets * sizeof *types);
    const hw_status status = names && types ? parse(desc, names, types, update) : hwi_out_of_memory("a text stage");
    free((void *)names);
    free(types);
    return status;
}
