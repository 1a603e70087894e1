/* Decoders for the calls on a window. */
#ifndef HWM_API_WINDOW_CALL_H
#define HWM_API_WINDOW_CALL_H

#include "api/call.h"
#include "check/windows.h"
#include "rma/window.h"

/** The window, whose handler then gets the call's errors; or NULL. */
HWM_INLINE hwm_win *hwm_arg_window(hwm_call *call, MPI_Win win)
{
    hwm_win *window = hwm_arg_object(call, "win", win, HWM_KIND_WIN);
    if (HWM_LIKELY(window)) hwm_call_set_errhandler(call, &window->object, window->errhandler);
    return window;
}

/** Require a rank of the window or MPI_PROC_NULL. Returns whether the call is valid and has a rank to work on. */
HWM_INLINE bool hwm_arg_target(hwm_call *call, const hwm_win *window, const char *name, int rank)
{
    if (call->error || rank == MPI_PROC_NULL) return false;
    HWM_REQUIRE(call, (unsigned)rank < (unsigned)window->comm->size, MPI_ERR_RANK,
                "%s = %d is not a rank of the window (0 to %d)", name, rank, window->comm->size - 1);
    return !call->error;
}

#endif
