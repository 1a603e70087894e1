/* One rank's read or write, once it is known where it goes and its data has the file's representation. */
#ifndef HWM_IO_TRANSFER_H
#define HWM_IO_TRANSFER_H

#include "io/failure.h"
#include "io/file.h"

typedef struct hwm_file_transfer {
    hwm_file *file;
    bool writes;
    bool in_task;    /* so it must not give up the library's lock */
    bool contended;  /* other ranks of this node write to the file at the same time */
    hwm_span memory; /* its stream is that of the region */
    hwm_file_region region;
    int64_t done; /* bytes */
    hwm_saved_error error;
} hwm_file_transfer;

/** Carry it out without other ranks. A write changes no byte outside the region. */
void hwm_transfer_independently(hwm_file_transfer *transfer);

/** Run `work`, which makes system calls on a range of the file and returns an MPI error code, unless the transfer has
 *  failed. It runs under a lock on the range where the file needs that, and otherwise while other threads use MPI. */
void hwm_transfer_on_range(hwm_file_transfer *transfer, hwm_file_range range, int (*work)(void *context),
                           void *context);

#endif
