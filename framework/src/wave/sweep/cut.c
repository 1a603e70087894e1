#include "wave/sweep/cut.h"

enum { LONGEST_MESSAGE_BYTES = 1 << 30, LONG_AXIS = 8 };

hwi_sweep_layout hwi_sweep_even_layout(const hwi_sweep_shape *shape, const hw_index parts[3])
{
    hwi_sweep_layout layout;
    for (int axis = 0; axis < 3; axis++) {
        const hw_index extent = hwi_max(hwi_box_width(&shape->computed, axis), 1);
        layout.parts[axis] = hwi_min(parts[axis], extent);
        layout.thinnest[axis] = extent / layout.parts[axis];
    }
    return layout;
}

/* The pairs of a pipelined axis and an axis of strips, with those that leave rows whole first. The best pair is one
 * whose pipelined axis the ranks leave whole, and both of whose axes are long. Some pair always serves, since the
 * outermost axis can be shared out. */
static void choose_axes(const hwi_sweep_shape *shape, const hwi_sweep_rules *rules, hwi_sweep_cut *cut)
{
    static const int pairs[6][2] = {{2, 1}, {1, 2}, {2, 0}, {1, 0}, {0, 2}, {0, 1}};
    hw_index best = -1;
    for (int pair = 0; pair < 6; pair++) {
        const int pipelined = pairs[pair][0], shared = pairs[pair][1];
        const hw_index shorter =
            hwi_min(hwi_box_width(&shape->computed, pipelined), hwi_box_width(&shape->computed, shared));
        const bool is_long = shorter > 1, is_whole = cut->layout.parts[pipelined] == 1;
        const hw_index score = (2 * is_long + is_whole) * (LONG_AXIS + 1) + hwi_min(shorter, LONG_AXIS);
        const bool exists = hwi_max(pipelined, shared) < hwi_max(shape->dimensions, 2);
        if (!exists || !rules->splits[shared] || score <= best) continue;
        best = score;
        cut->pipeline_axis = pipelined;
        cut->strip_axis = shared;
    }
}

/* Sweeps overlap along a chain of strips, each of which trades edges with the same step of its two neighbours only. */
static bool can_overlap(const hwi_sweep_shape *shape, const hwi_sweep_rules *rules, const hwi_sweep_cut *cut)
{
    const int shared = cut->strip_axis;
    return rules->reads_old && shape->direction_count == 1 && cut->tiles.schedule != HW_WAVE_SERIAL &&
           cut->tiles.ranks == cut->layout.parts[shared] && rules->splits[cut->pipeline_axis] &&
           !rules->joins[shared][cut->pipeline_axis] && cut->layout.thinnest[shared] >= rules->reach[shared];
}

static hw_index longest_block(const hwi_sweep_shape *shape, const hwi_sweep_rules *rules, const hwi_sweep_cut *cut)
{
    double bytes = 1;
    for (int across = 0; across < 3; across++) {
        double face = (double)(shape->written * shape->cell_bytes * rules->reach[across]);
        for (int axis = 0; axis < 3; axis++)
            if (axis != across && axis != cut->pipeline_axis) face *= (double)hwi_box_width(&shape->computed, axis);
        if (cut->layout.parts[across] > 1 && face > bytes) bytes = face;
    }
    return cut->tiles.ranks == 1 ? cut->length : hwi_clamp((hw_index)(LONGEST_MESSAGE_BYTES / bytes), 1, cut->length);
}

hwi_sweep_cut hwi_sweep_cut_make(const hwi_sweep_shape *shape, const hwi_sweep_rules *rules, hwi_sweep_layout layout,
                                 hw_wave_schedule schedule, hw_index threads, hw_index block)
{
    hwi_sweep_cut cut = {.layout = layout, .length = 1};
    choose_axes(shape, rules, &cut);
    for (int axis = 0; axis < 3; axis++) {
        cut.skew[axis] = rules->skew[cut.pipeline_axis][axis];
        cut.length += cut.skew[axis] * hwi_max(hwi_box_width(&shape->computed, axis) - 1, 0);
    }
    hwi_tile_graph *tiles = &cut.tiles;
    tiles->schedule = schedule;
    tiles->ranks = layout.parts[0] * layout.parts[1] * layout.parts[2];
    cut.overlaps = can_overlap(shape, rules, &cut);
    const hw_index most_strips =
        layout.thinnest[cut.strip_axis] / (cut.overlaps ? hwi_max(rules->reach[cut.strip_axis], 1) : 1);
    tiles->threads = schedule == HW_WAVE_SERIAL ? 1 : hwi_min(threads, most_strips);
    if (schedule == HW_WAVE_FINE || schedule == HW_WAVE_SERIAL) block = schedule == HW_WAVE_FINE ? 1 : cut.length;
    tiles->block = hwi_min(block, longest_block(shape, rules, &cut));
    tiles->blocks = hwi_divide_up(cut.length, tiles->block);
    tiles->lag = cut.overlaps ? tiles->blocks : HWI_NO_LAG;
    hwi_tile_graph_cut_strips(tiles, most_strips);
    return cut;
}

hw_box hwi_sweep_mirror(hw_box box, int direction)
{
    for (int axis = 0; axis < 3; axis++) {
        if (hwi_direction_sign(direction, axis) > 0) continue;
        const hw_index lo = box.lo[axis];
        box.lo[axis] = 1 - box.hi[axis];
        box.hi[axis] = 1 - lo;
    }
    return box;
}

static hw_index divide_down(hw_index value, hw_index divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* Narrow [*lo, *hi) to where `slope` times the coordinate lies in [from, to). */
static void narrow(hw_index slope, hw_index from, hw_index to, hw_index *lo, hw_index *hi)
{
    if (slope == 0) {
        if (from > 0 || to <= 0) *hi = *lo;
        return;
    }
    *lo = hwi_max(*lo, divide_down(from - 1, slope) + 1);
    *hi = hwi_min(*hi, divide_down(to - 1, slope) + 1);
}

void hwi_sweep_each_slice(const hwi_sweep_shape *shape, const hwi_sweep_cut *cut, int direction, hw_box box,
                          hw_index step, void (*visit)(void *context, const hwi_slice *slice), void *context)
{
    if (hw_box_cells(box) == 0) return;
    const hw_box whole = hwi_sweep_mirror(shape->computed, direction);
    const hw_index *skew = cut->skew, block = cut->tiles.block;
    box = hwi_sweep_mirror(box, direction);
    hw_index first = step * block;
    for (int axis = 0; axis < 3; axis++) first += skew[axis] * whole.lo[axis];
    const hw_index least_x = skew[0] * box.lo[0], most_x = skew[0] * (box.hi[0] - 1);
    narrow(skew[2], first - most_x - skew[1] * (box.hi[1] - 1), first + block - least_x - skew[1] * box.lo[1],
           &box.lo[2], &box.hi[2]);
    for (hw_index z = box.lo[2]; z < box.hi[2]; z++) {
        hwi_slice slice = {z, box.lo[1], box.hi[1], box.lo[0], box.hi[0], box.lo[0], box.hi[0], 0};
        const hw_index from = first - skew[2] * z;
        narrow(skew[1], from - most_x, from + block - least_x, &slice.top, &slice.bottom);
        if (cut->pipeline_axis == 0) {
            slice.lean = skew[1];
            slice.from = from - skew[1] * slice.top;
            slice.to = slice.from + block;
        }
        if (slice.top < slice.bottom) visit(context, &slice);
    }
}
