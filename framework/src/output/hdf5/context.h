/* Handles and errors for a run of HDF5 calls. HDF5 refuses invalid handles, so after a failure the calls that follow
 * are harmless: a context notes the first failure instead of letting HDF5 print it, and closes the handles that it was
 * given. */
#ifndef HWI_OUTPUT_CONTEXT_H
#define HWI_OUTPUT_CONTEXT_H

#include "core/core.h"

#include <hdf5.h>

typedef struct {
    hid_t handles[32];
    int count;
    bool failed;
    char reason[256];
    H5E_auto2_t host_printer;
    void *host_context;
} hwi_h5_context;

/** Ask before opening or creating a file. HDF5 crashes, or takes a file to be damaged, when it cannot allocate, and a
 *  parallel one of another MPI ends the program. */
hw_status hwi_h5_check_usable(void);

void hwi_h5_enter(hwi_h5_context *h5);

/* Closes the handles and gives error printing back to the host program. `failed` and `reason` stay valid. */
void hwi_h5_leave(hwi_h5_context *h5);

/* Returns the handle, which the context will close. With 32 kept already, it closes it now and fails. */
hid_t hwi_h5_keep(hwi_h5_context *h5, hid_t handle);

/* Note a failure that is not HDF5's, unless one came before it. */
void hwi_h5_fail(hwi_h5_context *h5, const char *reason);

/* Close the handles kept since `count` had the value `mark`. */
void hwi_h5_release(hwi_h5_context *h5, int mark);

/* File access properties without HDF5's own locks, which many cluster file systems lack. */
hid_t hwi_h5_file_access(hwi_h5_context *h5);
hid_t hwi_h5_open_file(hwi_h5_context *h5, const char *path);

/* Whether a link, and the groups on the way to it, exist. Never counts as a failure. */
bool hwi_link_exists(hid_t place, const char *name);

/* `is_unsigned` turns a signed integer type into the unsigned one of its width. */
hid_t hwi_native_type(hw_type type, bool is_unsigned);

#endif
