/* What a file says about one dimension of a dataset: through its label, its dimension scale or CF's attributes. */
#ifndef HWI_OUTPUT_DIMENSION_H
#define HWI_OUTPUT_DIMENSION_H

#include "output/hdf5/attributes.h"
#include "output/map/axis_names.h"

typedef struct {
    hwi_text name; /* Empty if it has none. */
    hwi_axis_meaning meaning;
    bool downwards; /* Its coordinates, or without any its indices, grow towards the bottom. */
    bool any_sign;  /* A depth whose file does not say which sign is down. */
    bool falls;     /* Without coordinates of its own: whether 2D ones or a GeoTransform fall along it. */

    hid_t coordinates; /* A dataset of numbers that the context keeps, or 0. */
    hw_index count;    /* Of the coordinates: one a cell, or one more if they are the cells' edges. */
} hwi_dimension;

/* Local. `cells` is the dataset's length at `position`. */
hwi_dimension hwi_dimension_read(hwi_h5_context *h5, hid_t dataset, int position, hw_index cells);

#endif
