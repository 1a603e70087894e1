/* Whether a map's shape and values fit a field. All local. A failure's message is a clause to follow the map's name. */
#ifndef HWI_OUTPUT_FIT_H
#define HWI_OUTPUT_FIT_H

#include "output/hdf5/attributes.h"

/* "4, 3", for messages. */
hwi_text hwi_format_indices(const hsize_t *indices, int length);

/* A sentence that gives the `cells` of a grid with these lengths along x, y and z. */
hwi_text hwi_advise_cells(const hw_index *lengths, int count);

/* The first of the numbers that the type cannot hold, or `count`. As doubles, the greatest 64-bit integers round up out
 * of their own range, so say if they `are_int64`. */
hw_index hwi_find_unrepresentable(hw_type type, const double *numbers, hw_index count, bool are_int64);

/* `place` is such as "index (4, 3)". */
hw_status hwi_refuse_value(hw_type type, double value, const char *place);

#endif
