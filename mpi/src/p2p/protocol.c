/* Setting messaging up and taking it down. */
#include "boot/boot.h"
#include "p2p/match.h"
#include "p2p/pool.h"
#include "p2p/progress.h"

#include <stdlib.h>

hwm_protocol_state hwm_protocol;

static void (*arrival_observer)(const hwm_arrival *message);

void hwm_observe_arrivals(void (*observer)(const hwm_arrival *message))
{
    arrival_observer = observer;
}

/* Replaces hwm_deliver while there is an observer, so that the usual path has no test for one. */
static bool deliver_observed(int world_rank, const hwm_packet *packet)
{
    hwm_header header = hwm_header_of(packet);
    const hwm_link *newest = hwm_queues.unexpected.previous;
    if (!hwm_deliver(world_rank, packet)) return false;
    if (header.kind != HWM_PACKET_EAGER && header.kind != HWM_PACKET_RTS) return true;
    arrival_observer(&(hwm_arrival){
        .source = world_rank,
        .tag = header.tag,
        .bytes = header.amount,
        .channel = (hwm_channel)(header.context % HWM_CHANNELS),
        .eager = header.kind == HWM_PACKET_EAGER,
        .unexpected = hwm_queues.unexpected.previous != newest,
    });
    return true;
}

/* Each peer gets an equal part of the limit, but always enough for a few of the longest eager messages. */
static int64_t credit_for_each_peer(void)
{
    int64_t limit = hwm_setting("HALOWAVE_MPI_UNEXPECTED_LIMIT", 64 << 20, (int64_t)1 << 40);
    int64_t least = 4 * (hwm_protocol.eager_limit + HWM_MESSAGE_OVERHEAD);
    return limit / hwm_this_job.size > least ? limit / hwm_this_job.size : least;
}

void hwm_p2p_start(void)
{
    /* Up to here the round trip of a rendezvous costs more than the extra copy of a message that comes early. */
    hwm_protocol.eager_limit = hwm_setting("HALOWAVE_MPI_EAGER_LIMIT", 64 << 10, 1 << 30);
    int64_t credit = credit_for_each_peer();
    hwm_protocol.credit_batch = credit / 4;
    hwm_protocol.peers = hwm_allocate(hwm_this_job.size, sizeof *hwm_protocol.peers);
    for (hwm_peer *peer = hwm_protocol.peers; peer < hwm_protocol.peers + hwm_this_job.size; peer++) {
        peer->credit = credit;
        hwm_list_init(&peer->control_queue);
        hwm_list_init(&peer->send_queue);
        hwm_list_init(&peer->data_queue);
        hwm_list_init(&peer->single_copies);
        hwm_list_init(&peer->posted);
        hwm_list_init(&peer->unexpected);
    }
    hwm_list_init(&hwm_protocol.backlogged_peers);
    hwm_list_init(&hwm_queues.wildcard_receives);
    hwm_list_init(&hwm_queues.unexpected);
    hwm_transport_start(arrival_observer ? deliver_observed : hwm_deliver);
}

/* A dissemination barrier. */
bool hwm_p2p_any_rank(bool flag)
{
    int rank = hwm_world.rank, size = hwm_world.size;
    for (int distance = 1; distance < size; distance *= 2) {
        bool theirs = false;
        hwm_span outgoing = hwm_span_of_bytes(&flag, sizeof flag), incoming = hwm_span_of_bytes(&theirs, sizeof theirs);
        hwm_envelope to = hwm_envelope_on(&hwm_world, HWM_CHANNEL_CORE, (rank + distance) % size, 0);
        hwm_envelope from = hwm_envelope_on(&hwm_world, HWM_CHANNEL_CORE, (rank - distance + size) % size, 0);
        hwm_sendrecv(&outgoing, &to, &incoming, &from, NULL);
        flag |= theirs;
    }
    return flag;
}

/* Frees items that begin `offset` bytes before their links. */
static void free_all(hwm_link *list, size_t offset)
{
    for (hwm_link *link = list->next, *next; link != list; link = next) {
        next = link->next;
        free((char *)link - offset);
    }
}

/* Until the barrier's end a rank keeps making progress for its peers, which may still be receiving sends that it has
 * freed, or cancelling theirs. */
void hwm_p2p_stop(void)
{
    hwm_p2p_any_rank(false);
    free_all(&hwm_queues.unexpected, offsetof(hwm_message, in_all));
    for (hwm_peer *peer = hwm_protocol.peers; peer < hwm_protocol.peers + hwm_this_job.size; peer++) {
        free_all(&peer->control_queue, 0);
        free(peer->copy_timing);
    }
    free(hwm_protocol.peers);
    hwm_queue_map_clear(&hwm_queues.posted_index);
    hwm_queue_map_clear(&hwm_queues.unexpected_index);
    hwm_tasks_stop();
    hwm_pool_clear();
    hwm_transport_stop();
}
