/* What the one-sided entry points tell the checker, under the rules of check/check.h. */
#ifndef HWM_CHECK_WINDOWS_H
#define HWM_CHECK_WINDOWS_H

#include "check/check.h"
#include "check/exposure.h"
#include "observe/site.h"
#include "rma/access.h"

/** After the window is made, and before it is freed. Collective. */
void hwm_check_window(hwm_win *window);
void hwm_check_window_free(hwm_win *window);

/** These take the place of hwm_win_access, hwm_win_fence and so on, and call them. */
int hwm_checked_access(hwm_win *window, int rank, MPI_Aint displacement, hwm_operation *operation,
                       hwm_request *request);
int hwm_checked_fence(hwm_win *window, int assertions);
int hwm_checked_post(hwm_win *window, const hwm_group *origins, int assertions);
int hwm_checked_complete(hwm_win *window);
int hwm_checked_wait(hwm_win *window, int *ended);
int hwm_checked_lock(hwm_win *window, int rank, hwm_access access);
int hwm_checked_unlock(hwm_win *window, int rank);
int hwm_checked_flush(hwm_win *window, int rank, bool remotely);
void hwm_checked_sync(hwm_win *window);

/** Before a lock or MPI_Win_start. */
void hwm_check_other_epoch(hwm_win *window);

#endif
