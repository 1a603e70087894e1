/* Building a stencil from stages, and checking what users say of them. */
#include "stencil/stencil.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_RADIUS = 1024 };

hw_status hw_stencil_create(hw_grid *grid, hw_stencil **created)
{
    hw_stencil *stencil = calloc(1, sizeof *stencil);
    if (stencil) {
        stencil->grid = grid;
        stencil->epoch = -1;
    }
    const hw_status status = hw_error_agree(grid->comm, stencil ? HW_OK : hwi_out_of_memory("a stencil"));
    if (status != HW_OK) free(stencil);
    *created = status == HW_OK ? stencil : NULL;
    return status;
}

void hw_stencil_destroy(hw_stencil *stencil)
{
    if (!stencil) return;
    free(stencil->levels);
    free(stencil->shapes);
    free(stencil);
}

static bool lists(hw_field *const fields[], int64_t count, const hw_field *field)
{
    for (int64_t i = 0; i < count; i++)
        if (fields[i] == field) return true;
    return false;
}

static int find_member(const hw_stencil *stencil, const hw_field *field)
{
    int member = 0;
    while (member < stencil->member_count && stencil->members[member].field != field) member++;
    return member;
}

static hw_status check_fields(const hw_stencil *stencil, const hw_kernel *kernel, const char *role,
                              hw_field *const fields[], int64_t count)
{
    for (int i = 0; i < HW_MAX_FIELDS; i++) {
        if ((fields[i] != NULL) != (i < count))
            return hw_error_set(HW_ERR_ARGUMENT, "the kernel has %d %s, but the stage's %s[%d] is %s.", (int)count,
                                role, role, i, fields[i] ? "set" : "NULL");
        if (!fields[i]) continue;
        if (fields[i]->grid != stencil->grid)
            return hw_error_set(HW_ERR_ARGUMENT, "field '%s' is on another grid than the stencil.", fields[i]->name);
        if (fields[i]->type != kernel->type)
            return hw_error_set(HW_ERR_ARGUMENT, "field '%s' holds %s, unlike the kernel.", fields[i]->name,
                                fields[i]->type == HW_F32 ? "floats" : "doubles");
    }
    return HW_OK;
}

static hw_status check_room(const hw_stencil *stencil, const hwi_stage *stage)
{
    const hw_stage *desc = &stage->desc;
    int fields = stencil->member_count;
    for (int i = 0; i < stage->kernel.inputs; i++)
        fields +=
            find_member(stencil, desc->inputs[i]) == stencil->member_count && !lists(desc->inputs, i, desc->inputs[i]);
    for (int i = 0; i < stage->kernel.outputs; i++) {
        if (lists(desc->outputs, i, desc->outputs[i]))
            return hw_error_set(HW_ERR_ARGUMENT, "field '%s' is two of one stage's outputs.", desc->outputs[i]->name);
        fields += find_member(stencil, desc->outputs[i]) == stencil->member_count &&
                  !lists(desc->inputs, stage->kernel.inputs, desc->outputs[i]);
    }
    if (stencil->stage_count < HWI_MOST_STAGES && fields <= HWI_MOST_FIELDS) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "a stencil has at most %d stages and %d fields.", HWI_MOST_STAGES,
                        HWI_MOST_FIELDS);
}

static hw_status read_stage(const hw_stencil *stencil, const hw_stage *given, hwi_stage *stage)
{
    static const hw_no_params none = 0;
    hw_stage *desc = &stage->desc;
    const hw_kernel *kernel = &stage->kernel;
    HW_TRY(hwi_read_descriptor("hw_stage", given, desc, sizeof *desc));
    HW_TRY(hwi_read_descriptor("hw_kernel", desc->kernel, &stage->kernel, sizeof *kernel));
    if (!kernel->portable) return hw_error_set(HW_ERR_ARGUMENT, "the kernel has no portable tile function.");
    if (kernel->inputs < 0 || kernel->inputs > HW_MAX_FIELDS || kernel->outputs < 1 || kernel->outputs > HW_MAX_FIELDS)
        return hw_error_set(HW_ERR_ARGUMENT, "a kernel has 0 to %d inputs and 1 to %d outputs.", HW_MAX_FIELDS,
                            HW_MAX_FIELDS);
    if (!desc->params && kernel->params_size > sizeof none)
        return hw_error_set(HW_ERR_ARGUMENT, "the stage's params is NULL. A kernel without any takes hw_no_params.");
    if (!desc->params) desc->params = &none;
    if (desc->flags & HW_STAGE_RADII) {
        desc->radius = 0;
        for (int i = 0; i < 3 * kernel->inputs; i++) desc->radius = hwi_max(desc->radius, desc->radii[i / 3][i % 3]);
    }
    if (desc->radius < 0 || desc->radius > MOST_RADIUS)
        return hw_error_set(HW_ERR_ARGUMENT, "radius %" PRId64 " is outside 0 to %d.", desc->radius, MOST_RADIUS);
    if (desc->shape != HW_STAR && desc->shape != HW_BOX)
        return hw_error_set(HW_ERR_ARGUMENT, "a shape is HW_STAR or HW_BOX.");
    if (desc->flags & ~(HW_STAGE_FLUSH_SUBNORMALS | HW_STAGE_RADII))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_stage.flags = %" PRId64 " has an unknown flag.", desc->flags);
    HW_TRY(check_fields(stencil, kernel, "inputs", desc->inputs, kernel->inputs));
    HW_TRY(check_fields(stencil, kernel, "outputs", desc->outputs, kernel->outputs));
    return check_room(stencil, stage);
}

static hw_tile_function *choose_function(const hw_kernel *kernel, hw_isa isa)
{
    if (isa >= HW_ISA_AVX512 && kernel->avx512) return kernel->avx512;
    if (isa >= HW_ISA_AVX2 && kernel->avx2) return kernel->avx2;
    return kernel->portable;
}

static hwi_member *enrol(hw_stencil *stencil, hw_field *field)
{
    const int member = find_member(stencil, field);
    if (member == stencil->member_count) stencil->members[stencil->member_count++] = (hwi_member){.field = field};
    return &stencil->members[member];
}

/* A later stage can turn a field that an earlier one took for constant into one that changes. */
static void mark_walled_inputs(hw_stencil *stencil)
{
    for (hwi_stage *stage = stencil->stages; stage < stencil->stages + stencil->stage_count; stage++)
        for (int i = 0; i < stage->kernel.inputs; i++)
            stage->walled[i] = stage->desc.radius > 0 && enrol(stencil, stage->desc.inputs[i])->written;
}

hw_status hw_stencil_add_stage(hw_stencil *stencil, const hw_stage *given)
{
    const hw_grid *grid = stencil->grid;
    hwi_stage stage = {0};
    HW_TRY(hw_error_agree(grid->comm, read_stage(stencil, given, &stage)));
    stage.function = choose_function(&stage.kernel, hw_options_isa(&grid->options));
    hwi_stage_inspect(&stage, grid->partition.dimensions);
    stage.inner = hwi_partition_domain(&grid->partition);
    for (int axis = 0; axis < grid->partition.dimensions; axis++) {
        if (grid->partition.periodic[axis]) continue;
        stage.inner.lo[axis] += stage.desc.radius;
        stage.inner.hi[axis] -= stage.desc.radius;
    }
    for (int i = 0; i < stage.kernel.inputs; i++) {
        hwi_member *member = enrol(stencil, stage.desc.inputs[i]);
        member->carried |= !member->written;
    }
    for (int i = 0; i < stage.kernel.outputs; i++) {
        hwi_member *member = enrol(stencil, stage.desc.outputs[i]);
        member->carried |= stage.uses_old && !member->written;
        stage.swaps[i] = stage.uses_old || lists(stage.desc.inputs, stage.kernel.inputs, member->field);
        member->swaps |= stage.swaps[i];
        member->written = true;
    }
    stencil->stages[stencil->stage_count++] = stage;
    stencil->epoch = -1;
    mark_walled_inputs(stencil);
    return HW_OK;
}

hw_index hwi_stencil_reach(const hw_stencil *stencil)
{
    hw_index reach = 0;
    for (int i = 0; i < stencil->stage_count; i++) reach += stencil->stages[i].desc.radius;
    return reach;
}

hw_index hwi_stencil_radius(const hw_stencil *stencil, const hw_field *reading)
{
    hw_index radius = 0;
    for (const hwi_stage *stage = stencil->stages; stage < stencil->stages + stencil->stage_count; stage++)
        for (int i = 0; i < stage->kernel.inputs; i++)
            if (!reading || stage->desc.inputs[i] == reading) radius = hwi_max(radius, stage->desc.radius);
    return radius;
}
