/* Locks and flushes: what they complete, and what they order. */
#include "check/order.h"
#include "check/window_state.h"
#include "rma/epoch.h"
#include "rma/origin_side.h"

/* The half-open range of targets that a rank or HWM_ALL_TARGETS stands for. */
typedef struct targets {
    int first, end;
} targets;

static targets targets_of(const hwm_win *window, int rank)
{
    return rank == HWM_ALL_TARGETS ? (targets){0, window->comm->size} : (targets){rank, rank + 1};
}

/* Any lock comes after the earlier exclusive ones, and an exclusive one after all. */
int hwm_checked_lock(hwm_win *window, int rank, hwm_access access)
{
    hwm_check_other_epoch(window);
    int error = hwm_win_lock(window, rank, access);
    for (targets each = targets_of(window, rank); !error && each.first < each.end; each.first++) {
        hwm_order_acquire(hwm_window_key(HWM_KEY_EXCLUSIVE_LOCK, window, each.first));
        if (access == HWM_ACCESS_EXCLUSIVE) hwm_order_acquire(hwm_window_key(HWM_KEY_SHARED_LOCK, window, each.first));
    }
    return error;
}

static void complete(hwm_win *window, int rank, bool remotely, bool unlocking)
{
    hwm_access access = window->targets[rank].access;
    if (access < HWM_ACCESS_UNCHECKED) return;
    hwm_team_event(HWM_LOCK_TAKEN); /* another thread may have completed this one's operations */
    hwm_complete_pending(&window->check->targets[rank]);
    if (remotely) hwm_open_accesses_complete(&window->check->targets[rank].passive);
    hwm_key_kind lock = access == HWM_ACCESS_EXCLUSIVE ? HWM_KEY_EXCLUSIVE_LOCK : HWM_KEY_SHARED_LOCK;
    if (unlocking) hwm_order_release(hwm_window_key(lock, window, rank));
}

int hwm_checked_unlock(hwm_win *window, int rank)
{
    for (targets each = targets_of(window, rank); each.first < each.end; each.first++)
        complete(window, each.first, true, true);
    return hwm_win_unlock(window, rank);
}

int hwm_checked_flush(hwm_win *window, int rank, bool remotely)
{
    for (targets each = targets_of(window, rank); each.first < each.end; each.first++)
        complete(window, each.first, remotely, false);
    return hwm_win_flush(window, rank, remotely);
}

/* Programs call it round a flag that they pass by loads and stores, which hooks may not see. */
void hwm_checked_sync(hwm_win *window)
{
    hwm_order_key shared = window->flavor == MPI_WIN_FLAVOR_SHARED ? hwm_window_key(HWM_KEY_WINDOW_SYNC, window, 0) : 0;
    hwm_order_release(shared);
    hwm_win_sync(window);
    hwm_order_acquire(shared);
    if (hwm_cross_rank_checks) hwm_order_acquire(hwm_flag_key(hwm_world.rank));
}
