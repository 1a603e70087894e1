/* The errors of file calls: their classes and texts, and how one is kept for a later call or for other ranks. */
#ifndef HWM_IO_FAILURE_H
#define HWM_IO_FAILURE_H

#include "util/base.h"

/** Fail with the class that the standard gives the errno value `cause`, and say: cannot `verb` "`name`": the cause. */
HWM_COLD int hwm_fail_on_file(const char *verb, const char *name, int cause);

typedef struct hwm_saved_error {
    int code;
    char text[380];
} hwm_saved_error;

/** Keep `code` with the text that this thread has just given it, unless an error is kept already. */
void hwm_error_save(hwm_saved_error *saved, int code);

/** Fail with the kept error. Returns its code, which may be MPI_SUCCESS. */
int hwm_error_restore(const hwm_saved_error *saved);

#endif
