/* Fences, and post-start-complete-wait. The latter signals with small messages, which cost about what a flag in shared
 * memory would and need no table of all pairs of ranks. */
#include "coll/coll.h"
#include "p2p/p2p.h"
#include "p2p/progress.h"
#include "rma/epoch.h"
#include "rma/origin_side.h"

int hwm_win_require_no_access(const hwm_win *window)
{
    if (window->locked)
        return hwm_fail(MPI_ERR_RMA_SYNC, "the window is locked; call MPI_Win_unlock%s first",
                        window->locked_all ? "_all" : "");
    if (window->access.open) return hwm_fail(MPI_ERR_RMA_SYNC, "MPI_Win_start has had no MPI_Win_complete yet");
    return MPI_SUCCESS;
}

static int require_no_exposure(const hwm_win *window)
{
    return window->exposure.open ? hwm_fail(MPI_ERR_RMA_SYNC, "MPI_Win_post has had no MPI_Win_wait yet") : MPI_SUCCESS;
}

int hwm_win_require_idle(const hwm_win *window)
{
    return window->exposure.open ? require_no_exposure(window) : hwm_win_require_no_access(window);
}

int hwm_win_fence(hwm_win *window, int assertions)
{
    if (HWM_UNLIKELY(window->locked || window->access.open || window->exposure.open))
        return hwm_win_require_idle(window);
    window->fenced = !(assertions & MPI_MODE_NOSUCCEED);
    /* Without operations on either side, there is nothing to order. */
    if (!window->fenced && (assertions & MPI_MODE_NOPRECEDE)) return MPI_SUCCESS;
    if (window->origin_side) hwm_origin_side_flush(window, HWM_ALL_TARGETS, true);
    return hwm_barrier(window->comm);
}

static int open_epoch(hwm_win *window, hwm_epoch *epoch, const hwm_group *group)
{
    if (!epoch->partners) epoch->partners = hwm_allocate(window->comm->size, sizeof *epoch->partners);
    for (int i = 0; i < group->size; i++) {
        int rank = hwm_group_find(window->comm->group, group->world_ranks[i]);
        if (rank == MPI_UNDEFINED) return hwm_fail(MPI_ERR_GROUP, "rank %d of the group is not in the window's", i);
        epoch->partners[i].rank = rank;
    }
    epoch->count = group->size;
    epoch->open = true;
    return MPI_SUCCESS;
}

int hwm_win_post(hwm_win *window, const hwm_group *origins, int assertions)
{
    int error = require_no_exposure(window);
    if (!error) error = open_epoch(window, &window->exposure, origins);
    for (int i = 0; !error && i < origins->size; i++) {
        struct hwm_partner *origin = &window->exposure.partners[i];
        hwm_span nothing = hwm_span_of_bytes(NULL, 0);
        hwm_span packets = hwm_span_of_bytes(&origin->packets, sizeof origin->packets);
        hwm_envelope to = hwm_win_envelope(window, origin->rank, HWM_TAG_POST);
        hwm_envelope from = hwm_win_envelope(window, origin->rank, HWM_TAG_COMPLETE);
        if (!(assertions & MPI_MODE_NOCHECK)) hwm_request_release(hwm_isend(&nothing, &to));
        origin->signal = hwm_irecv(&packets, &from);
    }
    return error;
}

int hwm_win_start(hwm_win *window, const hwm_group *targets, int assertions)
{
    int error = hwm_win_require_no_access(window);
    if (!error) error = open_epoch(window, &window->access, targets);
    if (error) return error;
    window->fenced = false;
    hwm_access access = assertions & MPI_MODE_NOCHECK ? HWM_ACCESS_POSTED : HWM_ACCESS_UNPOSTED;
    for (int i = 0; i < targets->size; i++) window->targets[window->access.partners[i].rank].access = access;
    return MPI_SUCCESS;
}

/* Probes before it receives, because several threads may be waiting for the same message. */
static bool has_posted(hwm_win *window, int rank)
{
    if (window->targets[rank].access != HWM_ACCESS_UNPOSTED) return true;
    hwm_span nothing = hwm_span_of_bytes(NULL, 0);
    hwm_envelope from = hwm_win_envelope(window, rank, HWM_TAG_POST);
    hwm_outcome outcome;
    if (!hwm_iprobe(&from, &outcome)) return false;
    hwm_request_release(hwm_irecv(&nothing, &from));
    window->targets[rank].access = HWM_ACCESS_POSTED;
    return true;
}

void hwm_win_await_post(hwm_win *window, int rank)
{
    HWM_WAIT_FOR(has_posted(window, rank), hwm_depend_on_rank(HWM_WAITS_FOR_POST, window->comm, rank, 0));
}

/* The signal says how many packets the target must have served, which saves the origin a round trip. */
int hwm_win_complete(hwm_win *window)
{
    if (!window->access.open) return hwm_fail(MPI_ERR_RMA_SYNC, "there is no MPI_Win_start to complete");
    for (int i = 0; i < window->access.count; i++) {
        int rank = window->access.partners[i].rank;
        hwm_target *target = &window->targets[rank];
        hwm_win_await_post(window, rank);
        if (window->origin_side) hwm_origin_side_flush(window, rank, false);
        hwm_span packets = hwm_span_of_bytes(&target->sent, sizeof target->sent);
        hwm_envelope to = hwm_win_envelope(window, rank, HWM_TAG_COMPLETE);
        hwm_send(&packets, &to, HWM_SEND_STANDARD);
        target->access = HWM_ACCESS_NONE;
        target->unconfirmed = false;
    }
    window->access.open = false;
    return MPI_SUCCESS;
}

/* Removes the origins that are done, from the last one down. */
static bool origins_are_done(hwm_win *window)
{
    for (hwm_epoch *epoch = &window->exposure; epoch->count; epoch->count--) {
        const struct hwm_partner *origin = &epoch->partners[epoch->count - 1];
        if (!origin->signal->done || window->targets[origin->rank].served < origin->packets) return false;
        hwm_request_release(origin->signal);
    }
    return true;
}

int hwm_win_wait(hwm_win *window, int *ended)
{
    if (!window->exposure.open) return hwm_fail(MPI_ERR_RMA_SYNC, "there is no MPI_Win_post to wait for");
    if (ended) {
        hwm_poll();
        *ended = origins_are_done(window);
    } else {
        const hwm_epoch *epoch = &window->exposure;
        HWM_WAIT_FOR(origins_are_done(window), hwm_depend_on_rank(HWM_WAITS_FOR_COMPLETE, window->comm,
                                                                  epoch->partners[epoch->count - 1].rank, 0));
    }
    window->exposure.open = ended && !*ended;
    return MPI_SUCCESS;
}
