/* Lines of cells of any hw_type, `stride` cells apart, to and from packed doubles and 64-bit integers. */
#ifndef HWI_CONVERT_H
#define HWI_CONVERT_H

#include "core/core.h"

typedef struct {
    const char *name;
    bool integer;
    double least, greatest; /* for an integer type, the extreme doubles that it holds */
} hwi_type_info;

/* `type` must be valid. */
const hwi_type_info *hwi_type_describe(hw_type type);

/* The nearest value that an integer type holds, with ties to even. NaN gives 0. */
int64_t hwi_nearest_integer(const hwi_type_info *type, double value);

void hwi_load_doubles(hw_type type, const void *cells, hw_index stride, hw_index count, double *values);

/* Integer types take hwi_nearest_integer. */
void hwi_store_doubles(hw_type type, void *cells, hw_index stride, hw_index count, const double *values);

/* For integer types only. Storing wraps around. */
void hwi_load_integers(hw_type type, const void *cells, hw_index stride, hw_index count, int64_t *values);
void hwi_store_integers(hw_type type, void *cells, hw_index stride, hw_index count, const int64_t *values);

#endif
