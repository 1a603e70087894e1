/* Reading and writing: the one path of all forms. It finds the place in the view, converts the data to the file's
 * representation, transfers it alone or collectively, and converts what was read. */
#ifndef HWM_IO_ACCESS_H
#define HWM_IO_ACCESS_H

#include "io/file.h"

typedef enum hwm_positioning { HWM_EXPLICIT_OFFSET, HWM_INDIVIDUAL_POINTER, HWM_SHARED_POINTER } hwm_positioning;

typedef struct hwm_file_access {
    hwm_file *file;
    bool writes, collective;
    hwm_positioning positioning;
    int64_t offset; /* an explicit one */
    hwm_span data;
} hwm_file_access;

/* Both take the `error` that this rank found in its arguments, so that it can tell the others of a collective call.
 * They return an MPI error code. A file pointer moves by what was asked for, even at the file's end. */

/** `*bytes` is how much of the data's stream was moved. */
int hwm_file_access_run(const hwm_file_access *access, int error, int64_t *bytes);

/** Waits for other ranks only to place a collective access at the shared pointer. An independent access is over when
 *  this returns. `*request` is NULL if it fails. */
int hwm_file_access_start(const hwm_file_access *access, int error, hwm_request **request);

#endif
