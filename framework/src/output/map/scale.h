/* What one dimension scale, or another variable of coordinates, says about its dimension. All local. */
#ifndef HWI_OUTPUT_SCALE_H
#define HWI_OUTPUT_SCALE_H

#include "output/map/dimension.h"

/* By its name, its attributes and the dimension's label, which may be empty. The result has no coordinates yet. */
hwi_dimension hwi_scale_describe(hid_t variable, hwi_text label);

/* For a dimension without a scale. */
hwi_dimension hwi_label_describe(hwi_text label);

/* Make the scale the dimension's coordinates, if it holds numbers for that many cells. */
void hwi_scale_take_coordinates(hwi_h5_context *h5, hwi_dimension *self, hid_t scale, hw_index cells);

#endif
