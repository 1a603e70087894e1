/* Starting and cancelling sends. */
#include "p2p/buffered.h"
#include "p2p/eager.h"
#include "p2p/quick.h"
#include "util/check_mode.h"

/* What a send achieved before it had a request. Most need none, and the others make theirs while the data travels. */
typedef struct launch {
    hwm_peer *peer;
    hwm_stage stage;
    hwm_send_mode mode;
    int64_t position;
} launch;

HWM_INLINE bool spend_credit(hwm_peer *peer, int64_t bytes)
{
    int64_t cost = bytes + HWM_MESSAGE_OVERHEAD;
    if (HWM_UNLIKELY(peer->credit < cost)) {
        hwm_protocol_poll(); /* a rank that only sends has not yet seen what was returned */
        if (peer->credit < cost) return false;
    }
    peer->credit -= cost;
    return true;
}

hwm_stamp hwm_next_stamp;

/* The library's own messages have other channels, or communicators without a handle. */
HWM_INLINE bool is_stamped(const hwm_envelope *to)
{
    return HWM_UNLIKELY(hwm_cross_rank_checks) && to->context == to->comm->context && to->comm->object.handle;
}

HWM_INLINE launch launch_send(const hwm_span *data, const hwm_envelope *to, hwm_send_mode mode)
{
    if (HWM_UNLIKELY(to->rank == MPI_PROC_NULL)) return (launch){.stage = HWM_STAGE_SETTLED};
    launch result = {.peer = hwm_peer_of(to), .stage = HWM_STAGE_TO_OFFER, .mode = mode};
    int64_t bytes = hwm_span_bytes(*data);
    hwm_peer_connect(result.peer);
    if (bytes > hwm_protocol.eager_limit || mode == HWM_SEND_SYNCHRONOUS || is_stamped(to) ||
        !spend_credit(result.peer, bytes))
        return result;
    result.stage = HWM_STAGE_TO_SEND;
    if (HWM_LIKELY(!result.peer->backlogged))
        result.stage = hwm_send_eagerly(result.peer, data, to, bytes, &result.position);
    return result;
}

HWM_INLINE bool is_finished(launch begun)
{
    return begun.stage == HWM_STAGE_SENT || begun.stage == HWM_STAGE_SETTLED;
}

HWM_INLINE void follow(hwm_request *send, launch begun)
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
    transfer->stamp = is_stamped(&transfer->envelope) ? hwm_next_stamp : (hwm_stamp){0};
    hwm_enqueue(begun.peer, send);
}

static int start_send(hwm_request *send)
{
    hwm_transfer *transfer = &send->transfer;
    if (transfer->mode != HWM_SEND_BUFFERED) {
        follow(send, launch_send(&transfer->data, &transfer->envelope, transfer->mode));
        return MPI_SUCCESS;
    }
    follow(send, (launch){0});
    return hwm_buffer_send(&transfer->data, &transfer->envelope, send);
}

/* A send that has left, even a completed eager one, is cancelled if it still lies unmatched at the receiver. */
static void cancel_transfer(hwm_request *send)
{
    hwm_transfer *transfer = &send->transfer;
    if (transfer->stage == HWM_STAGE_SETTLED || transfer->stage == HWM_STAGE_STREAMING || transfer->cancelling) return;
    hwm_peer *peer = transfer->peer;
    transfer->cancelling = true;
    if (transfer->stage == HWM_STAGE_TO_SEND || transfer->stage == HWM_STAGE_TO_OFFER) {
        if (transfer->stage == HWM_STAGE_TO_SEND) peer->credit += transfer->end + HWM_MESSAGE_OVERHEAD;
        hwm_list_remove(&transfer->link);
        transfer->stage = HWM_STAGE_SETTLED;
        send->outcome.cancelled = true;
        hwm_request_complete(send, MPI_SUCCESS);
    } else if (transfer->stage != HWM_STAGE_SENDING) { /* which the outbox retracts once it has left whole */
        send->done = false;
        hwm_retract(peer, send);
    }
}

static int cancel_send(hwm_request *send)
{
    hwm_request *buffered_copy = send->state;
    if (buffered_copy) send->done = false; /* until the copy's fate is known */
    cancel_transfer(buffered_copy ? buffered_copy : send);
    return MPI_SUCCESS;
}

const hwm_request_type hwm_send_type = {.start = start_send, .cancel = cancel_send};

HWM_INLINE hwm_request *track(const hwm_span *data, const hwm_envelope *to, launch begun)
{
    hwm_request *send = hwm_pool_take_transfer(&hwm_send_type, data, to);
    follow(send, begun);
    return send;
}

int hwm_send(const hwm_span *data, const hwm_envelope *to, hwm_send_mode mode)
{
    if (HWM_UNLIKELY(mode == HWM_SEND_BUFFERED)) return hwm_buffer_send(data, to, NULL);
    launch begun = launch_send(data, to, mode);
    return HWM_LIKELY(is_finished(begun)) ? MPI_SUCCESS : hwm_request_finish(track(data, to, begun), NULL);
}

hwm_request *hwm_isend(const hwm_span *data, const hwm_envelope *to)
{
    return track(data, to, launch_send(data, to, HWM_SEND_STANDARD));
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
    hwm_request *send = track(data, to, (launch){0});
    send->transfer.mode = mode;
    send->persistent = true;
    send->active = false;
    return send;
}
