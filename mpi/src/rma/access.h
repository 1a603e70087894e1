/* Issuing one-sided operations. */
#ifndef HWM_RMA_ACCESS_H
#define HWM_RMA_ACCESS_H

#include "rma/operation.h"
#include "rma/window.h"

/** Check the operation against the epoch and the window's bounds, and send it on its route. Its target's base is
 *  worked out here from `displacement`. `rank` is not MPI_PROC_NULL. Returns an MPI error code.
 *
 *  `request` may be NULL. It is completed, sooner or later, unless the result is an error. */
int hwm_win_access(hwm_win *window, int rank, MPI_Aint displacement, hwm_operation *operation, hwm_request *request);

/** The two halves of hwm_win_access. The first checks the access and waits for the target's post. The second issues a
 *  non-empty operation at `offset` bytes into the target. */
int hwm_win_check_access(hwm_win *window, int rank, MPI_Aint displacement, const hwm_operation *operation);
int hwm_win_issue(hwm_win *window, int rank, MPI_Aint offset, hwm_operation *operation, hwm_request *request);

/** Where `bytes` adjacent bytes of a target lie in this process, if they may simply be loaded and
 *  stored now. NULL leaves everything else, errors included, to hwm_win_access. */
HWM_INLINE char *hwm_win_direct_address(const hwm_win *window, int rank, MPI_Aint displacement, int64_t bytes)
{
    if ((unsigned)rank >= (unsigned)window->comm->size) return NULL;
    const hwm_target *target = &window->targets[rank];
    MPI_Aint offset;
    bool plain = (window->fenced || target->access >= HWM_ACCESS_POSTED) && target->mapped && bytes > 0 &&
                 !__builtin_mul_overflow(displacement, target->part.disp_unit, &offset) && offset >= 0 &&
                 offset <= target->part.size - bytes;
    return plain ? target->mapped + offset : NULL;
}

#endif
