/* What the one-sided entry points tell the checker, under the rules of check/check.h. */
#ifndef HWM_CHECK_WINDOWS_H
#define HWM_CHECK_WINDOWS_H

#include "check/check.h"
#include "observe/site.h"
#include "rma/access.h"
#include "rma/ranges.h"

/** After the window is made, and before it is freed. */
void hwm_check_window(hwm_win *window);
void hwm_check_window_free(hwm_win *window);

void hwm_check_detach(hwm_win *window, hwm_range range);

/** These take the place of hwm_win_access, hwm_win_fence and so on, and call them. */
int hwm_checked_access(hwm_win *window, int rank, MPI_Aint displacement, hwm_operation *operation,
                       hwm_request *request);
int hwm_checked_fence(hwm_win *window, int assertions);
int hwm_checked_post(hwm_win *window, const hwm_group *origins, int assertions);
int hwm_checked_complete(hwm_win *window);
int hwm_checked_wait(hwm_win *window, int *ended);

/** Before a lock or MPI_Win_start. */
void hwm_check_other_epoch(hwm_win *window);

/** Before a flush or an unlock of one target or HWM_ALL_TARGETS. */
void hwm_check_flush(hwm_win *window, int rank, bool remotely);

/* For check.c: any call may order one origin's accesses before another's. */
void hwm_windows_enter(const hwm_site *site);
void hwm_windows_leave(const hwm_site *site);

/** Collective. The second checks the windows that were never freed. */
void hwm_windows_start(void);
void hwm_windows_stop(void);

#endif
