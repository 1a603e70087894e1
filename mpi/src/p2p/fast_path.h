/* hwm_send and hwm_isend with the commonest case inline: a message that fits beside its header and can leave at once.
 *
 * The aim is few stores. A core retires them in order and queues about 44, so with fewer than that to a message the
 * cache misses of successive messages overlap, which doubles the rate. */
#ifndef HWM_P2P_FAST_PATH_H
#define HWM_P2P_FAST_PATH_H

#include "p2p/eager.h"
#include "p2p/pool.h"

extern HWM_HIDDEN const hwm_request_type hwm_send_type;

/** Returns the peer if the message has left. Otherwise nothing has happened. */
HWM_INLINE hwm_peer *hwm_send_if_small(hwm_span data, hwm_envelope to)
{
    int64_t bytes = hwm_span_bytes(data), cost = bytes + HWM_MESSAGE_OVERHEAD;
    if (bytes > HWM_SMALL_PAYLOAD || bytes > hwm_protocol.eager_limit || !data.type->dense || to.rank == MPI_PROC_NULL)
        return NULL;
    hwm_peer *peer = hwm_peer_of(&to);
    if (HWM_UNLIKELY(!peer->route || peer->backlogged || peer->credit < cost)) return NULL;
    int64_t taken =
        hwm_send_packet(peer->route, hwm_header_for(&to, HWM_PACKET_EAGER, bytes), hwm_span_start(data), bytes);
    if (HWM_UNLIKELY(taken == HWM_NO_SPACE)) return NULL;
    peer->credit -= taken + HWM_MESSAGE_OVERHEAD;
    peer->messages_sent++;
    return peer;
}

/* The copies keep the structures out of memory until the general path needs them there. */
#define HWM_COPIES(data, to)                                             \
    &(hwm_span){(data).base, (data).count, (data).type}, &(hwm_envelope) \
    {                                                                    \
        (to).comm, (to).rank, (to).context, (to).tag                     \
    }

HWM_INLINE int hwm_send_fast(hwm_span data, hwm_envelope to)
{
    return hwm_send_if_small(data, to) ? MPI_SUCCESS : hwm_send(HWM_COPIES(data, to), HWM_SEND_STANDARD);
}

HWM_INLINE hwm_request *hwm_isend_fast(hwm_span data, hwm_envelope to)
{
    hwm_peer *peer = hwm_send_if_small(data, to);
    if (!peer) return hwm_isend(HWM_COPIES(data, to));
    hwm_request *send = hwm_pool_take(&hwm_send_type, NULL); /* with just enough to cancel it */
    send->done = true;
    send->transfer.stage = HWM_STAGE_SENT;
    send->transfer.peer = peer;
    send->transfer.serial = peer->messages_sent;
    return send;
}

#endif
