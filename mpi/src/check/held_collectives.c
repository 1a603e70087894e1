/* Non-blocking collectives. The program's request waits for a barrier too, unless its hold is released. */
#include "check/buffering.h"
#include "check/check.h"
#include "coll/collective.h"

#include <stdlib.h>

typedef struct held_collective {
    hwm_hold hold;
    hwm_task task;
    hwm_request *owner; /* the program's request; NULL once it is done */
    hwm_request *collective, *barrier;
} held_collective;

static void complete_owner(hwm_hold *hold)
{
    held_collective *self = HWM_CONTAINER(hold, held_collective, hold);
    if (self->owner) hwm_request_complete(self->owner, self->collective->outcome.error);
    self->owner = NULL;
}

static void advance(held_collective *self)
{
    if (!self->collective->done) {
        hwm_task_await_request(&self->task, self->collective);
        return;
    }
    if (self->barrier->done || !hwm_is_held_at(self->hold.site.caller)) complete_owner(&self->hold);
    if (!self->barrier->done) {
        if (self->owner) hwm_hold_begin(&self->hold);
        hwm_task_await_request(&self->task, self->barrier);
        return;
    }
    if (self->hold.proven) hwm_report_early_collective(self->hold.site);
    hwm_hold_end(&self->hold);
    hwm_request_release(self->collective);
    hwm_request_release(self->barrier);
    free(self);
}

static bool resume(hwm_task *task)
{
    hwm_task_remove(task);
    advance(HWM_CONTAINER(task, held_collective, task));
    return true;
}

static void explain(const hwm_request *owner)
{
    held_collective *self = owner->state;
    if (self->collective->done) hwm_depend_on_hold(&self->hold);
    hwm_depend_on_request(self->collective->done ? self->barrier : self->collective);
}

hwm_request *hwm_hold_collective(hwm_request *collective)
{
    static const hwm_request_type type = {.explain = explain};
    if (!hwm_withholds_buffering()) return collective;
    held_collective *self = hwm_allocate(1, sizeof *self);
    hwm_request *owner = hwm_request_create(&type, collective->comm, self);
    *self = (held_collective){
        .hold = {.kind = HWM_HOLD_COLLECTIVE, .site = hwm_rank_site_here(), .on_release = complete_owner},
        .task.advance = resume,
        .owner = owner,
        .collective = collective,
        .barrier = hwm_collective_request(&hwm_barrier_kind, &(hwm_collective){.comm = collective->comm}, false),
    };
    advance(self);
    return owner;
}
