/* The memory of windows that this process can load and store: its own parts, and all parts of shared windows. Nothing
 * is exposed in a job on several nodes. */
#ifndef HWM_CHECK_EXPOSURE_H
#define HWM_CHECK_EXPOSURE_H

#include "check/races.h"
#include "rma/ranges.h"
#include "rma/window.h"

/** After the window is made, and once no rank can access it any more. */
void hwm_expose_window(const hwm_win *window);
void hwm_withdraw_window(const hwm_win *window);

/** For a dynamic window. */
void hwm_expose_attached(const hwm_win *window, hwm_range range);
void hwm_withdraw_attached(const hwm_win *window, hwm_range range);

/** The first address of a run that its owner has not attached to a dynamic window, or the run's end. */
uintptr_t hwm_first_unattached(const hwm_win *window, int owner, hwm_run run);

/** Take the first exposed bytes, and all before them, off a run of this process's addresses. False if there are none.
 *  Needs the checker's lock. */
bool hwm_take_exposed(hwm_run *run, hwm_window_bytes *bytes);

#endif
