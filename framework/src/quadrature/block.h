/* The means over a block of cells in which an expression is smooth, by the block interpreter. */
#ifndef HWI_QUADRATURE_BLOCK_H
#define HWI_QUADRATURE_BLOCK_H

#include "quadrature/workspace.h"

typedef struct {
    hw_index lo[HWI_AXES], hi[HWI_AXES];
} hwi_cells;

typedef struct {
    const hw_means_desc *desc;
    hwi_cells cells;
    int points[HWI_AXES]; /* of each cell */
    int vector_axis;      /* along which the interpreter takes many points at once */
    int series;           /* the axis along which the mean is harmonic, or -1 */
    bool checked;         /* the values may be ones that are not allowed */
    unsigned split_axes;  /* those that take hwi_split_rules */
} hwi_block;

static inline double *hwi_cell_target(const hw_means_desc *desc, const hw_index index[HWI_AXES])
{
    hw_index offset = 0;
    for (int axis = 0; axis < HWI_AXES; axis++) offset += (index[axis] - desc->lo[axis]) * desc->stride[axis];
    return desc->values + offset;
}

static inline bool hwi_cells_intersect(const hwi_cells *a, const hwi_cells *b, hwi_cells *both)
{
    bool meet = true;
    for (int axis = 0; axis < HWI_AXES; axis++) {
        both->lo[axis] = hwi_max(a->lo[axis], b->lo[axis]);
        both->hi[axis] = hwi_min(a->hi[axis], b->hi[axis]);
        meet &= both->lo[axis] < both->hi[axis];
    }
    return meet;
}

/* Step `index` through the cells along the `axes`. False after the last, with `index` back at the first. */
static inline bool hwi_cells_advance(const hwi_cells *cells, unsigned axes, hw_index index[HWI_AXES])
{
    HWI_EACH_AXIS (axis, axes) {
        if (++index[axis] < cells->hi[axis]) return true;
        index[axis] = cells->lo[axis];
    }
    return false;
}

void hwi_block_means(hwi_workspace *work, const hwi_graph *graph, const hwi_block *block, hw_means_report *report);

/* Copy the values along the `axes`, from the first of the cells to the rest. */
void hwi_block_spread(const hw_means_desc *desc, const hwi_cells *cells, unsigned axes);

#endif
