/* Rounds of steps: begin the exchange, compute the interior, end the exchange, compute the rims and gaps. */
#include "stencil/stencil.h"

#include <inttypes.h>
#include <omp.h>

static void swap_arrays(hw_field *field)
{
    const hwi_array now = field->now;
    field->now = field->spare;
    field->spare = now;
}

/* Note which arrays each level works on. This leaves each field's `now` at the array that the round ends in. */
static void plan_levels(hw_stencil *stencil, hw_index first, hw_index steps)
{
    stencil->level_count = steps * stencil->stage_count;
    for (hw_index number = 0; number < stencil->level_count; number++) {
        const hwi_stage *stage = &stencil->stages[number % stencil->stage_count];
        hwi_level *level = &stencil->levels[number];
        level->stage = stage;
        level->layout = &stage->desc.outputs[0]->layout;
        level->step = first + number / stencil->stage_count;
        for (int i = 0; i < stage->kernel.inputs; i++) level->in[i] = stage->desc.inputs[i]->now.cells;
        for (int i = 0; i < stage->kernel.outputs; i++) {
            const char *before = stage->desc.outputs[i]->now.cells;
            if (stage->swaps[i]) swap_arrays(stage->desc.outputs[i]);
            level->out[i] = stage->desc.outputs[i]->now.cells;
            level->old[i] = (intptr_t)before - (intptr_t)level->out[i];
        }
        stencil->shapes[number].radius = stage->desc.radius;
    }
    hwi_shape_levels(&stencil->grid->partition, stencil->grid->owned, stencil->shapes, stencil->level_count);
}

static void run_phase(hw_stencil *stencil, const hwi_axis_cuts cuts[3], int phase)
{
    const hw_index patches = hw_box_cells(stencil->grid->owned) > 0 ? hwi_count_patches(cuts, phase) : 0;
    hwi_span patch[3];
    if (patches <= 1 || stencil->tuning.threads == 1) {
        for (hw_index number = 0; number < patches; number++) {
            hwi_find_patch(cuts, phase, number, patch);
            hwi_stencil_sweep(stencil, patch, true);
        }
        return;
    }
#pragma omp parallel for schedule(static) num_threads(stencil->tuning.threads) private(patch)
    for (hw_index number = 0; number < patches; number++) {
        hwi_find_patch(cuts, phase, number, patch);
        hwi_stencil_sweep(stencil, patch, omp_get_thread_num() == 0);
    }
}

static hwi_exchange *exchange_for(const hwi_member *member, hw_index steps)
{
    return steps == 1 ? member->single : member->deep;
}

/* A field that no stage writes has its walls filled as far as its ghosts go, once and not tile by tile. */
static void fill_constant_walls(const hw_stencil *stencil, hw_field *field, hw_index width, hw_index step)
{
    const hw_grid *grid = stencil->grid;
    if (hw_box_cells(grid->owned) == 0) return;
    const hw_index radius = hwi_stencil_radius(stencil, NULL);
    hw_box region = grid->owned;
    for (int axis = 0; axis < grid->partition.dimensions; axis++) {
        const bool periodic = grid->partition.periodic[axis];
        region.lo[axis] -= periodic ? width - radius : hwi_min(width - radius, region.lo[axis]);
        region.hi[axis] +=
            periodic ? width - radius : hwi_min(width - radius, grid->desc.cells[axis] - region.hi[axis]);
    }
    hwi_walls_evaluate(&field->walls, step, 1);
    hwi_walls_apply(&field->walls, field->now.cells, &field->layout, &region, radius, HW_BOX, step);
}

static void begin_exchanges(hw_stencil *stencil, hw_index first, hw_index steps, char *targets[])
{
    for (int i = 0; i < stencil->member_count; i++) {
        hwi_member *member = &stencil->members[i];
        hw_field *field = member->field;
        targets[i] = field->now.cells;
        member->active = member->written && member->carried ? exchange_for(member, steps) : NULL;
        if (member->active) hwi_exchange_begin(member->active, field->now.cells, &field->layout);
    }
    stencil->exchanging = true;
    for (int i = 0; i < stencil->member_count; i++) {
        hw_field *field = stencil->members[i].field;
        if (stencil->members[i].written)
            hwi_walls_evaluate(&field->walls, first, steps);
        else if (hwi_walls_vary_in_time(&field->walls))
            fill_constant_walls(stencil, field, hwi_stencil_reach(stencil), first);
    }
}

static void end_exchanges(hw_stencil *stencil, char *const targets[])
{
    for (int i = 0; i < stencil->member_count; i++) {
        const hwi_member *member = &stencil->members[i];
        if (member->active) hwi_exchange_end(member->active, targets[i], &member->field->layout);
    }
    stencil->exchanging = false;
}

static void run_round(hw_stencil *stencil, hw_index first, hw_index steps)
{
    const hw_grid *grid = stencil->grid;
    const bool overlap = grid->options.overlap != HWI_OVERLAP_OFF && grid->ranks > 1;
    char *targets[HWI_MOST_FIELDS];
    begin_exchanges(stencil, first, steps, targets);
    plan_levels(stencil, first, steps);
    const hw_index least = hwi_least_piece(stencil->shapes, stencil->level_count);
    hwi_axis_cuts cuts[3];
    for (int axis = 0; axis < 3; axis++)
        cuts[axis] = hwi_cut_axis(&grid->partition, grid->owned, axis, stencil->tuning.pieces[axis], least, overlap);

    if (!overlap) end_exchanges(stencil, targets);
    run_phase(stencil, cuts, 0);
    if (overlap) end_exchanges(stencil, targets);
    for (int phase = 1; phase < 1 << grid->partition.dimensions; phase++) run_phase(stencil, cuts, phase);
}

/* Coefficients are exchanged when some rank has changed them, not every round. */
static void refresh_constants(hw_stencil *stencil, uint64_t stale, hw_index first, hw_index steps)
{
    for (int i = 0; i < stencil->member_count; i++) {
        const hwi_member *member = &stencil->members[i];
        hw_field *field = member->field;
        if (member->written) field->fresh = NULL;
        if (member->written || !(stale >> i & 1)) continue;
        hwi_exchange *exchange = exchange_for(member, steps);
        hwi_exchange_begin(exchange, field->now.cells, &field->layout);
        hwi_exchange_end(exchange, field->now.cells, &field->layout);
        fill_constant_walls(stencil, field, (steps == 1 ? 1 : stencil->tuning.depth) * hwi_stencil_reach(stencil),
                            first);
        field->fresh = exchange;
        field->fresh_radius = hwi_stencil_radius(stencil, NULL);
    }
}

static hw_status check_run(const hw_stencil *stencil, hw_index first, hw_index steps)
{
    if (steps < 0 || first > INT64_MAX - steps)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot take %" PRId64 " steps from step %" PRId64 ".", steps, first);
    HW_TRY(hwi_stencil_check_idle(stencil));
    return hwi_stencil_check_steps(stencil, first, steps);
}

/* One reduction carries both whether a rank failed and which of its coefficients it has changed. */
static hw_status agree_to_run(const hw_stencil *stencil, hw_index first, hw_index steps, uint64_t *stale)
{
    const hw_status status = check_run(stencil, first, steps);
    uint64_t news[2] = {status != HW_OK, 0};
    for (int i = 0; i < stencil->member_count; i++) {
        const hwi_member *member = &stencil->members[i];
        const hw_field *field = member->field;
        const bool wide_enough = field->fresh == member->deep || field->fresh == exchange_for(member, steps);
        if (!wide_enough || field->fresh_radius != hwi_stencil_radius(stencil, NULL)) news[1] |= UINT64_C(1) << i;
    }
    MPI_Allreduce(MPI_IN_PLACE, news, 2, MPI_UINT64_T, MPI_BOR, stencil->grid->comm);
    *stale = news[1];
    return news[0] ? hw_error_agree(stencil->grid->comm, status) : HW_OK;
}

hw_status hw_stencil_run(hw_stencil *stencil, hw_index first, hw_index steps)
{
    uint64_t stale;
    HW_TRY(hw_stencil_prepare(stencil));
    HW_TRY(agree_to_run(stencil, first, steps, &stale));
    if (steps == 0) return HW_OK;
    refresh_constants(stencil, stale, first, steps);
    /* Even rounds: a short last one would pass through memory for little work. */
    const hw_index rounds = (steps - 1) / stencil->tuning.depth + 1;
    bool checked = false;
    for (int i = 0; i < stencil->stage_count; i++) checked |= stencil->stages[i].checking == HWI_CHECK_POINTS;
    for (hw_index round = 0; round < rounds; round++) {
        const hw_index done = hwi_share(steps, rounds, round);
        run_round(stencil, first + done, hwi_share(steps, rounds, round + 1) - done);
        if (checked) HW_TRY(hwi_stencil_check_round(stencil));
    }
    return HW_OK;
}
