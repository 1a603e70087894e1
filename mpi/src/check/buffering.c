#include "check/buffering.h"

#include "check/node_state.h"
#include "p2p/progress.h"
#include "util/clock.h"

enum { PATIENCE_SECONDS = 2, LEAST_POLLS = 100, OVERDUE = 4 /* beside the kinds of hold */ };

static hwm_link holds = {&holds, &holds};
static hwm_key_set released_sites;

bool hwm_is_held_at(const void *caller)
{
    return hwm_withholds_buffering() && !hwm_key_set_has(&released_sites, (uintptr_t)caller);
}

void hwm_hold_begin(hwm_hold *hold)
{
    hold->since = hwm_nanoseconds();
    hwm_list_append(&holds, &hold->link);
}

void hwm_hold_end(hwm_hold *hold)
{
    if (hold->since) hwm_list_remove(&hold->link);
    hold->since = 0;
}

void hwm_depend_on_hold(hwm_hold *hold)
{
    hold->awaited = true;
}

void hwm_report_early_collective(hwm_rank_site site)
{
    HWM_REPORT(HWM_FINDING_BUFFERING, site, HWM_NO_SITE,
               "it depends on buffering, which MPI does not promise: another rank enters this collective only after it "
               "has completed here; have all ranks call it at the same point");
}

unsigned hwm_awaited_holds(void)
{
    unsigned kinds = 0;
    for (hwm_link *link = holds.next; link != &holds; link = link->next) {
        const hwm_hold *hold = HWM_CONTAINER(link, hwm_hold, link);
        if (hold->awaited) kinds |= hold->kind;
    }
    return kinds;
}

void hwm_release_holds(int rank, unsigned kinds)
{
    hwm_node_checks->ranks[rank].release_holds |= kinds;
    hwm_wake(rank);
}

static bool is_overdue(int64_t since)
{
    return hwm_nanoseconds() - since > PATIENCE_SECONDS * INT64_C(1000000000);
}

static void notice_unprovable_wait(void)
{
    static int64_t since;
    static uint64_t tries_before;
    uint64_t tries = hwm_abstentions + (hwm_idle_polls < LEAST_POLLS ? 0 : hwm_idle_polls);
    if (tries == 0) since = 0;
    if (tries == 0 || tries == tries_before) return;
    tries_before = tries;
    if (!since) since = hwm_nanoseconds();
    if (!is_overdue(since)) return;
    since = 0;
    for (int rank = 0; rank < hwm_world.size; rank++) hwm_release_holds(rank, OVERDUE);
}

static void release(hwm_hold *hold, bool proven)
{
    if (!proven)
        HWM_WARN(HWM_FINDING_BUFFERING, hold->site,
                 "it waited %d s for its other side, and is no longer held back; unless that side was only slow, it "
                 "depends on buffering, which MPI does not promise",
                 PATIENCE_SECONDS);
    hwm_hold_end(hold);
    hwm_key_set_add(&released_sites, (uintptr_t)hold->site.caller);
    hold->released = true;
    hold->proven = proven;
    if (hold->on_release) hold->on_release(hold);
}

static bool release_on_request(hwm_task *task)
{
    (void)task;
    if (hwm_withholds_buffering()) notice_unprovable_wait();
    if (!hwm_own_checks->release_holds) return false;
    unsigned request = atomic_exchange(&hwm_own_checks->release_holds, 0);
    for (hwm_link *link = holds.next, *next; link != &holds; link = next) {
        next = link->next;
        hwm_hold *hold = HWM_CONTAINER(link, hwm_hold, link);
        bool proven = hold->awaited && hold->kind & request;
        if (proven || (request & OVERDUE && is_overdue(hold->since))) release(hold, proven);
    }
    return true;
}

static hwm_task releaser = {.advance = release_on_request};

void hwm_holds_start(void)
{
    hwm_task_add(&releaser);
}

void hwm_holds_stop(void)
{
    hwm_task_remove(&releaser);
}
