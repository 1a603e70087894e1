/* Which ghost cells a round reads, field by field and axis by axis. A round ends needing only the owned cells. Going
 * back through its levels, each must compute what is needed of its outputs, and so needs its inputs a radius beyond. */
#include "stencil/stencil.h"

#include <string.h>

static void need(hwi_round_halo *halo, const hw_index margin[3], const hw_index radius[3], hw_shape shape)
{
    for (int axis = 0; axis < 3; axis++) halo->widths[axis] = hwi_max(halo->widths[axis], margin[axis] + radius[axis]);
    /* A margin has corners of its own. */
    const bool diagonal = shape == HW_BOX && (radius[0] || radius[1] || radius[2]);
    if (diagonal || margin[0] || margin[1] || margin[2]) halo->shape = HW_BOX;
}

/* Turn what is needed after a stage into what is needed before it. */
static void undo_stage(const hwi_partition *partition, const hwi_stage *stage, hwi_round_halo halos[],
                       hw_index margin[3])
{
    const hwi_stage_output *const end = stage->outputs + stage->kernel.outputs;
    for (int axis = 0; axis < 3; axis++) {
        margin[axis] = 0;
        if (!hwi_partition_joins(partition, axis)) continue;
        for (const hwi_stage_output *output = stage->outputs; output < end; output++)
            if (output->field >= 0) margin[axis] = hwi_max(margin[axis], halos[output->field].widths[axis]);
    }
    for (const hwi_stage_output *output = stage->outputs; output < end; output++) {
        if (output->field < 0) continue;
        halos[output->field] = (hwi_round_halo){0};
        if (stage->uses_old) need(&halos[output->field], margin, (hw_index[3]){0}, HW_STAR);
    }
    for (const hwi_stage_read *read = stage->reads; read < stage->reads + stage->read_count; read++)
        need(&halos[read->field], margin, read->radius, (hw_shape)stage->desc.shape);
}

static void undo_rotations(const hw_stencil *stencil, hwi_round_halo halos[])
{
    hwi_round_halo after[HWI_MOST_FIELDS];
    memcpy(after, halos, (size_t)stencil->field_count * sizeof *after);
    for (int i = 0; i < stencil->field_count; i++) halos[stencil->fields[i].successor] = after[i];
}

void hwi_stencil_shape_round(hw_stencil *stencil, hw_index steps, hwi_round_halo halos[])
{
    const hw_grid *grid = stencil->grid;
    hwi_round_halo unwanted[HWI_MOST_FIELDS];
    if (!halos) halos = unwanted;
    memset(halos, 0, (size_t)stencil->field_count * sizeof *halos);
    stencil->level_count = steps * stencil->stage_count;
    stencil->round = hwi_stencil_tune_round(stencil, steps);
    hwi_level_shape *shape = stencil->shapes + stencil->level_count;
    for (hw_index step = 0; step < steps; step++) {
        if (stencil->rotates) undo_rotations(stencil, halos);
        for (int number = stencil->stage_count - 1; number >= 0; number--) {
            shape--;
            undo_stage(&grid->partition, stencil->stages[number], halos, shape->margin);
            shape->region = hwi_widen_block(&grid->partition, grid->owned, shape->margin);
            memcpy(shape->radius, stencil->stages[number]->radius, sizeof shape->radius);
        }
    }
    hwi_lag_levels(stencil->shapes, stencil->level_count);
}

/* As if every axis had neighbours, so that a stencil is not accepted on some ranks and refused on others. */
hw_status hwi_stencil_check_margins(const hw_stencil *stencil)
{
    hwi_partition joined = stencil->grid->partition;
    for (int axis = 0; axis < joined.dimensions; axis++) joined.periodic[axis] = true;
    hwi_round_halo halos[HWI_MOST_FIELDS] = {0};
    for (int number = stencil->stage_count - 1; number >= 0; number--) {
        hw_index margin[3];
        undo_stage(&joined, stencil->stages[number], halos, margin);
        if (stencil->stages[number]->owned_only && (margin[0] || margin[1] || margin[2]))
            return hw_error_set(HW_ERR_ARGUMENT,
                                "a visitor writes the outputs of stage %d, which a later stage needs at other cells in "
                                "the same step. Put the later stages in a second stencil.",
                                number);
    }
    return HW_OK;
}
