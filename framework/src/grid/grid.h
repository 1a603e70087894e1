#ifndef HWI_GRID_H
#define HWI_GRID_H

#include "core/options.h"
#include "grid/partition.h"

struct hw_grid {
    hw_grid_desc desc;
    hw_grid_desc original; /* as files have it; the same unless the grid is transposed */
    int axes[3];           /* the original axis that each of the grid's is, and then those that it lacks */
    hw_options options;
    hwi_partition partition;
    MPI_Comm comm;
    int rank, ranks;
    bool on_one_node;
    hw_box owned;
    unsigned arrays; /* how many were ever allocated, to stagger them in the caches */
    int64_t epoch;   /* counts changes to the storage and walls of its fields, which outdate prepared stencils */
};

/* Make rank 0 the owner of every cell of a grid that has no fields yet. Every rank must call it. */
void hwi_grid_gather(hw_grid *grid);

/* A box of the grid's cells in the original axes. */
static inline hw_box hwi_grid_original_box(const hw_grid *grid, hw_box box)
{
    hw_box original;
    for (int axis = 0; axis < 3; axis++) {
        original.lo[grid->axes[axis]] = box.lo[axis];
        original.hi[grid->axes[axis]] = box.hi[axis];
    }
    return original;
}

#endif
