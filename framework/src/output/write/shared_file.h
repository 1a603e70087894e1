/* A file that rank 0 has made, opened on all ranks for MPI-IO. All is collective, and but for a write fails on all
 * ranks or on none. */
#ifndef HWI_OUTPUT_SHARED_FILE_H
#define HWI_OUTPUT_SHARED_FILE_H

#include "output/disk.h"

typedef struct {
    MPI_File handle; /* MPI_FILE_NULL while closed. */
    MPI_Comm comm;
    bool on_one_node;
    const char *name; /* For messages. Not owned. */
} hwi_shared_file;

/* `file` is closed, and has its other members set. Fails unless `path` leads every rank to `own`, which rank 0 has
 * open. Rank 0 may go on using that between the calls here, for other bytes. */
hw_status hwi_shared_open(hwi_shared_file *file, const char *path, hwi_file *own);

/* Write `count` items of `memory` at `data` to the bytes that `place` selects from `offset` on. Agree on the result. */
hw_status hwi_shared_write(hwi_shared_file *file, hw_index offset, MPI_Datatype place, const void *data, int count,
                           MPI_Datatype memory);

/* Afterwards rank 0 can read what has been written, and its own flush completes the way to the disk. */
hw_status hwi_shared_sync(hwi_shared_file *file);

/* Sync, and close even after a failure. */
hw_status hwi_shared_close(hwi_shared_file *file);

/* Close a file whose data no longer matters, or has been synced. Does nothing to a closed one. */
void hwi_shared_release(hwi_shared_file *file);

#endif
