/* The one-sided checks that are made as epochs open and close. */

#include "check/order.h"
#include "check/parts.h"
#include "check/watch.h"
#include "check/window_state.h"
#include "coll/coll.h"
#include "p2p/progress.h"
#include "rma/epoch.h"

#include <limits.h>
#include <stdlib.h>

enum {
    LARGEST_SNAPSHOT = 64 << 20,
    TAG_LOG = INT_MAX, /* the tags of collective matching, on the same channel, count up from 0 */
    TAG_FLAGS = INT_MAX - 1,
};

/* Oldest first. */
static hwm_link windows = {&windows, &windows};

bool hwm_has_windows(void)
{
    return hwm_cross_rank_checks && !hwm_list_empty(&windows);
}

/* The parts of a shared window get their addresses only after the ranks have told each other about them. */
static void find_bases(hwm_win *window)
{
    int size = window->comm->size;
    void **bases = hwm_allocate(size, sizeof *bases);
    for (int rank = 0; rank < size; rank++) bases[rank] = window->targets[rank].part.address;
    if (window->flavor == MPI_WIN_FLAVOR_SHARED) hwm_allgather(window->comm, &window->base, sizeof *bases, bases);
    for (int rank = 0; rank < size; rank++) window->check->targets[rank].base = (uintptr_t)bases[rank];
    free(bases);
}

void hwm_check_window(hwm_win *window)
{
    int size = window->comm->size;
    hwm_window_check_state *check = window->check = hwm_allocate(1, sizeof *check + size * sizeof *check->targets);
    check->window = window;
    check->mixed = true;
    check->origins = hwm_allocate(size, sizeof *check->origins);
    for (int rank = 0; rank < size; rank++) hwm_list_init(&check->targets[rank].pending);
    hwm_list_append(&windows, &check->link);
    hwm_list_init(&check->exposures);
    find_bases(window);
    hwm_expose_window(window);
    hwm_run memory = {(uintptr_t)window->base, (uintptr_t)window->base + window->size};
    hwm_frame_watch_begin(&check->memory, &(hwm_runs){&memory, window->size > 0, 1}, "the window was freed");
}

/* Leaves the log empty. */
static void send_log(hwm_win *window, int rank, hwm_access_log *log)
{
    hwm_envelope to = hwm_envelope_on(window->comm, HWM_CHANNEL_CHECK, rank, TAG_LOG);
    hwm_span bytes = hwm_span_of_bytes(log->each, (int64_t)(log->count * sizeof *log->each));
    hwm_request_release_with(hwm_isend(&bytes, &to), log->each);
    window->check->entries -= log->count;
    *log = (hwm_access_log){0};
}

static void receive_log(hwm_win *window, int rank, hwm_access_log *log)
{
    hwm_envelope from = hwm_envelope_on(window->comm, HWM_CHANNEL_CHECK, rank, TAG_LOG);
    hwm_outcome outcome;
    HWM_WAIT_UNTIL(hwm_iprobe(&from, &outcome));
    hwm_span buffer = hwm_span_of_bytes(hwm_access_log_extend(log, outcome.bytes / sizeof *log->each), outcome.bytes);
    hwm_recv(&buffer, &from, NULL);
}

/* Collective. Returns the accesses to this rank. */
static hwm_access_log exchange_logs(hwm_win *window)
{
    int size = window->comm->size;
    bool *outgoing = hwm_allocate(2 * (size_t)size, sizeof *outgoing), *incoming = outgoing + size;
    for (int rank = 0; rank < size; rank++) {
        hwm_access_log *log = &window->check->targets[rank].active;
        if ((outgoing[rank] = log->count > 0)) send_log(window, rank, log);
    }
    hwm_alltoall(window->comm, outgoing, sizeof *outgoing, incoming);
    hwm_access_log received = {0};
    for (int rank = 0; rank < size; rank++)
        if (incoming[rank]) receive_log(window, rank, &received);
    free(outgoing);
    return received;
}

/* At the end of an exposure epoch. Frees the log. */
static void check_epoch(hwm_win *window, hwm_access_log log, bool complete)
{
    const hwm_window_check_state *check = window->check;
    hwm_open_accesses open = {0};
    for (const hwm_access_entry *entry = log.each; entry && entry < log.each + log.count; entry++) {
        hwm_open_accesses_add(&open, hwm_world.rank, entry->ticket);
        if ((check->assertions & MPI_MODE_NOPUT) && entry->writes)
            HWM_REPORT(HWM_FINDING_ASSERTION, check->opener, entry->site,
                       "MPI_MODE_NOPUT is false: %s updated the window in this epoch",
                       hwm_rank_site_text(entry->site).text);
    }
    hwm_open_accesses_complete(&open);
    if (check->snapshot && complete)
        hwm_accesses_update_snapshot(&log, window->base, check->snapshot, !hwm_instrumented);
    free(log.each);
}

static void begin_exposure(hwm_win *window, int assertions)
{
    hwm_window_check_state *check = window->check;
    check->opener = hwm_rank_site_here();
    check->assertions = assertions;
    if (!hwm_cross_rank_checks || window->size == 0 || window->size > LARGEST_SNAPSHOT) return;
    if (!check->snapshot) check->snapshot = hwm_reallocate(NULL, window->size, 1);
    memcpy(check->snapshot, window->base, window->size);
}

/* Whether anything but this rank's stores and the window's own operations can change its part. */
static bool has_other_writers(const hwm_win *window)
{
    uintptr_t low = (uintptr_t)window->base, high = low + window->size;
    for (hwm_link *link = windows.next; link != &windows; link = link->next) {
        const hwm_win *other = HWM_CONTAINER(link, hwm_window_check_state, link)->window;
        uintptr_t start = (uintptr_t)other->base;
        if (other != window && (other->attached || (start < high && low < start + other->size))) return true;
    }
    return window->flavor == MPI_WIN_FLAVOR_SHARED;
}

static void require_no_store(const hwm_win *window)
{
    const char *old = window->check->snapshot, *now = window->base;
    if (!old || has_other_writers(window) || memcmp(old, now, window->size) == 0) return;
    size_t offset = 0;
    while (old[offset] == now[offset]) offset++;
    HWM_REPORT(HWM_FINDING_ASSERTION, hwm_rank_site_here(), HWM_NO_SITE,
               "MPI_MODE_NOSTORE is false: this rank has changed byte %zu of its window since %s", offset,
               hwm_rank_site_text(window->check->opener).text);
}

/* All ranks are in the fence, and their operations are finished. */
static void check_fence(hwm_win *window, int assertions)
{
    enum { MIXED = 1, INCOMPLETE = 2, ACCESSED = 4 };
    hwm_window_check_state *check = window->check;
    int all = (check->mixed ? MIXED : 0) | (check->incomplete ? INCOMPLETE : 0) | (check->entries ? ACCESSED : 0);
    hwm_allreduce(window->comm, &all, 1, MPI_INT, HWM_BOR);
    if (all & ACCESSED) check_epoch(window, exchange_logs(window), !(all & INCOMPLETE));
    if ((assertions & MPI_MODE_NOSTORE) && !(all & (MIXED | INCOMPLETE))) require_no_store(window);
    begin_exposure(window, assertions);
    check->mixed = check->incomplete = false;
    /* No access may come before a snapshot, and each comes after those that were just completed. */
    hwm_check_collective_order(window->comm, HWM_BLOCKING, 0);
}

int hwm_checked_fence(hwm_win *window, int assertions)
{
    int error = hwm_win_require_idle(window);
    if (error) return error;
    hwm_window_check_state *check = window->check;
    if ((assertions & MPI_MODE_NOPRECEDE) && check->unfenced.caller)
        HWM_REPORT(HWM_FINDING_ASSERTION, hwm_rank_site_here(), check->unfenced,
                   "MPI_MODE_NOPRECEDE is false: this fence completes %s", hwm_rank_site_text(check->unfenced).text);
    check->unfenced.caller = NULL;
    for (int rank = 0; rank < window->comm->size; rank++) hwm_complete_pending(&check->targets[rank]);
    hwm_check_collective_order(window->comm, HWM_BLOCKING, assertions & (MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED));
    if (hwm_cross_rank_checks) check_fence(window, assertions);
    return hwm_win_fence(window, assertions);
}

static void require_fenced(hwm_window_check_state *check)
{
    if (check->unfenced.caller)
        HWM_REPORT(HWM_FINDING_UNFINISHED, check->unfenced, HWM_NO_SITE,
                   "no MPI_Win_fence completed the operation before %s", hwm_rank_site_text(hwm_rank_site_here()).text);
    check->unfenced.caller = NULL;
}

void hwm_check_other_epoch(hwm_win *window)
{
    require_fenced(window->check);
    window->check->mixed = true;
}

int hwm_checked_post(hwm_win *window, const hwm_group *origins, int assertions)
{
    if (window->exposure.open) return hwm_win_post(window, origins, assertions);
    hwm_window_check_state *check = window->check;
    check->mixed = true;
    begin_exposure(window, assertions);
    hwm_order_release(hwm_window_key(HWM_KEY_POST, window, window->comm->rank));
    int error = hwm_win_post(window, origins, assertions);
    check->origin_count = error ? 0 : window->exposure.count;
    for (int i = 0; i < check->origin_count; i++) check->origins[i] = window->exposure.partners[i].rank;
    return error;
}

int hwm_checked_complete(hwm_win *window)
{
    for (int i = 0; window->access.open && i < window->access.count; i++) {
        int rank = window->access.partners[i].rank;
        hwm_target_check_state *target = &window->check->targets[rank];
        hwm_complete_pending(target);
        if (!hwm_cross_rank_checks) continue;
        hwm_order_release(hwm_window_key(HWM_KEY_COMPLETE, window, rank));
        hwm_span flag = hwm_span_of_bytes(&window->check->incomplete, sizeof window->check->incomplete);
        hwm_envelope to = hwm_envelope_on(window->comm, HWM_CHANNEL_CHECK, rank, TAG_FLAGS);
        hwm_request_release(hwm_isend(&flag, &to));
        send_log(window, rank, &target->active);
    }
    return hwm_win_complete(window);
}

int hwm_checked_wait(hwm_win *window, int *ended)
{
    int error = hwm_win_wait(window, ended);
    if (error || window->exposure.open || !hwm_cross_rank_checks) return error;
    hwm_window_check_state *check = window->check;
    hwm_access_log log = {0};
    bool complete = true, incomplete = false;
    for (int i = 0; i < check->origin_count; i++) {
        hwm_span flag = hwm_span_of_bytes(&incomplete, sizeof incomplete);
        hwm_envelope from = hwm_envelope_on(window->comm, HWM_CHANNEL_CHECK, check->origins[i], TAG_FLAGS);
        hwm_recv(&flag, &from, NULL);
        complete &= !incomplete;
        receive_log(window, check->origins[i], &log);
    }
    hwm_order_acquire(hwm_window_key(HWM_KEY_COMPLETE, window, window->comm->rank));
    check_epoch(window, log, complete);
    check->assertions = 0;
    return MPI_SUCCESS;
}

void hwm_check_window_free(hwm_win *window)
{
    hwm_window_check_state *check = window->check;
    require_fenced(check);
    for (hwm_target_check_state *target = check->targets; target < check->targets + window->comm->size; target++) {
        hwm_complete_pending(target);
        hwm_open_accesses_complete(&target->passive);
        free(target->active.each);
    }
    hwm_check_collective_order(window->comm, HWM_BLOCKING, 0);
    hwm_withdraw_window(window);
    hwm_frame_watch_end(&check->memory);
    hwm_list_remove(&check->link);
    free(check->snapshot);
    free(check->origins);
    free(check);
    window->check = NULL;
}

void hwm_windows_stop(void)
{
    while (!hwm_list_empty(&windows)) {
        hwm_win *window = HWM_CONTAINER(windows.next, hwm_window_check_state, link)->window;
        if (hwm_win_require_idle(window))
            HWM_REPORT(HWM_FINDING_UNFINISHED, hwm_rank_site_here(), HWM_NO_SITE, "an epoch is still open: %s",
                       hwm_failure_text(MPI_ERR_RMA_SYNC));
        hwm_check_window_free(window);
    }
}
