/* Writing many short runs with a few system calls, by changing an image of their range in memory. The holes between
 * them may be another process's to write at any time. So an image is a mapping of the file, where all writers share
 * one page cache; or a copy that is written back, where all writers take locks; and elsewhere there is none. */
#ifndef HWM_IO_IMAGE_H
#define HWM_IO_IMAGE_H

#include "io/file.h"

typedef struct hwm_file_image {
    char *bytes;
    hwm_file_range range;
    bool mapped;
} hwm_file_image;

/** The greatest mean distance from one run to the next at which an image pays. 0 if the file can have none. */
int64_t hwm_image_longest_period(const hwm_file *file);

/** For `runs` runs from the start to the end of `range`, within hwm_transfer_on_range. False if there is no image for
 *  any reason: then write the runs one by one, which also finds out about errors. */
bool hwm_image_open(hwm_file_image *image, const hwm_file *file, hwm_file_range range, int64_t runs);

/** Returns an MPI error code. */
int hwm_image_close(hwm_file_image *image, const hwm_file *file);

#endif
