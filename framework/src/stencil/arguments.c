/* Checking what users say of their stages. All of it is local. */
#include "field/convert.h"
#include "stencil/reduction.h"
#include "stencil/stencil.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_RADIUS = 1024 };

static const char *type_name(int64_t type)
{
    return hwi_type_describe((hw_type)type)->name;
}

static bool is_type(int64_t type)
{
    return type == (int)type && hw_type_size((hw_type)type) > 0;
}

static bool lists(hw_field *const fields[], int64_t count, const hw_field *field)
{
    for (int64_t i = 0; i < count; i++)
        if (fields[i] == field) return true;
    return false;
}

static hw_status check_grid(const hw_stencil *stencil, const hw_field *field)
{
    if (field->grid == stencil->grid) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "field '%s' is on another grid than the stencil.", field->name);
}

static hw_status check_field_count(const hw_stencil *stencil, hw_field *const added[], int count)
{
    int total = stencil->field_count;
    for (int i = 0; i < count; i++)
        total +=
            added[i] && hwi_stencil_find_field(stencil, added[i]) == stencil->field_count && !lists(added, i, added[i]);
    if (total <= HWI_MOST_FIELDS) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "the stencil would have %d fields; the limit is %d.", total, HWI_MOST_FIELDS);
}

static bool holds_exactly(hw_type wide, hw_type narrow)
{
    const hwi_type_info *a = hwi_type_describe(wide), *b = hwi_type_describe(narrow);
    if (a->integer) return b->integer && a->least <= b->least && a->greatest >= b->greatest;
    return wide == narrow || hw_type_size(wide) > hw_type_size(narrow);
}

/* Replaces each 0 among `types` with the kernel's own type. */
static hw_status read_types(const hw_kernel *kernel, const char *role, int64_t types[], int64_t count)
{
    for (int i = 0; i < count; i++) {
        if (types[i] == 0) types[i] = kernel->type;
        if (!is_type(types[i]))
            return hw_error_set(HW_ERR_ARGUMENT, "the kernel's %s %d has type %" PRId64 ", which is not an hw_type.",
                                role, i, types[i]);
        if (kernel->inspection && !holds_exactly((hw_type)kernel->type, (hw_type)types[i]))
            return hw_error_set(HW_ERR_ARGUMENT,
                                "the kernel computes in %s, which cannot hold every value of its %s %d, of type %s. "
                                "Give HW_STENCIL_MIXED a wider type.",
                                type_name(kernel->type), role, i, type_name(types[i]));
    }
    return HW_OK;
}

static hw_status read_kernel(const hw_kernel *given, hw_kernel *kernel)
{
    HW_TRY(hwi_read_descriptor("hw_kernel", given, kernel, sizeof *kernel));
    if (!kernel->portable) return hw_error_set(HW_ERR_ARGUMENT, "the kernel has no portable tile function.");
    if (kernel->inputs < 0 || kernel->inputs > HW_MAX_FIELDS || kernel->outputs < 1 || kernel->outputs > HW_MAX_FIELDS)
        return hw_error_set(HW_ERR_ARGUMENT, "a kernel has 0 to %d inputs and 1 to %d outputs.", HW_MAX_FIELDS,
                            HW_MAX_FIELDS);
    if (kernel->flags & ~(HW_KERNEL_IN_PLACE | HWI_KERNEL_IGNORES_POSITION))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_kernel.flags = %" PRId64 " has an unknown flag.", kernel->flags);
    HW_TRY(read_types(kernel, "input", kernel->input_types, kernel->inputs));
    return read_types(kernel, "output", kernel->output_types, kernel->outputs);
}

/* Leaves the radius of each input along each of the grid's axes in `radii`, and 0 along the others. */
static hw_status read_radii(hw_stage *desc, int64_t inputs, int dimensions)
{
    const bool listed = desc->flags & HW_STAGE_RADII;
    if (!listed && (desc->radius < 0 || desc->radius > MOST_RADIUS))
        return hw_error_set(HW_ERR_ARGUMENT, "radius %" PRId64 " is outside 0 to %d.", desc->radius, MOST_RADIUS);
    for (int i = 0; i < inputs; i++)
        for (int axis = 0; axis < 3; axis++) {
            hw_index *radius = &desc->radii[i][axis];
            if (!listed && *radius != 0)
                return hw_error_set(HW_ERR_ARGUMENT, "the stage sets radii, so its flags need HW_STAGE_RADII.");
            if (*radius < 0 || *radius > MOST_RADIUS)
                return hw_error_set(HW_ERR_ARGUMENT, "radii[%d][%d] = %" PRId64 " is outside 0 to %d.", i, axis,
                                    *radius, MOST_RADIUS);
            *radius = axis >= dimensions ? 0 : listed ? *radius : desc->radius;
        }
    return HW_OK;
}

/* `reductions` is NULL for inputs. */
static hw_status check_fields(const hw_stencil *stencil, const char *role, hw_field *const fields[],
                              hw_reduction *const reductions[], const int64_t types[], int64_t count)
{
    for (int i = 0; i < HW_MAX_FIELDS; i++) {
        const bool reduced = reductions && reductions[i];
        if ((fields[i] || reduced) != (i < count))
            return hw_error_set(HW_ERR_ARGUMENT, "the kernel has %d %s, but the stage's %s[%d] is %s.", (int)count,
                                role, reduced ? "reductions" : role, i, i < count ? "NULL" : "set");
        if (reduced) HW_TRY(hwi_stencil_check_reduction(stencil, reductions[i]));
        if (!fields[i]) continue;
        HW_TRY(check_grid(stencil, fields[i]));
        if (fields[i]->type != types[i])
            return hw_error_set(HW_ERR_ARGUMENT, "field '%s' has type %s, but the kernel takes %s for %s[%d].",
                                fields[i]->name, type_name(fields[i]->type), type_name(types[i]), role, i);
        if (reductions && lists(fields, i, fields[i]))
            return hw_error_set(HW_ERR_ARGUMENT, "field '%s' is two of one stage's outputs.", fields[i]->name);
    }
    return HW_OK;
}

hw_status hwi_stage_read_descriptor(const hw_stencil *stencil, const hw_stage *given, hwi_stage *stage)
{
    static const hw_no_params none = 0;
    hw_stage *desc = &stage->desc;
    const hw_kernel *kernel = &stage->kernel;
    if (stencil->stage_count == HWI_MOST_STAGES)
        return hw_error_set(HW_ERR_ARGUMENT, "a stencil has at most %d stages.", HWI_MOST_STAGES);
    HW_TRY(hwi_read_descriptor("hw_stage", given, desc, sizeof *desc));
    HW_TRY(read_kernel(desc->kernel, &stage->kernel));
    if (!desc->params && kernel->params_size > sizeof none)
        return hw_error_set(HW_ERR_ARGUMENT, "the stage's params is NULL. A kernel without any takes hw_no_params.");
    if (!desc->params) desc->params = &none;
    if (desc->shape != HW_STAR && desc->shape != HW_BOX)
        return hw_error_set(HW_ERR_ARGUMENT, "a shape is HW_STAR or HW_BOX.");
    if (desc->flags & ~(HW_STAGE_FLUSH_SUBNORMALS | HW_STAGE_RADII))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_stage.flags = %" PRId64 " has an unknown flag.", desc->flags);
    HW_TRY(read_radii(desc, kernel->inputs, stencil->grid->partition.dimensions));
    HW_TRY(check_fields(stencil, "inputs", desc->inputs, NULL, kernel->input_types, kernel->inputs));
    HW_TRY(check_fields(stencil, "outputs", desc->outputs, desc->reductions, kernel->output_types, kernel->outputs));
    hw_field *all[2 * HW_MAX_FIELDS];
    memcpy(all, desc->inputs, sizeof desc->inputs);
    memcpy(all + HW_MAX_FIELDS, desc->outputs, sizeof desc->outputs);
    return check_field_count(stencil, all, 2 * HW_MAX_FIELDS);
}

hw_status hwi_stencil_check_rotation(const hw_stencil *stencil, hw_field *const levels[], int count)
{
    if (count < 2 || count > HWI_MOST_FIELDS || !levels || lists(levels, count, NULL))
        return hw_error_set(HW_ERR_ARGUMENT, "a rotation takes 2 to %d fields, none of them NULL.", HWI_MOST_FIELDS);
    for (int i = 0; i < count; i++) {
        const hw_field *field = levels[i];
        const int number = hwi_stencil_find_field(stencil, field);
        HW_TRY(check_grid(stencil, field));
        if (field->type != levels[0]->type)
            return hw_error_set(HW_ERR_ARGUMENT, "fields '%s' and '%s' differ in type, so they cannot rotate.",
                                levels[0]->name, field->name);
        if (lists(levels, i, field) || (number < stencil->field_count && stencil->fields[number].successor != number))
            return hw_error_set(HW_ERR_ARGUMENT, "field '%s' can be only one of a stencil's time levels.", field->name);
    }
    return check_field_count(stencil, levels, count);
}

hw_status hwi_stencil_check_reduction(const hw_stencil *stencil, const hw_reduction *reduction)
{
    if (!reduction || reduction->grid == stencil->grid) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "the reduction is on another grid than the stencil.");
}

static hw_status check_any_stage(const hw_stencil *stencil)
{
    if (stencil->stage_count > 0) return HW_OK;
    return hw_error_set(HW_ERR_STATE, "the stencil has no stages. Call hw_stencil_add_stage first.");
}

hw_status hwi_stencil_check_fields(const hw_stencil *stencil, hw_field *const fields[], int count)
{
    HW_TRY(check_any_stage(stencil));
    for (int i = 0; i < count; i++)
        if (fields[i]) HW_TRY(check_grid(stencil, fields[i]));
    return check_field_count(stencil, fields, count);
}

hw_status hwi_stencil_check_reads(const hw_stencil *stencil, hw_field *const fields[], int count)
{
    HW_TRY(hwi_stencil_check_fields(stencil, fields, count));
    for (int i = 0; i < count; i++) {
        if (fields[i] && hwi_type_describe(fields[i]->type)->integer)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "field '%s' has type %s. Sources and wall flows take HW_F64 or HW_F32.",
                                fields[i]->name, type_name(fields[i]->type));
    }
    if (stencil->stages[stencil->stage_count - 1]->read_count + count > HWI_MOST_READS)
        return hw_error_set(HW_ERR_ARGUMENT, "a stage reads at most %d fields, with its sources and wall flows.",
                            HWI_MOST_READS);
    return HW_OK;
}

hw_status hwi_stencil_find_output(const hw_stencil *stencil, const hw_field *field, int *output)
{
    HW_TRY(check_any_stage(stencil));
    if (!field) return hw_error_set(HW_ERR_ARGUMENT, "the output field is NULL.");
    const hwi_stage *stage = stencil->stages[stencil->stage_count - 1];
    for (*output = 0; *output < stage->kernel.outputs; ++*output)
        if (stage->desc.outputs[*output] == field) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "stage %d, the latest, does not write field '%s'. Make this call right after adding the stage "
                        "that does.",
                        stage->number, field->name);
}

hw_status hwi_stencil_check_idle(const hw_stencil *stencil)
{
    HW_TRY(check_any_stage(stencil));
    if (stencil->field_count == 0) return hw_error_set(HW_ERR_STATE, "no stage of the stencil has a field.");
    for (int i = 0; i < stencil->field_count; i++) {
        const hw_field *field = stencil->fields[i].field;
        if (field->maps > 0)
            return hw_error_set(HW_ERR_STATE, "field '%s' is mapped. Call hw_field_unmap first.", field->name);
        if (field->pending.exchange)
            return hw_error_set(HW_ERR_STATE, "field '%s' is being exchanged. Call hw_halo_end first.", field->name);
    }
    return HW_OK;
}
