/* Open files, and all that is done to one apart from reading and writing, which io/access.h does.
 *
 * The int results are MPI error codes. A collective function takes the `error` that this rank found in its arguments,
 * and then reads no others. It fails on all ranks or on none. */
#ifndef HWM_IO_FILE_H
#define HWM_IO_FILE_H

#include "io/hints.h"
#include "io/shared_pointer.h"
#include "io/view.h"

typedef struct hwm_file {
    hwm_object object;
    /* A private duplicate. It holds the file's error handler and borrows its handle, so that the errors of requests go
     * where the file's do. */
    hwm_comm *comm;
    hwm_descriptor descriptor;
    int amode;
    bool atomic;
    hwm_view view;
    int64_t position; /* the individual pointer, in etypes */
    hwm_shared_pointer shared;
    hwm_file_settings settings;
    int *aggregators;
    hwm_link collectives; /* non-blocking ones. They run one at a time, so all ranks communicate in one order */
    hwm_request *split;   /* of a split collective that has begun */
    int split_form;
} hwm_file;

/** Collective. */
int hwm_file_open(hwm_comm *comm, int error, const char *name, int amode, const hwm_info *hints,
                  struct hwm_errhandler *errhandler, hwm_file **file);

/** Collective. Ends the handle even if it fails. The file must still be released. */
int hwm_file_close(hwm_file *file);

/** Every access holds a reference. */
static inline void hwm_file_retain(hwm_file *file)
{
    file->object.references++;
}

void hwm_file_release(hwm_file *file);

/** Wait for the non-blocking collectives, as every blocking one does first. */
void hwm_file_drain(hwm_file *file);

/* Collective. */
int hwm_file_set_hints(hwm_file *file, int error, const hwm_info *hints);
int hwm_file_resize(hwm_file *file, int error, int64_t bytes);
int hwm_file_preallocate(hwm_file *file, int error, int64_t bytes);
int hwm_file_sync(hwm_file *file);
int hwm_file_set_atomicity(hwm_file *file, bool atomic);
int hwm_file_seek_shared(hwm_file *file, int error, int64_t offset, int whence);

/** Collective. Takes over `view`, whose displacement may be MPI_DISPLACEMENT_CURRENT. */
int hwm_file_set_view(hwm_file *file, int error, hwm_view *view, const hwm_info *hints);

int hwm_file_seek(hwm_file *file, int64_t offset, int whence);

/** Fails unless the file was opened for that. */
int hwm_file_require_access(const hwm_file *file, bool writes);

#endif
