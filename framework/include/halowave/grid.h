/** A 1D, 2D or 3D box of cells, split into one block a rank. */
#ifndef HALOWAVE_GRID_H
#define HALOWAVE_GRID_H

#include <halowave/options.h>

typedef struct hw_grid hw_grid;

typedef enum hw_face { HW_XMIN = 0, HW_XMAX = 1, HW_YMIN = 2, HW_YMAX = 3, HW_ZMIN = 4, HW_ZMAX = 5 } hw_face;

/** Along each axis give the `extent` or the `spacing`; with neither, cells are 1 wide. With both, the last cell takes
 * what is left and may be narrower, as on a coarsened grid. An axis that the grid lacks has one cell, which may be
 * given a width too. Ask halowave/coordinates.h for positions and sizes, rather than work them out from these members.
 */
typedef struct hw_grid_desc {
    size_t size;
    int64_t dimensions;  /**< 1, 2 or 3. */
    hw_index cells[3];   /**< At least 1 along each axis that the grid has, and at most 2^48 in all. */
    int64_t periodic[3]; /**< Non-zero joins an axis's ends; otherwise they are walls. */
    double origin[3];    /**< The low corner. */
    double extent[3];    /**< From wall to wall. */
    double spacing[3];   /**< The width of a cell. */
} hw_grid_desc;

/** Fail as hw_grid_create would for this description. Local, and needs no MPI. */
HW_API hw_status hw_grid_check(const hw_grid_desc *desc);

/** Split a grid over the ranks of `comm`, which it duplicates, keeping their order.
 *
 *  Collective. Any rank count works. Where there are more ranks than cells, some own nothing; they still make
 *  every collective call. */
HW_API hw_status hw_grid_create(MPI_Comm comm, const hw_grid_desc *desc, const hw_options *options, hw_grid **grid);

/** Create the grid of `desc` with its axes in another order, as when x is too short to be the contiguous one.
 *
 *  Collective. Axis i of the new grid is axis `axes[i]` of `desc`, for i below `dimensions`; any other must have one
 *  cell. Boxes, views, faces and kernels have the new axes. Outputs, maps, checksums and the options `layout` and
 *  `tile` keep those of `desc`. */
HW_API hw_status hw_grid_create_transposed(MPI_Comm comm, const hw_grid_desc *desc, int dimensions, const int axes[3],
                                           const hw_options *options, hw_grid **grid);

/** Create a coarser grid, as for multigrid, in which each `factor[axis]` cells make one. The last may have fewer.
 *
 *  Collective. A coarse cell belongs to the rank that owns the first of its fine cells, so some may own nothing.
 *  The walls stay where they are. */
HW_API hw_status hw_grid_coarsen(const hw_grid *fine, const hw_index factor[3], hw_grid **coarse);

/** Collective. Destroy the grid's stencils and fields first. */
HW_API void hw_grid_destroy(hw_grid *grid);

/** The description, with 1 cell along the axes that the grid lacks. Local, like the rest. */
HW_API const hw_grid_desc *hw_grid_describe(const hw_grid *grid);

/** The same, in the axes from before hw_grid_create_transposed, as files have them. */
HW_API const hw_grid_desc *hw_grid_describe_original(const hw_grid *grid);

/** The grid's communicator, for collective calls of your own. */
HW_API MPI_Comm hw_grid_comm(const hw_grid *grid);

HW_API const hw_options *hw_grid_options(const hw_grid *grid);

/** The cells of the calling rank, and those of any rank. The box of a rank that owns nothing is empty. */
HW_API hw_box hw_grid_owned(const hw_grid *grid);
HW_API hw_box hw_grid_block(const hw_grid *grid, int rank);

HW_INLINE hw_index hw_box_cells(hw_box box)
{
    hw_index cells = 1;
    for (int axis = 0; axis < 3; axis++) cells *= box.hi[axis] > box.lo[axis] ? box.hi[axis] - box.lo[axis] : 0;
    return cells;
}

#endif
