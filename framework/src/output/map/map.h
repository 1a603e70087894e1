/* Finding a dataset in a user's file, and explaining why it cannot be a map. All local. */
#ifndef HWI_OUTPUT_MAP_H
#define HWI_OUTPUT_MAP_H

#include "output/hdf5/datasets.h"
#include "output/map/dimension.h"
#include "output/map/fit.h"
#include "output/map/packing.h"

#include <halowave/output.h>

/* In cells: coordinates are often rounded to a few digits, and the latitudes of a Gaussian grid are nearly even. */
static const double HWI_CELL_TOLERANCE = 0.05, HWI_OUTPUT_TOLERANCE = 1e-3;

/* Where one of the grid's axes is in a dataset. */
typedef struct {
    int position;  /* In the shape; -1 for an axis of one cell. */
    bool reversed; /* The dataset starts at the grid's high end. */
    hwi_dimension dimension;
} hwi_map_axis;

typedef struct {
    hid_t file, dataset, space, type, creation; /* Kept by the context. */
    int length;
    hsize_t shape[H5S_MAX_RANK];
    bool is_output; /* This library wrote the file. */
    hw_index frame; /* The index along the first axis, or -1 where that is not an output's time. */
    hwi_map_axis axes[3];
    hwi_packing packing;
} hwi_map;

/* Open a dataset of numbers that fits the grid, or is an output's frames of it. A `frame` of -1 reads it as a map, by
 * what its file says, and picks the last finished frame. Any other is a restart point, which is read as it is. */
hw_status hwi_map_open(hwi_h5_context *h5, const hw_map_desc *desc, const hw_grid *grid, hw_index frame, hwi_map *map);

/* Turn a box of the grid's indices into the dataset's, still in the order of the grid's axes, or back. */
hw_box hwi_map_mirror(const hwi_map *map, hw_box box);

/* Where a box of the dataset's indices lies in its shape. */
void hwi_map_locate(const hwi_map *map, hw_box box, hsize_t start[H5S_MAX_RANK], hsize_t count[H5S_MAX_RANK]);

/* The steps of opening. The message of a failure is a clause that follows the dataset's name. */

/* Give each of the grid's axes its dimension. Without `by_names`, they come in the order z, y, x. */
hw_status hwi_axes_match(hwi_h5_context *h5, hwi_map *map, const hw_grid_desc *grid, bool by_names);

/* Settle which axes are reversed, and refuse coordinates that contradict the grid. */
hw_status hwi_coordinates_check(hwi_h5_context *h5, hwi_map *map, const hw_map_desc *desc, const hw_grid *grid);

/* One axis of a graded grid, and a map's coordinates along it. */
typedef struct {
    const hwi_map_axis *along;
    int axis;
    const double *faces;
    hw_index cells;
    bool is_exact;   /* The coordinates have the grid's unit and origin. */
    double rounding; /* That their type may have caused. */
} hwi_graded_axis;

/* Refuse coordinates that no unit and origin make the cells' centres or faces. `scale` becomes their units in one of
 * the grid's. */
hw_status hwi_graded_check(const hwi_graded_axis *graded, const double *coordinates, double *scale);

/* Refuse a selection of a dataset that has cells with nothing behind them, which HDF5 would read as zeros. */
hw_status hwi_map_check_written(hid_t dataset, hid_t selection);

#endif
