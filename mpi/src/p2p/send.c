/* Starting and cancelling sends. */
#include "p2p/buffered.h"
#include "p2p/eager.h"
#include "p2p/fast_path.h"
#include "util/check_mode.h"

/* The state of a send before it has a request. Most sends need none, and the others allocate theirs while the data
 * travels. */
typedef struct send_state {
    hwm_peer *peer;
    hwm_stage stage;
    hwm_send_mode mode;
    int64_t position;
} send_state;

HWM_INLINE bool spend_credit(hwm_peer *peer, int64_t bytes)
{
    int64_t cost = bytes + HWM_MESSAGE_OVERHEAD;
    if (HWM_UNLIKELY(peer->credit < cost)) {
        hwm_protocol_poll(); /* a rank that only sends has not read its CREDIT packets */
        if (peer->credit < cost) return false;
    }
    peer->credit -= cost;
    return true;
}

hwm_piggyback hwm_next_piggyback;

/* The library's own messages have other channels, or communicators without a handle. */
HWM_INLINE bool needs_piggyback(const hwm_envelope *to)
{
    return HWM_UNLIKELY(hwm_cross_rank_checks) && to->context == to->comm->context && to->comm->object.handle;
}

HWM_INLINE send_state begin_send(const hwm_span *data, const hwm_envelope *to, hwm_send_mode mode)
{
    if (HWM_UNLIKELY(to->rank == MPI_PROC_NULL)) return (send_state){.stage = HWM_STAGE_IDLE};
    send_state result = {.peer = hwm_peer_of(to), .stage = HWM_STAGE_RTS_QUEUED, .mode = mode};
    int64_t bytes = hwm_span_bytes(*data);
    hwm_peer_connect(result.peer);
    if (bytes > hwm_protocol.eager_limit || mode == HWM_SEND_SYNCHRONOUS || needs_piggyback(to) ||
        !spend_credit(result.peer, bytes))
        return result;
    result.stage = HWM_STAGE_EAGER_QUEUED;
    if (HWM_LIKELY(!result.peer->backlogged))
        result.stage = hwm_send_eagerly(result.peer, data, to, bytes, &result.position);
    return result;
}

HWM_INLINE bool is_finished(send_state begun)
{
    return begun.stage == HWM_STAGE_SENT || begun.stage == HWM_STAGE_IDLE;
}

HWM_INLINE void attach_request(hwm_request *send, send_state begun)
{
    hwm_transfer *transfer = &send->transfer;
    transfer->peer = begun.peer;
    transfer->stage = begun.stage;
    transfer->serial = begun.peer ? begun.peer->messages_sent : 0;
    transfer->cancelling = false;
    if (HWM_LIKELY(is_finished(begun))) {
        send->done = true;
        return;
    }
    transfer->mode = begun.mode;
    transfer->position = begun.position;
    transfer->end = hwm_span_bytes(transfer->data);
    transfer->remote = 0;
    transfer->piggyback = needs_piggyback(&transfer->envelope) ? hwm_next_piggyback : (hwm_piggyback){0};
    hwm_enqueue_send(begun.peer, send);
}

static int start_send(hwm_request *send)
{
    hwm_transfer *transfer = &send->transfer;
    if (transfer->mode != HWM_SEND_BUFFERED) {
        attach_request(send, begin_send(&transfer->data, &transfer->envelope, transfer->mode));
        return MPI_SUCCESS;
    }
    attach_request(send, (send_state){0});
    return hwm_buffer_send(&transfer->data, &transfer->envelope, send);
}

/* A send that has left, even a completed eager one, is cancelled if it still lies unmatched at the receiver. */
static void cancel_transfer(hwm_request *send)
{
    hwm_transfer *transfer = &send->transfer;
    if (transfer->stage == HWM_STAGE_IDLE || transfer->stage == HWM_STAGE_STREAMING || transfer->cancelling) return;
    hwm_peer *peer = transfer->peer;
    transfer->cancelling = true;
    if (transfer->stage == HWM_STAGE_EAGER_QUEUED || transfer->stage == HWM_STAGE_RTS_QUEUED) {
        if (transfer->stage == HWM_STAGE_EAGER_QUEUED) peer->credit += transfer->end + HWM_MESSAGE_OVERHEAD;
        hwm_list_remove(&transfer->link);
        transfer->stage = HWM_STAGE_IDLE;
        send->outcome.cancelled = true;
        hwm_request_complete(send, MPI_SUCCESS);
    } else if (transfer->stage != HWM_STAGE_SENDING) { /* the send queue cancels that one once it has left whole */
        send->done = false;
        hwm_send_cancel(peer, send);
    }
}

static int cancel_send(hwm_request *send)
{
    hwm_request *buffered_copy = send->state;
    if (buffered_copy) send->done = false; /* until the copy is received or cancelled */
    cancel_transfer(buffered_copy ? buffered_copy : send);
    return MPI_SUCCESS;
}

const hwm_request_type hwm_send_type = {.start = start_send, .cancel = cancel_send};

HWM_INLINE hwm_request *create_request(const hwm_span *data, const hwm_envelope *to, send_state begun)
{
    hwm_request *send = hwm_pool_take_transfer(&hwm_send_type, data, to);
    attach_request(send, begun);
    return send;
}

int hwm_send(const hwm_span *data, const hwm_envelope *to, hwm_send_mode mode)
{
    if (HWM_UNLIKELY(mode == HWM_SEND_BUFFERED)) return hwm_buffer_send(data, to, NULL);
    send_state begun = begin_send(data, to, mode);
    return HWM_LIKELY(is_finished(begun)) ? MPI_SUCCESS : hwm_request_finish(create_request(data, to, begun), NULL);
}

hwm_request *hwm_isend(const hwm_span *data, const hwm_envelope *to)
{
    return create_request(data, to, begin_send(data, to, HWM_SEND_STANDARD));
}

int hwm_isend_as(const hwm_span *data, const hwm_envelope *to, hwm_send_mode mode, hwm_request **request)
{
    hwm_request *send = hwm_pool_take_transfer(&hwm_send_type, data, to);
    send->transfer.mode = mode;
    int error = start_send(send);
    if (error)
        hwm_request_release(send);
    else
        *request = send;
    return error;
}

hwm_request *hwm_send_init(const hwm_span *data, const hwm_envelope *to, hwm_send_mode mode)
{
    hwm_request *send = create_request(data, to, (send_state){0});
    send->transfer.mode = mode;
    send->persistent = true;
    send->active = false;
    return send;
}
