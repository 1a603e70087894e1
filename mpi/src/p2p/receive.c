/* Receives, and what each arriving packet does. */
#include "p2p/eager.h"
#include "p2p/match.h"
#include "p2p/pool.h"

HWM_INLINE void bind(hwm_request *receive, const hwm_header *header)
{
    int64_t bytes = header->amount, capacity = hwm_span_bytes(receive->transfer.data);
    receive->transfer.stage = HWM_STAGE_IDLE;
    receive->transfer.position = 0;
    receive->transfer.end = bytes;
    receive->outcome.source = header->source;
    receive->outcome.tag = header->tag;
    receive->outcome.bytes = bytes;
    if (HWM_LIKELY(bytes <= capacity)) return;
    receive->outcome.bytes = capacity;
    receive->outcome.excess = bytes - capacity;
    receive->outcome.error = MPI_ERR_TRUNCATE;
}

/* Take the next bytes of the message, and drop those past the end of the buffer. */
HWM_INLINE void fill(hwm_request *receive, const void *payload, int64_t bytes)
{
    hwm_transfer *transfer = &receive->transfer;
    int64_t space = receive->outcome.bytes - transfer->position;
    if (space > 0) hwm_unpack(transfer->data, transfer->position, payload, bytes < space ? bytes : space);
    transfer->position += bytes;
    if (transfer->position < transfer->end) return;
    hwm_protocol.receive_completed = true;
    hwm_pool_complete(receive);
}

static hwm_bulk bulk_of(hwm_request *request, int64_t bytes)
{
    return (hwm_bulk){hwm_span_start(request->transfer.data),
                      bytes,
                      {(uintptr_t)request, 0, HWM_PACKET_BULK_DONE},
                      HWM_PACKET_BULK_REFUSED};
}

static bool answer_rts_with_bulk(hwm_peer *peer, hwm_request *receive, uint64_t send)
{
    if (!hwm_span_is_contiguous(receive->transfer.data)) return false;
    hwm_peer_connect(peer);
    hwm_bulk bulk = bulk_of(receive, receive->transfer.end);
    receive->transfer.remote = send;
    uint64_t key = peer->route->expect_bulk(peer->route, &bulk);
    if (key) hwm_send_control(peer, HWM_PACKET_CTS_BULK, send, bulk.bytes, key);
    return key;
}

static void answer_rts(hwm_peer *peer, hwm_request *receive, uint64_t rts, const hwm_piggyback *piggyback,
                       uint64_t buffer)
{
    if (piggyback) hwm_on_piggyback.matched(receive, peer, piggyback);
    uint64_t send = rts & ~(uint64_t)HWM_RTS_IN_BULK;
    receive->transfer.end = receive->outcome.bytes;
    if (send != rts && answer_rts_with_bulk(peer, receive, send)) return;
    if (buffer && hwm_single_copy_start(peer, receive, send, buffer)) return;
    hwm_send_control(peer, HWM_PACKET_CTS, send, receive->transfer.end, (uintptr_t)receive);
    if (receive->transfer.end == 0) hwm_pool_complete(receive);
}

static void take_message(hwm_request *receive, hwm_message *message)
{
    bind(receive, &message->header);
    if (message->header.kind == HWM_PACKET_RTS) {
        answer_rts(message->peer, receive, message->send, hwm_message_piggyback(message), message->buffer);
    } else {
        if (message->arrived < receive->transfer.end) message->peer->filling_receive = receive;
        fill(receive, message->data, message->arrived);
    }
    hwm_message_destroy(message);
}

HWM_INLINE bool on_envelope(hwm_peer *peer, const hwm_packet *packet, bool eager)
{
    hwm_header header = hwm_header_of(packet);
    hwm_request *receive = hwm_take_posted(peer, &header);
    /* A receive has completed in this poll, and the caller will often post this message's receive next. Leaving the
     * packet in the transport saves a copy. */
    if (!receive && hwm_protocol.receive_completed) return false;
    peer->messages_received++;
    if (!receive) {
        hwm_enqueue_unexpected(peer, packet);
        return true;
    }
    bind(receive, &header);
    if (eager) {
        int64_t bytes = receive->transfer.end;
        peer->filling_receive = receive;
        fill(receive, packet->payload, packet->bytes);
        hwm_return_credit(peer, bytes);
    } else {
        answer_rts(peer, receive, *(const uint64_t *)packet->payload, hwm_packet_piggyback(packet),
                   hwm_packet_buffer(packet));
    }
    return true;
}

static void on_more(hwm_peer *peer, const hwm_packet *packet)
{
    if (peer->filling_receive) {
        fill(peer->filling_receive, packet->payload, packet->bytes);
        return;
    }
    hwm_move(peer->filling_unexpected->data + peer->filling_unexpected->arrived, packet->payload, packet->bytes);
    peer->filling_unexpected->arrived += packet->bytes;
}

static void on_data(hwm_peer *peer, hwm_request *receive, const hwm_packet *packet)
{
    bool last = receive->transfer.position + packet->bytes == receive->transfer.end;
    fill(receive, packet->payload, packet->bytes);
    if (last) hwm_copy_timing_stop(peer, receive);
}

static void on_cts(hwm_peer *peer, hwm_request *send, int64_t bytes, uint64_t receive)
{
    send->transfer.stage = HWM_STAGE_STREAMING;
    send->transfer.end = bytes;
    send->transfer.remote = receive;
    hwm_enqueue_send(peer, send);
}

static void on_cts_bulk(hwm_peer *peer, hwm_request *send, int64_t bytes, uint64_t key)
{
    hwm_bulk bulk = bulk_of(send, bytes);
    send->transfer.stage = HWM_STAGE_STREAMING;
    peer->route->send_bulk(peer->route, &bulk, key);
}

static void on_bulk_done(hwm_request *request)
{
    request->transfer.stage = HWM_STAGE_IDLE;
    hwm_pool_complete(request);
}

static HWM_COLD void on_cancel(hwm_peer *peer, uint64_t send, uint64_t serial, bool wants_failure_ack)
{
    for (hwm_link *link = peer->unexpected.next; link != &peer->unexpected; link = link->next) {
        hwm_message *message = HWM_CONTAINER(link, hwm_message, in_peer);
        if (message->serial != serial) continue;
        hwm_dequeue_unexpected(message);
        hwm_message_destroy(message);
        hwm_send_control(peer, HWM_PACKET_CANCEL_ACK, send, true, 0);
        return;
    }
    if (wants_failure_ack) hwm_send_control(peer, HWM_PACKET_CANCEL_ACK, send, false, 0);
}

static __attribute__((noinline)) bool on_other_packet(hwm_peer *peer, const hwm_packet *packet)
{
    hwm_header header = hwm_header_of(packet);
    hwm_request *request = (hwm_request *)(uintptr_t)header.request;
    int64_t amount = header.amount;
    const uint64_t *word = packet->payload;
    switch (header.kind) {
    case HWM_PACKET_MORE: on_more(peer, packet); break;
    case HWM_PACKET_CTS: on_cts(peer, request, amount, *word); break;
    case HWM_PACKET_DATA: on_data(peer, request, packet); break;
    case HWM_PACKET_CTS_BULK: on_cts_bulk(peer, request, amount, *word); break;
    case HWM_PACKET_BULK_DONE: on_bulk_done(request); break;
    case HWM_PACKET_BULK_REFUSED:
        hwm_send_control(peer, HWM_PACKET_CTS, request->transfer.remote, request->transfer.end, header.request);
        break;
    case HWM_PACKET_SINGLE_COPY: hwm_single_copy_write(peer, request, amount, *word); break;
    case HWM_PACKET_SINGLE_COPY_DONE: hwm_single_copy_finish(peer, header.request, amount); break;
    case HWM_PACKET_CREDIT: peer->credit += amount; break;
    case HWM_PACKET_CANCEL: on_cancel(peer, header.request, amount, *word); break;
    case HWM_PACKET_CANCEL_ACK:
        request->transfer.stage = HWM_STAGE_IDLE;
        request->outcome.cancelled = amount;
        hwm_pool_complete(request);
        break;
    default: return on_envelope(peer, packet, false);
    }
    return true;
}

bool hwm_deliver(int world_rank, const hwm_packet *packet)
{
    hwm_peer *peer = &hwm_protocol.peers[world_rank];
    if (HWM_LIKELY(hwm_header_of(packet).kind == HWM_PACKET_EAGER)) return on_envelope(peer, packet, true);
    return on_other_packet(peer, packet);
}

HWM_INLINE void begin_receive(hwm_request *receive)
{
    const hwm_envelope *from = &receive->transfer.envelope;
    if (HWM_UNLIKELY(from->rank == MPI_PROC_NULL)) {
        receive->outcome = HWM_NULL_PROCESS_OUTCOME;
        receive->done = true;
        return;
    }
    hwm_message *message = hwm_list_empty(&hwm_queues.unexpected) ? NULL : hwm_find_unexpected(from);
    if (message) {
        hwm_dequeue_unexpected(message);
        take_message(receive, message);
    } else {
        hwm_post(receive);
    }
}

static int start_receive(hwm_request *receive)
{
    begin_receive(receive);
    return MPI_SUCCESS;
}

static int cancel_receive(hwm_request *receive)
{
    if (receive->transfer.stage != HWM_STAGE_POSTED) return MPI_SUCCESS;
    hwm_unpost(receive);
    receive->transfer.stage = HWM_STAGE_IDLE;
    receive->outcome.cancelled = true;
    hwm_request_complete(receive, MPI_SUCCESS);
    return MPI_SUCCESS;
}

static const hwm_request_type receive_type = {.start = start_receive, .cancel = cancel_receive};

hwm_request *hwm_irecv(const hwm_span *data, const hwm_envelope *from)
{
    hwm_request *receive = hwm_pool_take_transfer(&receive_type, data, from);
    begin_receive(receive);
    return receive;
}

int hwm_recv(const hwm_span *data, const hwm_envelope *from, hwm_outcome *outcome)
{
    return hwm_request_finish(hwm_irecv(data, from), outcome);
}

hwm_request *hwm_recv_init(const hwm_span *data, const hwm_envelope *from)
{
    hwm_request *receive = hwm_pool_take_transfer(&receive_type, data, from);
    receive->persistent = receive->done = true;
    receive->active = false;
    return receive;
}

hwm_request *hwm_imrecv(const hwm_span *data, hwm_message *message)
{
    if (!message) return hwm_irecv(data, &(hwm_envelope){.rank = MPI_PROC_NULL});
    hwm_request *receive = hwm_pool_take_transfer(&receive_type, data, &(hwm_envelope){.comm = message->comm});
    take_message(receive, message);
    return receive;
}
