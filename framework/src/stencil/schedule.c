#include "stencil/schedule.h"

#define FAR (INT64_C(1) << 60)

/* A level must trail the one before by its own radius, to find its inputs, and by that one's, to overwrite none. */
void hwi_lag_levels(hwi_level_shape *levels, hw_index count)
{
    for (int axis = 0; axis < 3; axis++) {
        levels[0].lag[axis] = levels[0].radius[axis];
        for (hw_index i = 1; i < count; i++)
            levels[i].lag[axis] = levels[i - 1].lag[axis] + hwi_max(levels[i].radius[axis], levels[i - 1].radius[axis]);
    }
}

hw_box hwi_widen_block(const hwi_partition *partition, hw_box owned, const hw_index margin[3])
{
    hw_box region = hwi_box_widen(owned, margin);
    for (int axis = 0; axis < 3; axis++) {
        if (partition->periodic[axis]) continue;
        region.lo[axis] = hwi_max(region.lo[axis], 0);
        region.hi[axis] = hwi_min(region.hi[axis], partition->cells[axis]);
    }
    return region;
}

hw_index hwi_least_piece(const hwi_level_shape *levels, hw_index count, int axis)
{
    hw_index reach = 0;
    for (hw_index i = 0; i < count; i++) reach = hwi_max(reach, levels[i].lag[axis] + levels[i].radius[axis]);
    return hwi_max(1, 2 * reach);
}

hwi_axis_cuts hwi_cut_axis(const hwi_partition *partition, hw_box owned, int axis, hw_index pieces, hw_index least,
                           bool overlap)
{
    hwi_axis_cuts cuts = {.lo = owned.lo[axis], .hi = owned.hi[axis]};
    cuts.rim[0] = overlap && (partition->periodic[axis] || cuts.lo > 0);
    cuts.rim[1] = overlap && (partition->periodic[axis] || cuts.hi < partition->cells[axis]);
    cuts.pieces = hwi_min(pieces, (cuts.hi - cuts.lo) / least);
    if (cuts.pieces == 0 && !cuts.rim[0] && !cuts.rim[1]) cuts.pieces = 1;
    return cuts;
}

static hw_index count_spans(const hwi_axis_cuts *cuts, bool late)
{
    if (cuts->pieces == 0) return late;
    return late ? cuts->pieces - 1 + cuts->rim[0] + cuts->rim[1] : cuts->pieces;
}

static hw_index cut_at(const hwi_axis_cuts *cuts, hw_index number)
{
    return cuts->lo + hwi_share(cuts->hi - cuts->lo, cuts->pieces, number);
}

static hwi_span find_span(const hwi_axis_cuts *cuts, bool late, hw_index number)
{
    if (cuts->pieces == 0) return (hwi_span){-FAR, FAR, 0, 0};
    if (late) {
        const hw_index cut = number + !cuts->rim[0], at = cut_at(cuts, cut);
        return (hwi_span){cut == 0 ? -FAR : at, cut == cuts->pieces ? FAR : at, -1, 1};
    }
    const bool first = number == 0 && !cuts->rim[0], last = number == cuts->pieces - 1 && !cuts->rim[1];
    return (hwi_span){first ? -FAR : cut_at(cuts, number), last ? FAR : cut_at(cuts, number + 1), 1, -1};
}

hw_index hwi_count_patches(const hwi_axis_cuts cuts[3], int phase)
{
    hw_index count = 1;
    for (int axis = 0; axis < 3; axis++) count *= count_spans(&cuts[axis], phase >> axis & 1);
    return count;
}

void hwi_find_patch(const hwi_axis_cuts cuts[3], int phase, hw_index number, hwi_span patch[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const hw_index spans = count_spans(&cuts[axis], phase >> axis & 1);
        patch[axis] = find_span(&cuts[axis], phase >> axis & 1, number % spans);
        number /= spans;
    }
}

void hwi_share_gaps(hwi_axis_cuts cuts[3], int slowest, int threads, hw_index least)
{
    hwi_axis_cuts *next = &cuts[slowest - 1];
    const hw_index patches = hwi_count_patches(cuts, 1 << slowest);
    if (patches == 0 || patches > threads / 2) return;
    next->pieces = hwi_max(next->pieces, hwi_min(next->pieces * (threads / patches), (next->hi - next->lo) / least));
}
