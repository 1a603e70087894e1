/* Locks and flushes. */
#include "p2p/progress.h"
#include "rma/epoch.h"
#include "rma/origin_side.h"

/* Programs poll a window in a loop of these calls and nothing else. Every so often one of them therefore moves
 * messages, and gives the core to the rank that is being waited for. */
enum { CALLS_PER_POLL = 16 };

static void poll_periodically(hwm_win *window)
{
    if (window->needs_progress_thread || ++window->passive_calls % CALLS_PER_POLL == 0) hwm_poll();
}

static void lock_target(hwm_win *window, int rank, hwm_access access)
{
    hwm_window_locks *locks = hwm_win_locks(window, rank);
    bool exclusive = access == HWM_ACCESS_EXCLUSIVE;
    if (access != HWM_ACCESS_UNCHECKED && locks) {
        uint64_t ticket = hwm_ticket_take(locks, exclusive);
        HWM_WAIT_FOR(hwm_ticket_is_granted(locks, ticket, exclusive),
                     hwm_depend_on_rank(HWM_WAITS_FOR_LOCK, window->comm, rank, 0));
    } else if (access != HWM_ACCESS_UNCHECKED) {
        hwm_origin_side_lock_request(window, rank, HWM_RMA_PACKET_LOCK, exclusive);
    }
    window->targets[rank].access = access;
    window->locked++;
}

int hwm_win_lock(hwm_win *window, int rank, hwm_access access)
{
    bool all = rank == HWM_ALL_TARGETS;
    if (window->access.open || window->locked_all || (all && window->locked)) return hwm_win_require_no_access(window);
    if (!all && window->targets[rank].access != HWM_ACCESS_NONE)
        return hwm_fail(MPI_ERR_RMA_SYNC, "rank = %d is locked already", rank);
    window->fenced = false;
    window->locked_all = all;
    /* Always in the order of ranks, so that two callers cannot each hold what the other is queueing for. */
    for (int each = all ? 0 : rank, end = all ? window->comm->size : rank + 1; each < end; each++)
        lock_target(window, each, access);
    return MPI_SUCCESS;
}

static void wake_all(const hwm_win *window)
{
    const hwm_group *group = window->comm->group;
    if (window->locks_key)
        for (int rank = 0; rank < group->size; rank++) hwm_wake(group->world_ranks[rank]);
    else
        hwm_wake(group->world_ranks[group->rank]);
}

/* Returns whether a rank on this node may be waiting for the lock. */
static bool unlock_target(hwm_win *window, int rank)
{
    hwm_target *target = &window->targets[rank];
    hwm_window_locks *locks = hwm_win_locks(window, rank);
    bool holds_ticket = target->access != HWM_ACCESS_UNCHECKED, exclusive = target->access == HWM_ACCESS_EXCLUSIVE;
    bool by_packet = holds_ticket && !locks; /* and the reply confirms the operations as well */
    if (window->origin_side) hwm_origin_side_flush(window, rank, !by_packet);
    if (by_packet) hwm_origin_side_lock_request(window, rank, HWM_RMA_PACKET_UNLOCK, exclusive);
    if (!holds_ticket) atomic_thread_fence(memory_order_seq_cst);
    target->access = HWM_ACCESS_NONE;
    window->locked--;
    return holds_ticket && locks && hwm_ticket_release(locks, exclusive);
}

static int require_locked(const hwm_win *window, int rank)
{
    if (rank == HWM_ALL_TARGETS)
        return window->locked ? MPI_SUCCESS : hwm_fail(MPI_ERR_RMA_SYNC, "no rank of the window is locked");
    if (window->targets[rank].access >= HWM_ACCESS_UNCHECKED) return MPI_SUCCESS;
    return hwm_fail(MPI_ERR_RMA_SYNC, "rank = %d is not locked", rank);
}

int hwm_win_unlock(hwm_win *window, int rank)
{
    bool all = rank == HWM_ALL_TARGETS, awaited = false;
    int error = require_locked(window, rank);
    if (error) return error;
    if (all != window->locked_all) return hwm_win_require_no_access(window);
    for (int each = all ? 0 : rank, end = all ? window->comm->size : rank + 1; each < end; each++)
        awaited |= unlock_target(window, each);
    window->locked_all = false;
    if (awaited) wake_all(window);
    poll_periodically(window);
    return MPI_SUCCESS;
}

int hwm_win_flush(hwm_win *window, int rank, bool remotely)
{
    int error = require_locked(window, rank);
    if (error) return error;
    if (window->origin_side) hwm_origin_side_flush(window, rank, remotely);
    /* Even a local flush completes the gets, whose loads must then come before those of later ones. */
    if (remotely)
        atomic_thread_fence(memory_order_seq_cst);
    else
        atomic_thread_fence(memory_order_acquire);
    poll_periodically(window);
    return MPI_SUCCESS;
}

void hwm_win_sync(hwm_win *window)
{
    poll_periodically(window);
    atomic_thread_fence(memory_order_seq_cst);
}
