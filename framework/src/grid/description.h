/* Checking, transposing and coarsening an hw_grid_desc. No MPI. */
#ifndef HWI_DESCRIPTION_H
#define HWI_DESCRIPTION_H

#include "core/box.h"

/* Check a caller's description, and copy it with 1 cell along the axes that it lacks. */
hw_status hwi_description_read(const hw_grid_desc *given, hw_grid_desc *desc);

/* Axis i of the result is axis `axes[i]` of `desc`, for all three. */
hw_grid_desc hwi_description_transpose(const hw_grid_desc *desc, int dimensions, const int axes[3]);

/* Each factor is at least 1. */
hw_grid_desc hwi_description_coarsen(const hw_grid_desc *desc, const hw_index factor[3]);

/* The members `spacing` and `extent`, worked out where they are 0. */
double hwi_axis_spacing(const hw_grid_desc *grid, int axis);
double hwi_axis_extent(const hw_grid_desc *grid, int axis);

#endif
