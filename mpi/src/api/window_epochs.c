/* One-sided communication: the synchronisation calls. */
#include "api/window_call.h"
#include "rma/epoch.h"
#include "rma/origin_side.h"

static void arg_assertions(hwm_call *call, int assertions, int allowed)
{
    HWM_REQUIRE(call, !(assertions & ~allowed), MPI_ERR_ASSERT,
                "assert = %d has bits that are not MPI_MODE_ values for this call", assertions);
}

int PMPI_Win_fence(int assert, MPI_Win win)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    arg_assertions(&call, assert, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED);
    return hwm_leave(&call,
                     call.error ? call.error : (window->check ? hwm_checked_fence : hwm_win_fence)(window, assert));
}
HWM_ALIAS(Win_fence);

int PMPI_Win_post(MPI_Group group, int assert, MPI_Win win)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    const hwm_group *origins = hwm_arg_object(&call, "group", group, HWM_KIND_GROUP);
    arg_assertions(&call, assert, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT);
    return hwm_leave(&call, call.error ? call.error
                                       : (window->check ? hwm_checked_post : hwm_win_post)(window, origins, assert));
}
HWM_ALIAS(Win_post);

int PMPI_Win_start(MPI_Group group, int assert, MPI_Win win)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    const hwm_group *targets = hwm_arg_object(&call, "group", group, HWM_KIND_GROUP);
    arg_assertions(&call, assert, MPI_MODE_NOCHECK);
    if (hwm_is_checked(&call)) hwm_check_other_epoch(window);
    return hwm_leave(&call, call.error ? call.error : hwm_win_start(window, targets, assert));
}
HWM_ALIAS(Win_start);

int PMPI_Win_complete(MPI_Win win)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    return hwm_leave(&call,
                     call.error ? call.error : (window->check ? hwm_checked_complete : hwm_win_complete)(window));
}
HWM_ALIAS(Win_complete);

int PMPI_Win_wait(MPI_Win win)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    return hwm_leave(&call, call.error ? call.error : (window->check ? hwm_checked_wait : hwm_win_wait)(window, NULL));
}
HWM_ALIAS(Win_wait);

int PMPI_Win_test(MPI_Win win, int *flag)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    return hwm_leave(&call, hwm_arg_pointer(&call, "flag", flag)
                                ? (window->check ? hwm_checked_wait : hwm_win_wait)(window, flag)
                                : call.error);
}
HWM_ALIAS(Win_test);

static hwm_access arg_lock(hwm_call *call, int lock_type, int assertions)
{
    HWM_REQUIRE(call, lock_type == MPI_LOCK_SHARED || lock_type == MPI_LOCK_EXCLUSIVE, MPI_ERR_LOCKTYPE,
                "lock_type = %d is neither MPI_LOCK_SHARED nor MPI_LOCK_EXCLUSIVE", lock_type);
    arg_assertions(call, assertions, MPI_MODE_NOCHECK);
    if (assertions & MPI_MODE_NOCHECK) return HWM_ACCESS_UNCHECKED;
    return lock_type == MPI_LOCK_SHARED ? HWM_ACCESS_SHARED : HWM_ACCESS_EXCLUSIVE;
}

HWM_INLINE int lock(hwm_win *window, int rank, hwm_access access)
{
    return HWM_UNLIKELY(window->check) ? hwm_checked_lock(window, rank, access) : hwm_win_lock(window, rank, access);
}

int PMPI_Win_lock(int lock_type, int rank, int assert, MPI_Win win)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    hwm_access access = arg_lock(&call, lock_type, assert);
    bool real = hwm_arg_target(&call, window, "rank", rank);
    return hwm_leave(&call, real ? lock(window, rank, access) : call.error);
}
HWM_ALIAS(Win_lock);

int PMPI_Win_lock_all(int assert, MPI_Win win)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    hwm_access access = arg_lock(&call, MPI_LOCK_SHARED, assert);
    return hwm_leave(&call, call.error ? call.error : lock(window, HWM_ALL_TARGETS, access));
}
HWM_ALIAS(Win_lock_all);

typedef enum { UNLOCK, FLUSH, FLUSH_LOCALLY } ending;

/* `rank` is NULL for all ranks. */
HWM_INLINE int finish_operations(hwm_site site, const int *rank, MPI_Win win, ending how)
{
    hwm_call call = hwm_enter_plain(site);
    hwm_win *window = hwm_arg_window(&call, win);
    if (rank ? !hwm_arg_target(&call, window, "rank", *rank) : call.error) return hwm_leave(&call, call.error);
    int target = rank ? *rank : HWM_ALL_TARGETS;
    if (hwm_is_checked(&call) && window->check)
        return hwm_leave(&call, how == UNLOCK ? hwm_checked_unlock(window, target)
                                              : hwm_checked_flush(window, target, how == FLUSH));
    return hwm_leave(&call,
                     how == UNLOCK ? hwm_win_unlock(window, target) : hwm_win_flush(window, target, how == FLUSH));
}

int PMPI_Win_unlock(int rank, MPI_Win win)
{
    return finish_operations(HWM_HERE, &rank, win, UNLOCK);
}
HWM_ALIAS(Win_unlock);

int PMPI_Win_unlock_all(MPI_Win win)
{
    return finish_operations(HWM_HERE, NULL, win, UNLOCK);
}
HWM_ALIAS(Win_unlock_all);

int PMPI_Win_flush(int rank, MPI_Win win)
{
    return finish_operations(HWM_HERE, &rank, win, FLUSH);
}
HWM_ALIAS(Win_flush);

int PMPI_Win_flush_all(MPI_Win win)
{
    return finish_operations(HWM_HERE, NULL, win, FLUSH);
}
HWM_ALIAS(Win_flush_all);

int PMPI_Win_flush_local(int rank, MPI_Win win)
{
    return finish_operations(HWM_HERE, &rank, win, FLUSH_LOCALLY);
}
HWM_ALIAS(Win_flush_local);

int PMPI_Win_flush_local_all(MPI_Win win)
{
    return finish_operations(HWM_HERE, NULL, win, FLUSH_LOCALLY);
}
HWM_ALIAS(Win_flush_local_all);

int PMPI_Win_sync(MPI_Win win)
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    hwm_win *window = hwm_arg_window(&call, win);
    if (window) (window->check ? hwm_checked_sync : hwm_win_sync)(window);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Win_sync);
