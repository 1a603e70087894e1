/* Outgoing packets, and the queues where they wait for space in the transport. */
#include "p2p/eager.h"
#include "p2p/pool.h"
#include "p2p/progress.h"

#include <stdlib.h>

typedef struct control_packet {
    hwm_link link;
    hwm_header header;
    uint64_t word;
} control_packet;

static bool moved; /* a packet has left since hwm_flush_backlog began */

/* Gathering into a buffer that stays in this core's cache, and copying that in whole lines, beats gathering straight
 * into lines that the receiver holds. */
int64_t hwm_send_gathered(hwm_route *route, hwm_header header, const hwm_span *data, int64_t position, int64_t bytes)
{
    static _Alignas(HWM_CACHE_LINE) char gathered[64 << 10];
    int64_t most = route->send_bulk ? sizeof gathered : 4096; /* on the network, each packet is costly */
    int64_t taken = route->space(route, bytes < most ? bytes : most);
    if (taken == HWM_NO_SPACE) return taken;
    hwm_pack(*data, position, gathered, taken);
    return hwm_send_packet(route, header, gathered, taken);
}

int64_t hwm_stream(hwm_peer *peer, hwm_packet_kind kind, uint64_t request, const hwm_span *data, int64_t position,
                   int64_t end)
{
    hwm_header header = {.request = request, .kind = kind};
    while (position < end) {
        int64_t taken = hwm_send_piece(peer->route, header, data, position, end - position);
        if (taken == HWM_NO_SPACE) break;
        position += taken;
        moved = true;
    }
    return position;
}

static bool push_payload(hwm_peer *peer, hwm_header header, const void *payload, size_t bytes)
{
    if (hwm_send_packet(peer->route, header, payload, bytes) == HWM_NO_SPACE) return false;
    moved = true;
    return true;
}

static bool push_rts(hwm_peer *peer, hwm_request *send)
{
    hwm_header header = hwm_header_for(&send->transfer.envelope, HWM_PACKET_RTS, send->transfer.end);
    bool in_bulk = peer->route->send_bulk && hwm_span_is_contiguous(send->transfer.data);
    hwm_rts rts = {.send = (uintptr_t)send | (in_bulk ? HWM_RTS_IN_BULK : 0), .piggyback = send->transfer.piggyback};
    size_t bytes = rts.piggyback.caller                ? sizeof rts
                   : hwm_single_copy_suits(peer, send) ? HWM_SINGLE_COPY_RTS
                                                       : HWM_PLAIN_RTS;
    if (bytes == HWM_SINGLE_COPY_RTS) rts.buffer = (uintptr_t)hwm_span_start(send->transfer.data);
    if (!push_payload(peer, header, &rts, bytes)) return false;
    send->transfer.serial = ++peer->messages_sent;
    send->transfer.stage = HWM_STAGE_RTS_SENT;
    return true;
}

/* Returns whether the send needs no more space. */
static bool push(hwm_peer *peer, hwm_request *send)
{
    hwm_transfer *transfer = &send->transfer;
    if (transfer->stage == HWM_STAGE_RTS_QUEUED) return push_rts(peer, send);
    if (transfer->stage == HWM_STAGE_EAGER_QUEUED) {
        transfer->stage =
            hwm_send_eagerly(peer, &transfer->data, &transfer->envelope, transfer->end, &transfer->position);
        transfer->serial = peer->messages_sent;
        moved |= transfer->stage != HWM_STAGE_EAGER_QUEUED;
        return transfer->stage == HWM_STAGE_SENT;
    }
    bool eager = transfer->stage == HWM_STAGE_SENDING;
    transfer->position = hwm_stream(peer, eager ? HWM_PACKET_MORE : HWM_PACKET_DATA, transfer->remote, &transfer->data,
                                    transfer->position, transfer->end);
    if (transfer->position < transfer->end) return false;
    transfer->stage = eager ? HWM_STAGE_SENT : HWM_STAGE_IDLE;
    return true;
}

/* Each of these returns whether it has emptied its queue. */
static bool flush_control_queue(hwm_peer *peer)
{
    while (!hwm_list_empty(&peer->control_queue)) {
        control_packet *first = HWM_CONTAINER(peer->control_queue.next, control_packet, link);
        if (!push_payload(peer, first->header, &first->word, sizeof first->word)) return false;
        hwm_list_remove(&first->link);
        free(first);
    }
    return true;
}

static bool flush_sends(hwm_peer *peer, hwm_link *queue)
{
    while (!hwm_list_empty(queue)) {
        hwm_request *send = hwm_request_of(queue->next);
        if (!push(peer, send)) return false;
        hwm_list_remove(&send->transfer.link);
        if (send->transfer.stage == HWM_STAGE_SENT && send->transfer.cancelling)
            hwm_send_cancel(peer, send);
        else if (send->transfer.stage != HWM_STAGE_RTS_SENT)
            hwm_pool_complete(send);
    }
    return true;
}

static void set_backlogged(hwm_peer *peer, bool backlogged)
{
    if (backlogged == peer->backlogged) return;
    peer->backlogged = backlogged;
    if (backlogged) {
        hwm_list_append(&hwm_protocol.backlogged_peers, &peer->backlog);
        hwm_wake_local_threads();
    } else {
        hwm_list_remove(&peer->backlog);
    }
}

/* Control packets and new messages go first, so that a long stream delays neither. */
static void flush(hwm_peer *peer)
{
    bool emptied =
        flush_control_queue(peer) && flush_sends(peer, &peer->send_queue) && flush_sends(peer, &peer->data_queue);
    set_backlogged(peer, !emptied || !hwm_list_empty(&peer->control_queue));
}

bool hwm_flush_backlog(void)
{
    moved = false;
    hwm_link *peers = &hwm_protocol.backlogged_peers;
    for (hwm_link *link = peers->next, *next; link != peers; link = next) {
        next = link->next;
        flush(HWM_CONTAINER(link, hwm_peer, backlog));
    }
    return moved;
}

void hwm_enqueue_send(hwm_peer *peer, hwm_request *send)
{
    bool has_cts = send->transfer.stage == HWM_STAGE_STREAMING;
    hwm_list_append(has_cts ? &peer->data_queue : &peer->send_queue, &send->transfer.link);
    flush(peer);
}

void hwm_send_control(hwm_peer *peer, hwm_packet_kind kind, uint64_t request, int64_t amount, uint64_t word)
{
    hwm_header header = {.request = request, .kind = kind, .amount = amount};
    hwm_peer_connect(peer);
    if (hwm_list_empty(&peer->control_queue) && push_payload(peer, header, &word, sizeof word)) return;
    control_packet *kept = hwm_allocate(1, sizeof *kept);
    *kept = (control_packet){.header = header, .word = word};
    hwm_list_append(&peer->control_queue, &kept->link);
    set_backlogged(peer, true);
}

/* An RTS that has matched meanwhile gets a CTS, and its request may be freed before a negative CANCEL_ACK arrives. So
 * only an eager send asks for one. */
void hwm_send_cancel(hwm_peer *peer, hwm_request *send)
{
    bool wants_failure_ack = send->transfer.stage == HWM_STAGE_SENT;
    hwm_send_control(peer, HWM_PACKET_CANCEL, (uintptr_t)send, (int64_t)send->transfer.serial, wants_failure_ack);
}
