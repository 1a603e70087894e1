/* What lies behind the reader's public structs, each of which is the first member of one here. */
#ifndef HWI_OUTPUT_READER_H
#define HWI_OUTPUT_READER_H

#include "output/hdf5/context.h"

#include <halowave/reader.h>

typedef struct {
    hw_array array;
    const char *path;
    char type_name[16];
    hid_t handle;            /* The dataset, or for an HW_ARRAY_VALUE the type of its numbers. */
    hw_index offset, stride; /* Of a value's numbers in the file, in bytes. */
    int descriptor;          /* Of that file. HDF5 owns it. */
    char name[];
} hwi_file_array;

typedef struct {
    hwi_file_array **items;
    hw_index count;
} hwi_file_array_list;

typedef struct {
    hw_reader reader;
    hid_t file;
    hwi_file_array_list arrays, values;
} hwi_reader;

/* open.c */

/* Append an array of the given type and shape, which holds on to `handle`. NULL if memory runs out. */
hwi_file_array *hwi_file_array_add(hwi_reader *reader, hwi_file_array_list *list, const char *name, hid_t handle,
                                   hid_t type, int length, const hsize_t *shape);

/* roles.c */

/* Find the axes, the frames and the history among the arrays, and each array's coordinates. */
void hwi_reader_find_roles(hwi_h5_context *h5, hwi_reader *reader);

/* saved_values.c */

hw_status hwi_reader_find_values(hwi_h5_context *h5, hwi_reader *self);
hw_status hwi_saved_value_read(const hwi_file_array *value, hw_index first, hw_index count, hid_t as, void *values);

#endif
