/* Which items of a multidimensional array a subarray or a distributed array selects. */
#ifndef HWM_OBJECT_ARRAY_SECTION_H
#define HWM_OBJECT_ARRAY_SECTION_H

#include "object/type_contents.h"

/** Along an axis of `size` items: from `first` on, `blocks` blocks of `block` items, one every `period`, and then a
 *  last block of only `rest`. */
typedef struct hwm_axis_selection {
    int64_t size, first, blocks, block, period, rest;
} hwm_axis_selection;

/** Check the arguments of MPI_Type_create_subarray or _darray, and describe the axes from the fastest to the slowest.
 *  Returns an MPI error code. Free `axes` whatever it is. */
int hwm_array_section(const hwm_type_contents *contents, hwm_axis_selection **axes, int *axis_count);

#endif
