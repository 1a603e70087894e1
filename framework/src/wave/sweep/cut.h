/* How a sweep is cut into tiles, after Koch, Baker and Alcouffe: workers share out up to two axes, and blocks follow
 * each other along the third. Pure functions.
 *
 * A step is a *slab*: the cells whose skewed coordinate along the pipelined axis lies in one block. Steps are numbered
 * over the whole grid, so all ranks agree on them. */
#ifndef HWI_SWEEP_CUT_H
#define HWI_SWEEP_CUT_H

#include "wave/sweep/dependences.h"
#include "wave/tile_graph.h"

/* The ranks that have cells to compute along each axis, and the fewest cells that one of them has. */
typedef struct hwi_sweep_layout {
    hw_index parts[3], thinnest[3];
} hwi_sweep_layout;

typedef struct hwi_sweep_cut {
    hwi_tile_graph tiles;
    hwi_sweep_layout layout;
    int pipeline_axis, strip_axis;
    hw_index skew[3], length; /* the skewed coordinate of a computed cell goes from 0 to before `length` */
    bool overlaps;            /* a sweep starts before the last has ended */
} hwi_sweep_cut;

hwi_sweep_layout hwi_sweep_even_layout(const hwi_sweep_shape *shape, const hw_index parts[3]);

/* The cut nearest to the one asked for that fits. Its axes and workers do not depend on `block`. */
hwi_sweep_cut hwi_sweep_cut_make(const hwi_sweep_shape *shape, const hwi_sweep_rules *rules, hwi_sweep_layout layout,
                                 hw_wave_schedule schedule, hw_index threads, hw_index block);

/* The cells of a tile that have one z, in sweep coordinates. Row `top` + r has the columns from `from` - lean r to
 * before `to` - lean r, as far as they lie between `west` and `east`. No row is empty. */
typedef struct hwi_slice {
    hw_index z, top, bottom;
    hw_index west, east, from, to, lean;
} hwi_slice;

static inline hw_index hwi_slice_column(const hwi_slice *slice, hw_index first, hw_index row)
{
    return hwi_clamp(first - slice->lean * row, slice->west, slice->east);
}

/* From the grid's coordinates to those of a sweep, or back. */
hw_box hwi_sweep_mirror(hw_box box, int direction);

/* Call `visit` for each slice of the cells that a box, in the grid's coordinates, has in a step. */
void hwi_sweep_each_slice(const hwi_sweep_shape *shape, const hwi_sweep_cut *cut, int direction, hw_box box,
                          hw_index step, void (*visit)(void *context, const hwi_slice *slice), void *context);

#endif
