/* A partial result, which is merged with its neighbours' along the reduction tree. */
#ifndef HWM_COLL_ALGORITHMS_PARTIAL_H
#define HWM_COLL_ALGORITHMS_PARTIAL_H

#include "coll/schedule.h"

/** Start `value` as this rank's input. Leave `storage` or `incoming` zero to have scratch allocated when it is
 *  needed. */
typedef struct hwm_partial {
    hwm_span value;
    hwm_span storage; /* where `value` lies after the first merge */
    hwm_span incoming;
} hwm_partial;

/** Receive `peer`'s partial result, wait for all messages, and merge it in. */
static inline void hwm_partial_merge(hwm_schedule *schedule, hwm_partial *partial, int peer)
{
    hwm_span value = partial->value;
    if (!partial->storage.type) partial->storage = hwm_schedule_scratch(schedule, value.type, value.count);
    if (!partial->incoming.type) partial->incoming = hwm_schedule_scratch(schedule, value.type, value.count);
    hwm_schedule_receive(schedule, partial->incoming, peer);
    hwm_schedule_wait(schedule);
    bool below = peer < schedule->comm->rank;
    hwm_schedule_combine(schedule, below ? partial->incoming : value, below ? value : partial->incoming,
                         partial->storage);
    partial->value = partial->storage;
}

#endif
