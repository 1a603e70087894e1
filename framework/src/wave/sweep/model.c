#include "wave/sweep/model.h"

#include <math.h>

static double slice_seconds(const hwi_sweep_model *model, hw_index height, hw_index width)
{
    const hwi_costs *costs = &model->costs;
    const hwi_slice_plan *plan = model->plan;
    const double h = (double)height, w = (double)width;
    if (!hwi_slice_has_bands(plan, height, width))
        return costs->tile + h * (costs->diagonal + w * (plan->along_rows ? costs->row_cell : costs->cell));
    const double bands = ceil(h / (double)hwi_band_height(plan->shape->cell_bytes));
    const double length = fmin(h / bands, w), padding_factor = ceil(length / costs->lanes) * costs->lanes / length;
    return bands * costs->tile + costs->cell * h * w * padding_factor +
           costs->diagonal * (bands * w + h * (double)plan->slope);
}

/* One worker's time for a block: its tiles, and handing their faces on. */
static double step_seconds(const hwi_sweep_model *model, const hwi_sweep_cut *cut)
{
    const hwi_sweep_shape *shape = model->plan->shape;
    const hwi_tile_graph *tiles = &cut->tiles;
    const double ways = model->rules->reads_old ? 2 : 1;
    hw_index side[3];
    for (int axis = 0; axis < 3; axis++)
        side[axis] = hwi_divide_up(hwi_box_width(&shape->computed, axis), cut->layout.parts[axis]);
    side[cut->pipeline_axis] = hwi_min(side[cut->pipeline_axis], tiles->block);
    const double bytes = (double)side[0] * (double)side[1] * (double)side[2] * (double)shape->cell_bytes;
    double seconds = tiles->threads > 1 ? (1 + cut->overlaps) * model->costs.barrier : 0;
    for (int axis = 0; axis < 3; axis++) {
        const double face_bytes = bytes / (double)side[axis] * (double)model->rules->reach[axis];
        const double packing =
            axis == 0 ? (double)(side[1] * side[2]) * model->costs.diagonal : 0; /* a row at a time */
        if (cut->layout.parts[axis] > 1)
            seconds += ways * (model->costs.message + model->costs.byte * face_bytes + packing);
    }
    side[cut->strip_axis] = hwi_divide_up(side[cut->strip_axis], tiles->strips);
    return seconds +
           (double)side[2] * slice_seconds(model, side[1], side[0]) * (double)tiles->strips / (double)tiles->threads;
}

/* A rank that needs no old values goes straight on to its next sweep, unless that turns round along the axis. */
static double fills_between_ranks(const hwi_sweep_model *model, const hwi_sweep_cut *cut, int axis)
{
    const hwi_sweep_shape *shape = model->plan->shape;
    if (model->rules->reads_old) return cut->overlaps ? 1 : (double)model->sweeps;
    int turns = 0;
    for (int turn = 0; turn < shape->direction_count; turn++)
        turns += (shape->directions[turn] ^ shape->directions[(turn + 1) % shape->direction_count]) >> axis & 1;
    return fmax((double)model->sweeps * turns / shape->direction_count, 1);
}

/* T(b) = (N / b + F) t(b), where the last of P x Q workers starts F = P + Q - 2 steps late, and later yet for a skew.
 */
double hwi_sweep_seconds(const hwi_sweep_model *model, const hwi_sweep_cut *cut)
{
    const hw_box *computed = &model->plan->shape->computed;
    if (hw_box_cells(*computed) == 0) return 0;
    const double sweeps = (double)model->sweeps, block = (double)cut->tiles.block, threads = (double)cut->tiles.threads;
    double steps = fmax((double)hwi_box_width(computed, cut->pipeline_axis) / block,
                        (double)cut->layout.parts[cut->pipeline_axis]);
    /* With so few blocks, a strip has nothing to do while its neighbour's edge is on the way. */
    if (cut->overlaps && cut->tiles.blocks < 3 && cut->tiles.strips * cut->tiles.ranks > 1) steps = 1.25 * ceil(steps);
    double fills = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (axis == cut->pipeline_axis || (model->rules->reach[axis] == 0 && axis != cut->strip_axis)) continue;
        const double own = axis == cut->strip_axis ? threads : 1, workers = (double)cut->layout.parts[axis] * own;
        const double lean = (double)cut->skew[axis] * (double)hwi_box_width(computed, axis) / workers;
        const double delay = threads / own + lean / block;
        fills += delay *
                 ((own - 1) * (cut->overlaps ? 1 : sweeps) + (workers - own) * fills_between_ranks(model, cut, axis));
    }
    return (sweeps * steps + fills) * step_seconds(model, cut);
}

typedef struct {
    const hwi_sweep_model *model;
    hwi_sweep_layout layout;
} block_search;

static hwi_sweep_cut cut_with(const block_search *search, hw_index block)
{
    const hwi_sweep_model *model = search->model;
    return hwi_sweep_cut_make(model->plan->shape, model->rules, search->layout, model->schedule, model->threads, block);
}

static double seconds_with(const void *context, hw_index block)
{
    const block_search *search = context;
    const hwi_sweep_cut cut = cut_with(search, block);
    return hwi_sweep_seconds(search->model, &cut);
}

hwi_sweep_cut hwi_sweep_best_cut(const hwi_sweep_model *model, hwi_sweep_layout layout, hw_index block)
{
    const block_search search = {model, layout};
    const hwi_sweep_cut whole = cut_with(&search, INT64_MAX);
    if (block == 0 && whole.tiles.ranks * whole.tiles.threads == 1) return whole;
    return cut_with(&search, block ? block : hwi_best_block(whole.length, seconds_with, &search));
}

static bool is_allowed(const hwi_sweep_model *model, const hw_index parts[3], const hw_index fixed[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const bool splits = axis < model->plan->shape->dimensions && model->rules->splits[axis];
        if (fixed[axis] ? parts[axis] != fixed[axis] : parts[axis] > 1 && !splits) return false;
    }
    return true;
}

bool hwi_sweep_best_parts(const hwi_sweep_model *model, hw_index ranks, const hw_index fixed[3], hw_index parts[3])
{
    double least = INFINITY;
    for (hw_index x = 1; x <= ranks; x++)
        for (hw_index z = 1; ranks % x == 0 && z <= ranks / x; z++) {
            const hw_index trial[3] = {x, ranks / x / z, z};
            if (ranks / x % z != 0 || !is_allowed(model, trial, fixed)) continue;
            const hwi_sweep_cut cut = hwi_sweep_best_cut(model, hwi_sweep_even_layout(model->plan->shape, trial), 0);
            const double seconds = hwi_sweep_seconds(model, &cut);
            if (seconds >= 0.99 * least) continue;
            least = seconds;
            for (int axis = 0; axis < 3; axis++) parts[axis] = trial[axis];
        }
    return least < INFINITY;
}

/* A cell is copied to the diagonals and back, and so costs more than a table's. */
hwi_costs hwi_sweep_typical_costs(hw_index lanes)
{
    hwi_costs costs = hwi_costs_typical(lanes);
    costs.cell *= 3;
    costs.row_cell *= 2;
    return costs;
}
