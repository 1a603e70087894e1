/* The geometry of time tiling. Pure functions.
 *
 * A *level* is one stage of one step, and a *round* is the levels between two halo exchanges. Each field has at most
 * two arrays, and a level overwrites values that earlier levels read. That is safe, with no copies and no cell computed
 * twice on a rank, provided that every edge between pieces of work moves by at least a radius a level: by its `lag`.
 *
 *     level 3   rim   /\   gap   /\   rim     Cuts split each axis into spans. Those between cuts narrow,
 *     level 2        /  \       /  \          need nothing from outside, and come first. Those astride a cut
 *     level 1       /    \     /    \         then widen to fill the gaps.
 *                 cut      cut       cut
 *
 * Cuts lie between threads' shares, and at the edges of the block, where the rim waits for the halo. A *patch* is
 * a product of spans, one an axis, and is one thread's work. */
#ifndef HWI_SCHEDULE_H
#define HWI_SCHEDULE_H

#include "grid/partition.h"

typedef struct {
    hw_index radius[3]; /* with which it reads fields that change */
    hw_index lag[3];    /* how far the edges have moved by this level */
    hw_index margin[3]; /* how far beyond the block later levels read its outputs */
    hw_box region;      /* what the rank computes: its block with that margin */
} hwi_level_shape;

/* At a level, [lo + lo_slope * lag, hi + hi_slope * lag). */
typedef struct {
    hw_index lo, hi, lo_slope, hi_slope;
} hwi_span;

/* An axis in even pieces. The spans astride the cuts between them, and the rims, are *late*. */
typedef struct {
    hw_index lo, hi;
    hw_index pieces; /* 0 if the block is too thin for a cut: then one late span covers all */
    bool rim[2];
} hwi_axis_cuts;

/* Fill in the lags, given the radii. */
void hwi_lag_levels(hwi_level_shape *levels, hw_index count);

/* A block with a margin round it, but not past a wall: the wall's rule fills those cells. */
hw_box hwi_widen_block(const hwi_partition *partition, hw_box owned, const hw_index margin[3]);

/* The least width of a piece, such that the spans astride its two ends never read the same cell. */
hw_index hwi_least_piece(const hwi_level_shape *levels, hw_index count, int axis);

/* Cut a block's axis into at most `pieces`, with rims towards its neighbours if `overlap`. */
hwi_axis_cuts hwi_cut_axis(const hwi_partition *partition, hw_box owned, int axis, hw_index pieces, hw_index least,
                           bool overlap);

/* Patches run in phases 0 to 7, where bit `axis` of the phase selects that axis's late spans. The patches of one phase
 * touch no cell in common. Phase 0 needs no halo. */
hw_index hwi_count_patches(const hwi_axis_cuts cuts[3], int phase);
void hwi_find_patch(const hwi_axis_cuts cuts[3], int phase, hw_index number, hwi_span patch[3]);

/* Two threads leave one gap between them. So before the phases that are late along the slowest axis, this cuts the next
 * axis finer where half the threads or more would have no patch. `least` is for that next axis. */
void hwi_share_gaps(hwi_axis_cuts cuts[3], int slowest, int threads, hw_index least);

static inline hw_box hwi_patch_box(const hwi_span patch[3], const hwi_level_shape *level)
{
    hw_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] = hwi_max(patch[axis].lo + patch[axis].lo_slope * level->lag[axis], level->region.lo[axis]);
        box.hi[axis] = hwi_min(patch[axis].hi + patch[axis].hi_slope * level->lag[axis], level->region.hi[axis]);
    }
    return box;
}

#endif
