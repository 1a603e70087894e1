#include "rma/access.h"

#include "rma/epoch.h"
#include "rma/origin_side.h"
#include "util/check_mode.h"

/* From this length on, one copy by the kernel beats two copies through a message. */
enum { MIN_CMA_BYTES = 16384 };

static int check_bounds(const hwm_target *target, int rank, MPI_Aint displacement, const hwm_span *span)
{
    hwm_true_bounds bounds = hwm_datatype_true_bounds(span->type, span->count);
    MPI_Aint offset, low, high;
    if (__builtin_mul_overflow(displacement, target->part.disp_unit, &offset) || offset < 0)
        return hwm_fail(MPI_ERR_DISP, "target_disp = %zd is %s", displacement,
                        displacement < 0 ? "negative" : "too large");
    if (!__builtin_add_overflow(offset, bounds.low, &low) && !__builtin_add_overflow(offset, bounds.high, &high) &&
        low >= 0 && high <= target->part.size)
        return MPI_SUCCESS;
    return hwm_fail(MPI_ERR_RMA_RANGE,
                    "target_disp = %zd (in units of %zd bytes) and the %lld bytes that the data spans reach outside "
                    "rank %d's window of %zd bytes",
                    displacement, target->part.disp_unit, (long long)(bounds.high - bounds.low), rank,
                    target->part.size);
}

/* In an active epoch the target is about to process packets, which cost less than system calls unless the data is long
 * and in one piece. An epoch's accumulates all take the same route, which keeps them in order. The checker finishes
 * each operation at once, which should not have to wait for the target. */
static bool prefers_cma(const hwm_target *target, const hwm_operation *operation)
{
    if (target->access >= HWM_ACCESS_UNCHECKED || hwm_checking) return true;
    return (operation->kind == HWM_PUT || operation->kind == HWM_GET) && hwm_span_is_contiguous(operation->target) &&
           hwm_span_bytes(operation->target) >= MIN_CMA_BYTES;
}

int hwm_win_issue(hwm_win *window, int rank, MPI_Aint offset, hwm_operation *operation, hwm_request *request)
{
    const hwm_target *target = &window->targets[rank];
    char *mapped = target->mapped ? target->mapped : hwm_win_map(window, rank);
    bool own = rank == window->comm->rank;
    operation->target.base = hwm_displace(mapped ? mapped : target->part.address, offset);
    if (own && !hwm_win_has_attached(window, &operation->target))
        return hwm_fail(MPI_ERR_RMA_RANGE, "the %lld bytes at target_disp = %#zx are not all attached",
                        (long long)hwm_span_bytes(operation->target), offset);
    if (!mapped && !own && !(window->uses_cma && prefers_cma(target, operation))) {
        hwm_origin_side_send(window, rank, operation, request);
        return MPI_SUCCESS;
    }
    int error = hwm_operation_apply(operation, mapped || own ? 0 : target->part.pid, hwm_win_locks(window, rank));
    if (!request || error) return error;
    atomic_thread_fence(memory_order_acquire); /* as in a local flush */
    hwm_request_complete(request, MPI_SUCCESS);
    return MPI_SUCCESS;
}

int hwm_win_check_access(hwm_win *window, int rank, MPI_Aint displacement, const hwm_operation *operation)
{
    const hwm_target *target = &window->targets[rank];
    if (target->access == HWM_ACCESS_NONE && !window->fenced)
        return hwm_fail(MPI_ERR_RMA_SYNC,
                        "no epoch is open on target_rank = %d; call MPI_Win_fence, MPI_Win_start or MPI_Win_lock first",
                        rank);
    if (hwm_operation_is_empty(operation)) return MPI_SUCCESS;
    if (window->flavor != MPI_WIN_FLAVOR_DYNAMIC) {
        int error = check_bounds(target, rank, displacement, &operation->target);
        if (error) return error;
    }
    if (target->access == HWM_ACCESS_UNPOSTED) hwm_win_await_post(window, rank);
    return MPI_SUCCESS;
}

int hwm_win_access(hwm_win *window, int rank, MPI_Aint displacement, hwm_operation *operation, hwm_request *request)
{
    int error = hwm_win_check_access(window, rank, displacement, operation);
    if (error) return error;
    if (!hwm_operation_is_empty(operation))
        return hwm_win_issue(window, rank, displacement * window->targets[rank].part.disp_unit, operation, request);
    if (request) hwm_request_complete(request, MPI_SUCCESS);
    return MPI_SUCCESS;
}
