#include "check/exposure.h"

#include "boot/boot.h"
#include "check/order.h"
#include "check/watch.h"
#include "check/window_state.h"

#include <stdlib.h>

typedef struct exposure {
    hwm_interval here;
    hwm_window_bytes there;
    hwm_link link; /* in its window's */
    const hwm_win *window;
    hwm_ticket attachment; /* or 0 */
    bool watched;
} exposure;

static hwm_intervals exposures;

static exposure *expose(const hwm_win *window, uintptr_t address, hwm_window_bytes there)
{
    exposure *added = hwm_allocate(1, sizeof *added);
    *added = (exposure){.here = {.low = address, .high = address + (there.run.high - there.run.low)},
                        .there = there,
                        .window = window,
                        .watched = hwm_instrumented};
    hwm_order_flush();
    hwm_intervals_add(&exposures, &added->here);
    hwm_list_append(&window->check->exposures, &added->link);
    if (added->watched) hwm_watch((hwm_run){added->here.low, added->here.high}, 1);
    return added;
}

static void withdraw(exposure *old)
{
    hwm_order_flush();
    if (old->attachment) {
        hwm_history *history = hwm_history_lock(hwm_this_job.rank);
        hwm_history_entry *entry = hwm_history_entry_of(history, old->attachment);
        if (entry) hwm_history_remove(history, entry);
        hwm_history_unlock(history);
    }
    if (old->there.owner == hwm_this_job.rank) hwm_race_forget(old->there.run);
    if (old->watched) hwm_watch((hwm_run){old->here.low, old->here.high}, -1);
    hwm_intervals_remove(&exposures, &old->here);
    hwm_list_remove(&old->link);
    free(old);
}

void hwm_expose_window(const hwm_win *window)
{
    if (!hwm_cross_rank_checks || window->flavor == MPI_WIN_FLAVOR_DYNAMIC) return;
    HWM_HOLD_CHECK_LOCK;
    for (int rank = 0; rank < window->comm->size; rank++) {
        const hwm_target *target = &window->targets[rank];
        bool own = rank == window->comm->rank;
        if (target->part.size == 0 || (!own && window->flavor != MPI_WIN_FLAVOR_SHARED)) continue;
        uintptr_t base = window->check->targets[rank].base;
        expose(window, (uintptr_t)(own ? window->base : target->mapped),
               (hwm_window_bytes){window->comm->group->world_ranks[rank], base, {base, base + target->part.size}});
    }
}

void hwm_withdraw_window(const hwm_win *window)
{
    HWM_HOLD_CHECK_LOCK;
    for (hwm_link *list = &window->check->exposures; !hwm_list_empty(list);)
        withdraw(HWM_CONTAINER(list->next, exposure, link));
}

void hwm_expose_attached(const hwm_win *window, hwm_range range)
{
    if (!hwm_cross_rank_checks || range.bytes == 0) return;
    HWM_HOLD_CHECK_LOCK;
    hwm_run run = {range.start, range.start + range.bytes};
    exposure *added = expose(window, run.low, (hwm_window_bytes){hwm_this_job.rank, 0, run});
    hwm_history *history = hwm_history_lock(hwm_this_job.rank);
    hwm_history_entry *entry = hwm_history_add(history, HWM_POOL_ATTACHED, run.low, run.high);
    entry->window = window->comm->context;
    added->attachment = entry->ticket;
    hwm_history_unlock(history);
}

static bool belongs_to(hwm_interval *member, void *window)
{
    return HWM_CONTAINER(member, exposure, here)->window == window;
}

void hwm_withdraw_attached(const hwm_win *window, hwm_range range)
{
    HWM_HOLD_CHECK_LOCK;
    hwm_interval *found = hwm_intervals_find(&exposures, range.start, range.start + 1, belongs_to, (void *)window);
    if (found) withdraw(HWM_CONTAINER(found, exposure, here));
}

uintptr_t hwm_first_unattached(const hwm_win *window, int owner, hwm_run run)
{
    HWM_HOLD_CHECK_LOCK;
    hwm_history *history = hwm_history_lock(owner);
    uintptr_t gap = hwm_history_has_overflowed(history, HWM_POOL_ATTACHED) ? run.high : run.low;
    for (const hwm_history_entry *each = hwm_history_search(history, HWM_POOL_ATTACHED, run.low, run.high); each;
         each = each->next)
        if (each->window == window->comm->context && each->bytes.low <= gap && gap < each->bytes.high)
            gap = each->bytes.high;
    hwm_history_unlock(history);
    return gap < run.high ? gap : run.high;
}

bool hwm_take_exposed(hwm_run *run, hwm_window_bytes *bytes)
{
    hwm_interval *found = run->low < run->high ? hwm_intervals_find(&exposures, run->low, run->high, NULL, NULL) : NULL;
    if (!found) return false;
    uintptr_t low = run->low > found->low ? run->low : found->low;
    run->low = run->high < found->high ? run->high : found->high;
    *bytes = HWM_CONTAINER(found, exposure, here)->there;
    bytes->run = (hwm_run){bytes->run.low + (low - found->low), bytes->run.low + (run->low - found->low)};
    return true;
}
