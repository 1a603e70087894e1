/* The other files that a dataset's values come from. All local. */
#ifndef HWI_OUTPUT_VIRTUAL_H
#define HWI_OUTPUT_VIRTUAL_H

#include "output/hdf5/context.h"

#include <limits.h>

/* Virtual datasets may be made of one another, even in a circle. */
enum { HWI_MOST_NESTING = 8 };

/* One mapping of a virtual dataset. */
typedef struct {
    char file[PATH_MAX], dataset[PATH_MAX]; /* As it names them. */
    char path[PATH_MAX];                    /* Where HDF5 will find the file; empty if nowhere. */
} hwi_virtual_source;

/* False for a pattern with %b, whose sources end at the first that is missing. */
bool hwi_virtual_source_find(hid_t dataset, hid_t creation, size_t which, hwi_virtual_source *source);

#endif
