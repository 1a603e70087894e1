/* The header of a NumPy .npy file, in versions 1 to 3: a prefix, and a Python dictionary that describes the array. */
#ifndef HWI_OUTPUT_NPY_HEADER_H
#define HWI_OUTPUT_NPY_HEADER_H

#include "output/raster/samples.h"

enum { HWI_NPY_HEADER_BYTES = 1 << 16, HWI_NPY_AXES = 64 };

typedef struct {
    hwi_sample_type type;
    bool fortran_order;
    int dimensions;
    hw_index shape[HWI_NPY_AXES];
    hw_index values; /* From 1 to 2^48. */
    hw_index offset; /* Of the first value. */
} hwi_npy_header;

/* Parse a file's first `size` bytes: all of them, or HWI_NPY_HEADER_BYTES. A message is a clause to follow its name. */
hw_status hwi_npy_header_parse(const unsigned char *bytes, size_t size, hwi_npy_header *header);

#endif
