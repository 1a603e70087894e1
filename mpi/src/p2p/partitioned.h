/* Partitioned communication, on top of ordinary messages.
 *
 * When a send is created it announces itself under the user's tag, and a receive takes the next such announcement, so
 * the two pair up in the order of their creation. The announcement names a context that only this pair uses. Each run
 * of partitions that becomes ready is then one message, whose tag is its first partition. The receiver places it by
 * bytes, so the two sides may be partitioned differently. Messages start in order, so rounds cannot mix. */
#ifndef HWM_P2P_PARTITIONED_H
#define HWM_P2P_PARTITIONED_H

#include "p2p/quiescence.h"

/** Persistent requests for `partitions` times the span `first`, one after the other. No wildcards. */
hwm_request *hwm_partitioned_send_init(const hwm_span *first, int partitions, const hwm_envelope *to,
                                       hwm_piggyback piggyback);
hwm_request *hwm_partitioned_recv_init(const hwm_span *first, int partitions, const hwm_envelope *from);

/** How many partitions the request has, or -1 if it is not a partitioned send (if `sending`) or receive. */
int hwm_partition_count(const hwm_request *request, bool sending);

/** Whether a partition of an active request has been marked ready, or has arrived. */
bool hwm_partition_is_ready(const hwm_request *send, int partition);
bool hwm_partition_has_arrived(const hwm_request *receive, int partition);

/** What a wait for an active send depends on. */
hwm_dependency hwm_partitioned_send_state(const hwm_request *send);

/** Send `count` > 0 partitions from `first` on, none of which was ready. */
void hwm_partitions_ready(hwm_request *send, int first, int count);

#endif
