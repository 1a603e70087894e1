/* Rounds of steps: begin the exchange, compute the interior, end the exchange, compute the rims and gaps. */
#include "stencil/receivers.h"
#include "stencil/reduction.h"
#include "stencil/source.h"
#include "stencil/stencil.h"
#include "stencil/visitor.h"

#include <inttypes.h>
#include <omp.h>

static hwi_operand present_array(const hw_field *field)
{
    return (hwi_operand){field->now.cells, field->layout.cell_bytes, 0};
}

static hwi_operand take_output(hw_stencil *stencil, const hwi_stage_output *output)
{
    if (output->field < 0) return (hwi_operand){NULL, hw_type_size(output->type), 0};
    hw_field *field = stencil->fields[output->field].field;
    const hwi_array before = field->now;
    if (output->swaps) {
        field->now = field->spare;
        field->spare = before;
    }
    return (hwi_operand){field->now.cells, field->layout.cell_bytes,
                         (intptr_t)before.cells - (intptr_t)field->now.cells};
}

static void rotate_arrays(hw_stencil *stencil)
{
    hwi_array before[HWI_MOST_FIELDS];
    for (int i = 0; i < stencil->field_count; i++) before[i] = stencil->fields[i].field->now;
    for (int i = 0; i < stencil->field_count; i++) stencil->fields[i].field->now = before[stencil->fields[i].successor];
}

/* Note which arrays each level works on. This leaves each field's `now` at the array that the round ends in. */
static void assign_arrays(hw_stencil *stencil, hw_index first)
{
    for (hwi_level *level = stencil->levels; level < stencil->levels + stencil->level_count; level++) {
        const hwi_stage *stage = level->stage;
        level->step = first + level->round_step;
        for (int i = 0; i < stage->read_count; i++)
            level->reads[i] = present_array(stencil->fields[stage->reads[i].field].field);
        for (int i = 0; i < stage->kernel.inputs; i++) level->inputs[i] = level->reads[stage->input_reads[i]];
        if (stage->visitors) hwi_visitors_view_before(stencil, level);
        for (int i = 0; i < stage->kernel.outputs; i++) level->outputs[i] = take_output(stencil, &stage->outputs[i]);
        if (stage->visitors) hwi_visitors_view_after(level);
        if (stencil->rotates && stage->number == stencil->stage_count - 1) rotate_arrays(stencil);
    }
}

static void run_phase(hw_stencil *stencil, const hwi_axis_cuts cuts[3], int phase)
{
    const hw_index patches = hw_box_cells(stencil->grid->owned) > 0 ? hwi_count_patches(cuts, phase) : 0;
    hwi_span patch[3];
    if (patches <= 1 || stencil->round.threads == 1) {
        for (hw_index number = 0; number < patches; number++) {
            hwi_find_patch(cuts, phase, number, patch);
            hwi_stencil_sweep(stencil, patch, 0);
        }
        return;
    }
#pragma omp parallel for schedule(static) num_threads(stencil->round.threads) private(patch)
    for (hw_index number = 0; number < patches; number++) {
        hwi_find_patch(cuts, phase, number, patch);
        hwi_stencil_sweep(stencil, patch, omp_get_thread_num());
    }
}

static void run_late_phases(hw_stencil *stencil, hwi_axis_cuts cuts[3])
{
    const int slowest = stencil->grid->partition.dimensions - 1;
    for (int phase = 1; phase < 2 << slowest; phase++) {
        if (phase == 1 << slowest && stencil->round.shares_gaps)
            hwi_share_gaps(cuts, slowest, stencil->round.threads,
                           hwi_least_piece(stencil->shapes, stencil->level_count, slowest - 1));
        run_phase(stencil, cuts, phase);
    }
}

static const hwi_round_halo *halo_for(const hwi_field_use *use, hw_index steps)
{
    return steps == 1 ? &use->single : &use->deep;
}

/* A field that does not change has its walls filled as far as its halo goes, once and not tile by tile. */
static void fill_constant_walls(const hwi_field_use *use, const hwi_round_halo *halo, hw_index step)
{
    hw_field *field = use->field;
    const hw_grid *grid = field->grid;
    if (hw_box_cells(grid->owned) == 0 || use->radius == 0) return;
    hw_index radius[3], margin[3];
    for (int axis = 0; axis < 3; axis++) {
        radius[axis] = hwi_min(use->radius, halo->widths[axis]);
        margin[axis] = halo->widths[axis] - radius[axis];
    }
    const hw_box region = hwi_widen_block(&grid->partition, grid->owned, margin);
    hwi_walls_evaluate(&field->walls, step, 1);
    hwi_walls_fill(&field->walls, field->now.cells, &field->layout, &region, radius, HW_BOX, step);
}

static void begin_exchanges(hw_stencil *stencil, hw_index first, hw_index steps)
{
    hwi_field_use *const end = stencil->fields + stencil->field_count;
    for (hwi_field_use *use = stencil->fields; use < end; use++) {
        use->target = use->field->now.cells;
        use->active = use->changes ? halo_for(use, steps)->exchange : NULL;
        if (use->active) hwi_exchange_begin(use->active, use->target, &use->field->layout);
    }
    stencil->exchanging = true;
    for (const hwi_field_use *use = stencil->fields; use < end; use++) {
        if (use->changes && use->radius > 0) hwi_walls_evaluate(&use->field->walls, first, steps);
        if (!use->changes && hwi_walls_vary_in_time(&use->field->walls)) fill_constant_walls(use, &use->single, first);
    }
}

static void end_exchanges(hw_stencil *stencil)
{
    for (const hwi_field_use *use = stencil->fields; use < stencil->fields + stencil->field_count; use++)
        if (use->active) hwi_exchange_end(use->active, use->target, &use->field->layout);
    stencil->exchanging = false;
}

static void run_round(hw_stencil *stencil, hw_index first, hw_index steps)
{
    const hw_grid *grid = stencil->grid;
    const bool overlap = grid->options.overlap != HWI_OVERLAP_OFF && grid->ranks > 1;
    begin_exchanges(stencil, first, steps);
    assign_arrays(stencil, first);
    hwi_axis_cuts cuts[3];
    for (int axis = 0; axis < 3; axis++)
        cuts[axis] = hwi_cut_axis(&grid->partition, grid->owned, axis, stencil->round.pieces[axis],
                                  hwi_least_piece(stencil->shapes, stencil->level_count, axis), overlap);

    if (!overlap) end_exchanges(stencil);
    run_phase(stencil, cuts, 0);
    if (overlap) end_exchanges(stencil);
    run_late_phases(stencil, cuts);
    for (int i = 0; i < stencil->reduction_count; i++) hwi_reduction_end_round(stencil->reductions[i], steps);
    for (int i = 0; i < stencil->stage_count; i++)
        hwi_recordings_end_round(stencil->stages[i]->recordings, first + steps);
}

/* A bit for each field. */
typedef struct {
    uint64_t words[HWI_MOST_FIELDS / 64];
} field_set;

/* Coefficients are exchanged when some rank has changed them, not every round. */
static void refresh_constants(hw_stencil *stencil, const field_set *stale, hw_index first, hw_index steps)
{
    for (int i = 0; i < stencil->field_count; i++) {
        const hwi_field_use *use = &stencil->fields[i];
        const hwi_round_halo *halo = halo_for(use, steps);
        hw_field *field = use->field;
        if (use->changes || (use->visited && !use->is_read)) field->fresh = NULL;
        if (use->changes || !halo->exchange || !(stale->words[i / 64] >> i % 64 & 1)) continue;
        hwi_exchange_begin(halo->exchange, field->now.cells, &field->layout);
        hwi_exchange_end(halo->exchange, field->now.cells, &field->layout);
        fill_constant_walls(use, halo, first);
        field->fresh = halo->exchange;
        field->fresh_radius = use->radius;
    }
}

static hw_status check_and_reserve(const hw_stencil *stencil, hw_index first, hw_index steps)
{
    if (steps < 0 || first > INT64_MAX - steps)
        return hw_error_set(HW_ERR_ARGUMENT, "cannot take %" PRId64 " steps from step %" PRId64 ".", steps, first);
    HW_TRY(hwi_stencil_check_idle(stencil));
    for (int i = 0; i < stencil->reduction_count; i++)
        HW_TRY(hwi_reduction_reserve(stencil->reductions[i], stencil->tuning.threads, stencil->tuning.depth, steps));
    for (int i = 0; i < stencil->stage_count; i++)
        HW_TRY(hwi_recordings_reserve(stencil->stages[i]->recordings, steps));
    return hwi_stencil_check_steps(stencil, first, steps);
}

/* One reduction carries both whether a rank failed and which of its coefficients it has changed. */
static hw_status agree_to_run(const hw_stencil *stencil, hw_index first, hw_index steps, field_set *stale)
{
    const hw_status status = check_and_reserve(stencil, first, steps);
    struct {
        uint64_t failed;
        field_set stale;
    } news = {status != HW_OK, {{0}}};
    for (int i = 0; i < stencil->field_count; i++) {
        const hwi_field_use *use = &stencil->fields[i];
        const hw_field *field = use->field;
        const hwi_round_halo *halo = halo_for(use, steps);
        if (!field->fresh || !hwi_exchange_covers(field->fresh, halo->widths, halo->shape) ||
            field->fresh_radius < use->radius)
            news.stale.words[i / 64] |= UINT64_C(1) << i % 64;
    }
    if (stencil->grid->ranks > 1)
        MPI_Allreduce(MPI_IN_PLACE, &news, 2 + (stencil->field_count - 1) / 64, MPI_UINT64_T, MPI_BOR,
                      stencil->grid->comm);
    *stale = news.stale;
    return news.failed ? hw_error_agree(stencil->grid->comm, status) : HW_OK;
}

/* Shape the next round, and say how many of the `steps` that are left it takes. */
static hw_status plan_round(hw_stencil *stencil, hw_index first, hw_index left, hw_index *steps)
{
    /* Even rounds: a short last one would pass through memory for little work. */
    const hw_index rounds = (left - 1) / stencil->tuning.depth + 1, planned = hwi_share(left, rounds, 1);
    if (stencil->level_count != planned * stencil->stage_count) hwi_stencil_shape_round(stencil, planned, NULL);
    *steps = planned;
    HW_TRY(hwi_stencil_evaluate_sources(stencil, first, steps));
    if (*steps < planned) hwi_stencil_shape_round(stencil, *steps, NULL);
    return HW_OK;
}

hw_status hw_stencil_run(hw_stencil *stencil, hw_index first, hw_index steps)
{
    field_set stale;
    HW_TRY(hw_stencil_prepare(stencil));
    HW_TRY(agree_to_run(stencil, first, steps, &stale));
    bool checked = false;
    for (int i = 0; i < stencil->reduction_count; i++) hwi_reduction_begin_run(stencil->reductions[i]);
    for (int i = 0; i < stencil->stage_count; i++) {
        hwi_recordings_begin_run(stencil->stages[i]->recordings, first, steps);
        checked |= stencil->stages[i]->checking == HWI_CHECK_POINTS;
    }
    if (steps > 0) refresh_constants(stencil, &stale, first, steps);
    for (hw_index done = 0, round; done < steps; done += round) {
        HW_TRY(plan_round(stencil, first + done, steps - done, &round));
        run_round(stencil, first + done, round);
        if (checked) HW_TRY(hwi_stencil_check_round(stencil));
    }
    return HW_OK;
}
