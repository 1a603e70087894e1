/* What the code that writes a file's metadata shares with the code that reads it back. */
#ifndef HWI_OUTPUT_LAYOUT_H
#define HWI_OUTPUT_LAYOUT_H

#include "output/format.h"
#include "output/hdf5/datasets.h"
#include "output/output.h"

static inline hid_t hwi_item_type(const hwi_item *item)
{
    return hwi_native_type(item->type, item->is_unsigned);
}

/* The shape of an item in a store, slowest axis first. Returns its length. */
int hwi_item_shape(const hw_output *output, const hwi_store *store, const hwi_item *item, hsize_t shape[4]);

/* A `count` of 0 makes a scalar. */
void hwi_attribute_write(hwi_h5_context *h5, hid_t place, const char *name, hid_t type, hsize_t count,
                         const void *data);

/* Text of fixed length lives in the object's header, under HDF5's checksum; h5py gives it as bytes. */
void hwi_attribute_write_fixed(hwi_h5_context *h5, hid_t place, const char *name, const char *text);

/* A text attribute of /restart, for free(); NULL after a failure. */
char *hwi_restart_text(hwi_h5_context *h5, hid_t file, const char *name);

/* Where a dataset's bytes start; 0 unless it is there with this type and shape, and contiguous. */
hw_index hwi_dataset_locate(hwi_h5_context *h5, hid_t file, const char *name, hid_t type, int length,
                            const hsize_t *shape);

/* The length of a dataset along its last axis; 0 if it is missing. */
hsize_t hwi_dataset_last_length(hwi_h5_context *h5, hid_t file, const char *name);

hid_t hwi_record_type(hwi_h5_context *h5, const hw_output *output);

/* Fill in the offset of a file's records, which stays 0 if it has none, and find this run's values in them. */
hw_status hwi_records_locate(hwi_h5_context *h5, hid_t file, const hw_output *output, hwi_store *store);

/* Find the log of a file that is being resumed, and read its rows. Of a checkpoint, only the record is found. */
hw_status hwi_resumed_log_read(hwi_h5_context *h5, hid_t file, hw_output *output, hwi_store *store);

/* Whether a file that can be resumed has a derived field of this name. */
bool hwi_derived_is_in(hid_t file, const char *field);

/* Once a file's items are located: settle which of this run's derived fields it has, and whether it has others. */
hw_status hwi_derived_match(hid_t file, hw_output *output, hwi_store *store);

/* The group /VTKHDF, for a store with fields. */
void hwi_vtk_write(hwi_h5_context *h5, hid_t file, const hw_output *output, const hwi_store *store);

#endif
