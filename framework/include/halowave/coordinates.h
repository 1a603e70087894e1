/** Where a grid's cells are, and how large.
 *
 *  These calls are local, need no MPI, and may be made from any thread. They take a description: one of your own that
 *  hw_grid_check accepts, or that of hw_grid_describe, which has the axes and cells of a transposed or coarsened grid.
 *  Indices may lie outside the grid, where the cells go on at the grid's spacing. */
#ifndef HALOWAVE_COORDINATES_H
#define HALOWAVE_COORDINATES_H

#include <halowave/grid.h>

/** The coordinate of the middle of the cells with `index` along `axis`. */
HW_API double hw_cell_centre(const hw_grid_desc *grid, int axis, hw_index index);

/** The coordinate of their low face. Index 0 gives the low wall, and the count of cells the high wall. */
HW_API double hw_cell_face(const hw_grid_desc *grid, int axis, hw_index index);

HW_API double hw_cell_width(const hw_grid_desc *grid, int axis, hw_index index);

/** A cell's volume, and the area of one of its faces. An axis that the grid lacks counts with the width of its one
 * cell. The order of the axes does not change a bit. */
HW_API double hw_cell_volume(const hw_grid_desc *grid, const hw_index cell[3]);
HW_API double hw_cell_area(const hw_grid_desc *grid, const hw_index cell[3], hw_face face);

/** A coordinate counted in cells from the low wall: cell i spans i to i + 1. */
HW_API double hw_cell_position(const hw_grid_desc *grid, int axis, double coordinate);

#endif
