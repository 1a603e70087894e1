/* Writing an eager message, which is done both when a send starts and when the send queue finds space. */
#ifndef HWM_P2P_EAGER_H
#define HWM_P2P_EAGER_H

#include "p2p/protocol.h"

HWM_INLINE hwm_header hwm_header_for(const hwm_envelope *to, hwm_packet_kind kind, int64_t bytes)
{
    return (hwm_header){
        .context = to->context, .source = to->comm->rank, .tag = to->tag, .kind = kind, .amount = bytes};
}

/** The out-of-line half of hwm_send_piece. */
int64_t hwm_send_gathered(hwm_route *route, hwm_header header, const hwm_span *data, int64_t position, int64_t bytes);

/** Send one packet with up to `bytes` of the data from `position` on. Returns how many it took, or HWM_NO_SPACE. */
HWM_INLINE int64_t hwm_send_piece(hwm_route *route, hwm_header header, const hwm_span *data, int64_t position,
                                  int64_t bytes)
{
    if (HWM_UNLIKELY(!hwm_span_is_contiguous(*data))) return hwm_send_gathered(route, header, data, position, bytes);
    return hwm_send_packet(route, header, hwm_displace(hwm_span_start(*data), position), bytes);
}

/** Send packets of `kind` with the data from `position` on, until `end` or until there is no space. Returns the
 *  position reached. */
int64_t hwm_stream(hwm_peer *peer, hwm_packet_kind kind, uint64_t request, const hwm_span *data, int64_t position,
                   int64_t end);

/** Send as much of a new message of `bytes` as there is space for, and return the stage reached. */
HWM_INLINE hwm_stage hwm_send_eagerly(hwm_peer *peer, const hwm_span *data, const hwm_envelope *to, int64_t bytes,
                                      int64_t *position)
{
    int64_t taken = hwm_send_piece(peer->route, hwm_header_for(to, HWM_PACKET_EAGER, bytes), data, 0, bytes);
    if (HWM_UNLIKELY(taken == HWM_NO_SPACE)) return HWM_STAGE_EAGER_QUEUED;
    peer->messages_sent++;
    if (HWM_LIKELY(taken == bytes)) return HWM_STAGE_SENT;
    *position = hwm_stream(peer, HWM_PACKET_MORE, 0, data, taken, bytes);
    return *position == bytes ? HWM_STAGE_SENT : HWM_STAGE_SENDING;
}

HWM_INLINE void hwm_peer_connect(hwm_peer *peer)
{
    if (HWM_UNLIKELY(!peer->route)) peer->route = hwm_transport_connect((int)(peer - hwm_protocol.peers));
}

#endif
