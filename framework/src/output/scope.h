/* Straight-line HDF5 code. HDF5 refuses invalid handles, so after a failure the calls that follow are harmless:
 * a scope notes the first failure instead of letting HDF5 print it, and closes the handles that it was given. */
#ifndef HWI_OUTPUT_SCOPE_H
#define HWI_OUTPUT_SCOPE_H

#include "core/core.h"

#include <hdf5.h>

typedef struct {
    hid_t handles[32];
    int count;
    bool failed;
    char reason[256];
    H5E_auto2_t host_printer;
    void *host_context;
} hwi_scope;

/* HDF5 crashes, or takes a file to be damaged, when it cannot allocate. So ask before opening or creating one. */
static inline hw_status hwi_scope_check_memory(void)
{
    return hw_memory_check_process(HW_MEMORY_RESERVE / 4., "HDF5");
}

void hwi_scope_enter(hwi_scope *scope);

/* Closes the handles and gives error printing back to the host program. `failed` and `reason` stay valid. */
void hwi_scope_leave(hwi_scope *scope);

hid_t hwi_scope_keep(hwi_scope *scope, hid_t handle);

/* Close the handles kept since `count` had the value `mark`. */
void hwi_scope_release(hwi_scope *scope, int mark);

/* File access properties without HDF5's own locks, which many cluster file systems lack. */
hid_t hwi_scope_file_access(hwi_scope *scope);
hid_t hwi_scope_open_file(hwi_scope *scope, const char *path);

/* Whether a link, and the groups on the way to it, exist. Never counts as a failure. */
bool hwi_link_exists(hid_t place, const char *name);

/* `is_unsigned` turns a signed integer type into the unsigned one of its width. */
hid_t hwi_native_type(hw_type type, bool is_unsigned);

#endif
