/* What a dataset's stored numbers stand for, by the conventions of netCDF and CF. All local. */
#ifndef HWI_OUTPUT_PACKING_H
#define HWI_OUTPUT_PACKING_H

#include "output/hdf5/attributes.h"

enum { HWI_MOST_MARKS = 2 * HWI_MOST_NUMBERS + 1 };

/* All zeros leave the numbers as they are. The steps apply in the order of the members. */
typedef struct {
    bool applies;
    double lowest, modulus; /* Integers of the wrong signedness are wrapped into [lowest, lowest + modulus). */
    double valid[2], marks[HWI_MOST_MARKS]; /* Outside the range, or equal to a mark, a value is missing. */
    int mark_count;
    double scale, offset;
} hwi_packing;

/* The message of a failure is a clause that follows the dataset's name. */
hw_status hwi_packing_read(hwi_h5_context *h5, hid_t dataset, hwi_packing *packing);

/* Whether an attribute of this name changes what the stored numbers stand for. */
bool hwi_packing_uses(const char *name);

/* Missing values become NaN. */
void hwi_packing_apply(const hwi_packing *packing, double *values, hw_index count);

#endif
