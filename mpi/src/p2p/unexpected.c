/* Messages that came before their receives, and probing for them. */
#include "p2p/match.h"
#include "p2p/pool.h"

#include <stdlib.h>

hwm_match_queues hwm_queues;
hwm_piggyback_hooks hwm_on_piggyback;

static void add_to_index(hwm_message *message, int pattern)
{
    hwm_match_key exact = {message->header.context, message->peer, message->header.tag};
    hwm_queue_map_append(&hwm_queues.unexpected_index, hwm_key_in_pattern(exact, pattern), &message->in_index[pattern]);
}

static bool is_indexed(int pattern)
{
    return hwm_queues.indexed_patterns >> pattern & 1;
}

static hwm_message *find_indexed(const hwm_envelope *from, int pattern)
{
    if (!is_indexed(pattern))
        for (hwm_link *link = hwm_queues.unexpected.next; link != &hwm_queues.unexpected; link = link->next)
            add_to_index(HWM_CONTAINER(link, hwm_message, in_all), pattern);
    hwm_queues.indexed_patterns |= 1U << pattern;
    hwm_link *link = hwm_queue_map_first(&hwm_queues.unexpected_index, hwm_key_of(from));
    return link ? HWM_CONTAINER(link - pattern, hwm_message, in_index) : NULL;
}

hwm_message *hwm_find_unexpected(const hwm_envelope *from)
{
    bool any = from->rank == MPI_ANY_SOURCE;
    int pattern = (any ? HWM_ANY_PEER : 0) + (from->tag == MPI_ANY_TAG ? HWM_ANY_TAG : 0);
    int searches_left = is_indexed(pattern) ? 0 : HWM_LONGEST_SEARCH;
    hwm_link *queue = any ? &hwm_queues.unexpected : &hwm_peer_of(from)->unexpected;
    for (hwm_link *link = queue->next; link != queue; link = link->next) {
        if (searches_left-- == 0) return find_indexed(from, pattern);
        hwm_message *message =
            any ? HWM_CONTAINER(link, hwm_message, in_all) : HWM_CONTAINER(link, hwm_message, in_peer);
        if (hwm_matches(from, &message->header)) return message;
    }
    return NULL;
}

void hwm_enqueue_unexpected(hwm_peer *peer, const hwm_packet *packet)
{
    hwm_header header = hwm_header_of(packet);
    bool eager = header.kind == HWM_PACKET_EAGER;
    hwm_message *message = hwm_reallocate(NULL, 1, sizeof *message + (eager ? header.amount : packet->bytes));
    *message = (hwm_message){.peer = peer, .header = header, .serial = peer->messages_received};
    hwm_list_append(&peer->unexpected, &message->in_peer);
    hwm_list_append(&hwm_queues.unexpected, &message->in_all);
    for (int pattern = 0; hwm_queues.indexed_patterns >> pattern; pattern++)
        if (is_indexed(pattern)) add_to_index(message, pattern);
    hwm_tasks_notice_message(header.context);
    if (!eager) {
        message->send = *(const uint64_t *)packet->payload;
        message->buffer = hwm_packet_buffer(packet);
        const hwm_piggyback *piggyback = hwm_packet_piggyback(packet);
        if (!piggyback) return;
        message->has_piggyback = true;
        memcpy(message->data, piggyback, sizeof *piggyback);
        hwm_on_piggyback.unexpected(message, piggyback);
        return;
    }
    hwm_move(message->data, packet->payload, packet->bytes);
    message->arrived = packet->bytes;
    peer->filling_receive = NULL;
    peer->filling_unexpected = message;
}

void hwm_dequeue_unexpected(hwm_message *message)
{
    hwm_list_remove(&message->in_peer);
    hwm_list_remove(&message->in_all);
    for (int pattern = 0; hwm_queues.indexed_patterns >> pattern; pattern++)
        if (is_indexed(pattern)) hwm_queue_map_remove(&hwm_queues.unexpected_index, &message->in_index[pattern]);
    if (hwm_list_empty(&hwm_queues.unexpected)) hwm_queues.indexed_patterns = 0;
}

void hwm_message_destroy(hwm_message *message)
{
    if (message->header.kind == HWM_PACKET_EAGER) hwm_return_credit(message->peer, message->header.amount);
    if (message->comm) {
        hwm_object_retire(&message->object);
        hwm_comm_release(message->comm);
    }
    free(message);
}

static hwm_message *describe_first(const hwm_envelope *from, hwm_outcome *outcome)
{
    hwm_message *message = hwm_find_unexpected(from);
    if (!message || !outcome) return message;
    const hwm_header *header = &message->header;
    *outcome = (hwm_outcome){.bytes = header->amount, .source = header->source, .tag = header->tag};
    return message;
}

bool hwm_iprobe(const hwm_envelope *from, hwm_outcome *outcome)
{
    if (from->rank != MPI_PROC_NULL) return describe_first(from, outcome);
    if (outcome) *outcome = HWM_NULL_PROCESS_OUTCOME;
    return true;
}

MPI_Message hwm_mprobe(const hwm_envelope *from, hwm_outcome *outcome)
{
    if (from->rank == MPI_PROC_NULL) {
        *outcome = HWM_NULL_PROCESS_OUTCOME;
        return MPI_MESSAGE_NO_PROC;
    }
    hwm_message *message = describe_first(from, outcome);
    if (!message) return NULL;
    hwm_dequeue_unexpected(message);
    message->comm = from->comm;
    hwm_comm_retain(from->comm);
    return hwm_object_publish(&message->object, HWM_KIND_MESSAGE);
}

hwm_comm *hwm_message_comm(const hwm_message *message)
{
    return message->comm;
}
