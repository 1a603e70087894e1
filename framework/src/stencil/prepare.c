/* Everything that a stencil allocates. */
#include "stencil/stencil.h"

#include <stdlib.h>

hw_status hwi_stencil_check_idle(const hw_stencil *stencil)
{
    if (stencil->stage_count == 0) return hw_error_set(HW_ERR_STATE, "the stencil has no stages.");
    for (int i = 0; i < stencil->member_count; i++) {
        const hw_field *field = stencil->members[i].field;
        if (field->maps > 0)
            return hw_error_set(HW_ERR_STATE, "field '%s' is mapped. Call hw_field_unmap first.", field->name);
        if (field->pending.exchange)
            return hw_error_set(HW_ERR_STATE, "field '%s' is being exchanged. Call hw_halo_end first.", field->name);
    }
    return HW_OK;
}

static hw_status check_stored_walls(const hw_stencil *stencil)
{
    for (const hwi_member *member = stencil->members; member < stencil->members + stencil->member_count; member++) {
        const hw_field *field = member->field;
        if (!hwi_walls_any_stored(&field->walls)) continue;
        if (member->written)
            return hw_error_set(HW_ERR_ARGUMENT, "field '%s' has a stored wall, so no stage may write it.",
                                field->name);
        if (field->declared < hwi_stencil_radius(stencil, field))
            return hw_error_set(HW_ERR_ARGUMENT, "field '%s' has a stored wall, so create it with %d ghost cells.",
                                field->name, (int)hwi_stencil_radius(stencil, field));
    }
    return HW_OK;
}

/* All fields get the same ghost widths, so that one offset serves them all in a kernel. */
static void choose_ghosts(const hw_stencil *stencil, hw_index ghosts[3])
{
    const hwi_partition *partition = &stencil->grid->partition;
    for (int axis = 0; axis < partition->dimensions; axis++) {
        ghosts[axis] = hwi_partition_joins(partition, axis) ? stencil->tuning.depth * hwi_stencil_reach(stencil)
                                                            : hwi_stencil_radius(stencil, NULL);
        for (int i = 0; i < stencil->member_count; i++)
            ghosts[axis] = hwi_max(ghosts[axis], stencil->members[i].field->ghosts[axis]);
    }
}

static hw_status prepare_member(const hw_stencil *stencil, hwi_member *member, const hw_index ghosts[3])
{
    hw_field *field = member->field;
    const hw_index depth = stencil->tuning.depth, reach = hwi_stencil_reach(stencil);
    HW_TRY(hwi_field_reserve(field, ghosts, member->swaps));
    HW_TRY(hw_memory_check(field->grid->comm, hwi_walls_growth(&field->walls, field->layout.extent, depth),
                           "the walls' values"));
    const bool room = hwi_walls_reserve(&field->walls, field->layout.extent, depth);
    HW_TRY(hw_error_agree(field->grid->comm, room ? HW_OK : hwi_out_of_memory("a boundary")));
    if (!member->carried) return HW_OK;
    /* A second level makes even a star read corners. */
    const hw_shape shape = stencil->stage_count == 1 ? (hw_shape)stencil->stages[0].desc.shape : HW_BOX;
    HW_TRY(hwi_field_exchange(field, reach, shape, &member->single));
    return hwi_field_exchange(field, depth * reach, depth == 1 ? shape : HW_BOX, &member->deep);
}

static hw_status allocate_levels(hw_stencil *stencil)
{
    const size_t count = (size_t)(stencil->tuning.depth * stencil->stage_count);
    free(stencil->levels);
    free(stencil->shapes);
    stencil->levels = calloc(count, sizeof *stencil->levels);
    stencil->shapes = calloc(count, sizeof *stencil->shapes);
    return stencil->levels && stencil->shapes ? HW_OK : hwi_out_of_memory("a stencil");
}

hw_status hw_stencil_prepare(hw_stencil *stencil)
{
    hw_grid *grid = stencil->grid;
    if (stencil->epoch == grid->epoch) return HW_OK;
    HW_TRY(hw_error_agree(grid->comm, hwi_stencil_check_idle(stencil)));
    HW_TRY(check_stored_walls(stencil));
    stencil->tuning = hwi_stencil_tune(stencil);
    HW_TRY(hw_error_agree(grid->comm, allocate_levels(stencil)));
    hw_index ghosts[3] = {0};
    choose_ghosts(stencil, ghosts);
    /* Widening holds a field twice for a moment, so all of that comes before the spare arrays. */
    for (int i = 0; i < stencil->member_count; i++) HW_TRY(hwi_field_reserve(stencil->members[i].field, ghosts, false));
    for (int i = 0; i < stencil->member_count; i++) HW_TRY(prepare_member(stencil, &stencil->members[i], ghosts));
    stencil->epoch = grid->epoch;
    return HW_OK;
}

hw_index hw_stencil_depth(const hw_stencil *stencil)
{
    return hwi_max(stencil->tuning.depth, 1);
}
