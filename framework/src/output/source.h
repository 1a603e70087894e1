/* Finding a dataset in a user's file, and explaining when it will not do. All local. */
#ifndef HWI_OUTPUT_SOURCE_H
#define HWI_OUTPUT_SOURCE_H

#include "output/dimension.h"
#include "output/packing.h"

#include <halowave/output.h>

/* Where one of the grid's axes is in a dataset. */
typedef struct {
    int position;  /* In the shape; -1 for an axis of one cell. */
    bool reversed; /* The dataset starts at the grid's high end. */
    hwi_dimension dimension;
} hwi_source_axis;

typedef struct {
    hid_t file, dataset, space, type, creation; /* Kept by the scope. */
    int length;
    hsize_t shape[H5S_MAX_RANK];
    bool is_output; /* This library wrote the file. */
    hw_index frame; /* The index along the first axis, or -1 where that is not an output's time. */
    hwi_source_axis axes[3];
    hwi_packing packing;
} hwi_source;

/* Open a dataset of numbers that fits the grid, or is an output's frames of it. A `frame` of -1 reads it as a map, by
 * what its file says, and picks the last finished frame. Any other is a restart point, which is read as it is. */
hw_status hwi_source_open(hwi_scope *scope, const hw_map_desc *map, const hw_grid *grid, hw_index frame,
                          hwi_source *source);

/* Turn a box of the grid's indices into the dataset's, still in the order of the grid's axes, or back. */
hw_box hwi_source_mirror(const hwi_source *source, hw_box box);

/* Select a box of the dataset's indices in its space, and give the selection's shape. */
void hwi_source_select(const hwi_source *source, hw_box box, hsize_t count[H5S_MAX_RANK]);

/* The error for a read that failed. */
hw_status hwi_source_refuse_read(const hwi_scope *scope, const hw_map_desc *map, const hwi_source *source);

/* The steps of opening. The message of a failure is a clause that follows the dataset's name. */

/* Give each of the grid's axes its dimension. Without `by_names`, they come in the order z, y, x. */
hw_status hwi_axes_match(hwi_scope *scope, hwi_source *source, const hw_grid_desc *grid, bool by_names);

/* Settle which axes are reversed, and refuse coordinates that contradict the grid. */
hw_status hwi_coordinates_check(hwi_scope *scope, hwi_source *source, const hw_map_desc *map, const hw_grid *grid);

/* Refuse a selection of a dataset that has cells with nothing behind them, which HDF5 would read as zeros. */
hw_status hwi_storage_check(hid_t dataset, hid_t selection);

/* "4, 3", for messages. */
hwi_text hwi_format_indices(const hsize_t *indices, int length);

#endif
