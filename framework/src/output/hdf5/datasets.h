/* Opening a user's file, and reading numbers of any type from it. All local. */
#ifndef HWI_OUTPUT_DATASETS_H
#define HWI_OUTPUT_DATASETS_H

#include "output/hdf5/attributes.h"

/* Open a file for reading, or say why it cannot be. `remedy` is a sentence for one that is not HDF5. */
hw_status hwi_h5_open_input(hwi_h5_context *h5, const char *path, hid_t properties, const char *remedy, hid_t *file);

/* Whether hwi_h5_read takes a type. */
bool hwi_h5_is_numeric(hid_t type);

/* Such as "uint8", for a numeric type. */
hwi_text hwi_h5_type_name(hid_t type);

/* Read a box of a dataset as the type `as`. A failure is left in the context. */
void hwi_h5_read(hwi_h5_context *h5, hid_t dataset, const hsize_t *start, const hsize_t *count, hid_t as, void *values);

/* One value of a dataset with one axis; NaN after a failure. */
double hwi_h5_read_value(hwi_h5_context *h5, hid_t dataset, hw_index index);

/* After a failed read: a clause to follow the dataset's name, if a missing filter explains it. Otherwise empty. */
hwi_text hwi_h5_missing_filter(hwi_h5_context *h5, hid_t dataset);

#endif
