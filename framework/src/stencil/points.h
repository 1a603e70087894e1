/* Points as weighted cells, and an index that finds those of a tile. No MPI. */
#ifndef HWI_POINTS_H
#define HWI_POINTS_H

#include "grid/partition.h"

#include <halowave/points.h>

typedef struct {
    hw_index point_count, count;
    hw_point_weight *entries;
} hwi_point_weights;

/* Check and copy a user's points. The caller frees `entries`, even after a failure. */
hw_status hwi_points_read(const hwi_partition *partition, const hw_points *given, hwi_point_weights *weights);

typedef struct {
    hw_index at[3];
    hw_index entry; /* its place among the weights */
} hwi_indexed_cell;

/* The cells sorted along each axis into bins. Bin number (coordinate - extent.lo) >> shift holds those from starts[bin]
 * up to starts[bin + 1], in the order of their entries. */
typedef struct {
    hw_box extent;
    int dimensions;
    hw_index count;
    struct {
        int shift;
        hw_index *starts;
        hwi_indexed_cell *cells;
    } axes[3];
} hwi_cell_index;

/* Index the entries' cells that lie in `extent`, and their periodic copies that do. Release it even after a failure. */
hw_status hwi_cell_index_build(const hwi_partition *partition, const hwi_point_weights *weights, hw_box extent,
                               hwi_cell_index *index);
void hwi_cell_index_release(hwi_cell_index *index);

/* Cells that include all those in `box`: the bins that it meets, along the axis where they hold fewest. So most tiles
 * get none, even among thousands of cells that lie on a line or in a plane. */
static inline const hwi_indexed_cell *hwi_cell_index_find(const hwi_cell_index *index, const hw_box *box,
                                                          hw_index *count)
{
    const hwi_indexed_cell *cells = NULL;
    *count = index->count;
    for (int axis = index->dimensions - 1; axis >= 0 && *count > 0; axis--) {
        const hw_index origin = index->extent.lo[axis], lo = hwi_max(box->lo[axis], origin) - origin;
        const hw_index hi = hwi_min(box->hi[axis], index->extent.hi[axis]) - origin, *starts = index->axes[axis].starts;
        const int shift = index->axes[axis].shift;
        const hw_index first = lo < hi ? starts[lo >> shift] : 0;
        const hw_index within = lo < hi ? starts[((hi - 1) >> shift) + 1] - first : 0;
        if (within > *count) continue;
        cells = index->axes[axis].cells + first;
        *count = within;
    }
    return cells;
}

static inline bool hwi_box_has_cell(const hw_box *box, const hw_index at[3])
{
    for (int axis = 0; axis < 3; axis++)
        if ((uint64_t)(at[axis] - box->lo[axis]) >= (uint64_t)hwi_box_width(box, axis)) return false;
    return true;
}

#endif
