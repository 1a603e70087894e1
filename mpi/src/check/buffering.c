#include "check/buffering.h"

#include "check/node_state.h"
#include "p2p/progress.h"

static hwm_link awaited = {&awaited, &awaited};
static hwm_key_set released_sites;

bool hwm_is_held_at(const void *caller)
{
    return hwm_withholds_buffering() && !hwm_key_set_has(&released_sites, (uintptr_t)caller);
}

void hwm_depend_on_hold(hwm_hold *hold)
{
    if (!hold->awaited) hwm_list_append(&awaited, &hold->link);
    hold->awaited = true;
}

void hwm_hold_end(hwm_hold *hold)
{
    if (hold->awaited) hwm_list_remove(&hold->link);
    hold->awaited = false;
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
    for (hwm_link *link = awaited.next; link != &awaited; link = link->next)
        kinds |= HWM_CONTAINER(link, hwm_hold, link)->kind;
    return kinds;
}

void hwm_release_holds(int rank, hwm_hold_kind kind)
{
    hwm_node_checks->ranks[rank].release_holds = kind;
    hwm_wake(rank);
}

static bool release_on_request(hwm_task *task)
{
    (void)task;
    if (!hwm_own_checks->release_holds) return false;
    unsigned kinds = atomic_exchange(&hwm_own_checks->release_holds, 0);
    for (hwm_link *link = awaited.next, *next; link != &awaited; link = next) {
        next = link->next;
        hwm_hold *hold = HWM_CONTAINER(link, hwm_hold, link);
        if (!(hold->kind & kinds)) continue;
        hwm_hold_end(hold);
        hwm_key_set_add(&released_sites, (uintptr_t)hold->caller);
        hold->released = true;
        if (hold->on_release) hold->on_release(hold);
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
