/* Short standard sends. Each is made from a copy, so that the program's request can complete before it. */
#include "check/buffering.h"
#include "check/check.h"
#include "check/node_state.h"
#include "p2p/fast_path.h"
#include "p2p/quiescence.h"

#include <stdlib.h>

/* With more copies than this in flight, sends wait wherever they are made, as they do for credit without --check. */
enum { MAX_COPIES = 4096 };

typedef struct copy {
    hwm_hold hold;
    void *owner; /* the handle of the program's request, whose `state` is `send` until that is done */
    hwm_request *send;
    uint16_t serial;
    char data[];
} copy;

static int copies;

static hwm_request *owner_of(const copy *message)
{
    hwm_request *owner = hwm_object_find(message->owner, HWM_KIND_REQUEST);
    return owner && owner->state == message->send ? owner : NULL;
}

static void complete_early(hwm_hold *hold)
{
    const copy *message = HWM_CONTAINER(hold, copy, hold);
    hwm_request *owner = owner_of(message);
    if (!owner || owner->done) return;
    hwm_own_checks->released_messages[message->serial] = hold->proven;
    hwm_request_complete(owner, MPI_SUCCESS);
}

static int end_copy(hwm_request *send)
{
    copy *message = send->state;
    hwm_request *owner = owner_of(message);
    hwm_hold_end(&message->hold);
    free(message);
    copies--;
    if (!owner) return MPI_SUCCESS;
    owner->state = NULL;
    owner->outcome.cancelled = send->outcome.cancelled;
    if (!owner->done) hwm_request_complete(owner, MPI_SUCCESS);
    return MPI_SUCCESS;
}

static int start(hwm_request *owner)
{
    static const hwm_request_type copy_type = {.destroy = end_copy};
    int64_t bytes = hwm_span_bytes(owner->transfer.data);
    copy *message = hwm_reallocate(NULL, 1, sizeof *message + bytes);
    *message = (copy){
        .hold = {.kind = HWM_HOLD_SEND,
                 .site = {hwm_next_piggyback.caller, hwm_next_piggyback.name, hwm_world.rank},
                 .on_release = complete_early},
        .owner = owner->object.handle,
        .serial = hwm_next_piggyback.serial,
    };
    hwm_pack(owner->transfer.data, 0, message->data, bytes);
    hwm_span data = hwm_span_of_bytes(message->data, bytes);
    bool held = hwm_is_held_at(message->hold.site.caller);
    owner->done = ++copies <= MAX_COPIES && !held;
    if (held) hwm_hold_begin(&message->hold);
    owner->state = message->send = hwm_isend(&data, &owner->transfer.envelope);
    hwm_request_adopt(message->send, &copy_type, message);
    return MPI_SUCCESS;
}

/* As for a buffered send, whose `state` is its copy's request too. */
static int cancel(hwm_request *owner)
{
    return hwm_send_type.cancel(owner);
}

static void explain(const hwm_request *owner)
{
    const hwm_request *send = owner->state;
    hwm_depend_on_hold(&((copy *)send->state)->hold);
    hwm_depend_on_request(send);
}

hwm_request *hwm_held_send(const hwm_span *data, const hwm_envelope *to, hwm_send_mode mode, bool persistent)
{
    static const hwm_request_type type = {.start = start, .cancel = cancel, .explain = explain};
    if (!hwm_cross_rank_checks || mode != HWM_SEND_STANDARD || to->rank == MPI_PROC_NULL ||
        hwm_span_bytes(*data) > hwm_protocol.eager_limit)
        return NULL;
    hwm_request *owner = hwm_pool_take_transfer(&type, data, to);
    owner->persistent = owner->done = persistent;
    owner->active = !persistent;
    if (!persistent) start(owner);
    return owner;
}
