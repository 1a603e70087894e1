/* The queues of posted receives and unexpected messages.
 *
 * Both are kept for each peer, so matching costs nothing for what waits on other peers. Wildcard receives have a queue
 * of their own, and serial numbers decide between the two.
 *
 * A search of a short list is the quickest. One that gets past HWM_LONGEST_SEARCH items builds a hash index instead,
 * so matching takes constant amortised time in any order. Posted receives move from their list into the index.
 * Unexpected messages stay listed, and are also indexed for that pattern of wildcards until none is left. */
#ifndef HWM_P2P_MATCH_H
#define HWM_P2P_MATCH_H

#include "p2p/protocol.h"
#include "p2p/queue_map.h"

enum { HWM_LONGEST_SEARCH = 32 };

/** A pattern is a sum of the first two. */
enum { HWM_ANY_PEER = 1, HWM_ANY_TAG = 2, HWM_PATTERNS = 4 };

static inline hwm_match_key hwm_key_of(const hwm_envelope *from)
{
    return (hwm_match_key){from->context, from->rank == MPI_ANY_SOURCE ? NULL : hwm_peer_of(from), from->tag};
}

static inline hwm_match_key hwm_key_in_pattern(hwm_match_key exact, int pattern)
{
    return (hwm_match_key){exact.context, pattern & HWM_ANY_PEER ? NULL : exact.peer,
                           pattern & HWM_ANY_TAG ? MPI_ANY_TAG : exact.tag};
}

struct hwm_message {
    hwm_object object; /* has a handle after a matched probe */
    hwm_link in_peer, in_all, in_index[HWM_PATTERNS];
    hwm_peer *peer;
    hwm_comm *comm; /* retained after a matched probe */
    hwm_header header;
    uint64_t serial; /* among the messages from its peer */
    union {
        uint64_t send;   /* of an RTS */
        int64_t arrived; /* bytes of an eager message */
    };
    uint64_t buffer; /* of an RTS that allows a single copy, or 0 */
    bool has_piggyback;
    _Alignas(hwm_piggyback) char data[]; /* an eager message's bytes, or an RTS's piggyback data */
};

static inline const hwm_piggyback *hwm_message_piggyback(const hwm_message *message)
{
    return message->has_piggyback ? (const hwm_piggyback *)message->data : NULL;
}

/** The checker's hooks for a message with piggyback data: when it enters the unexpected queue, and when it matches. The
 * last is for a partitioned receive that has found its send. */
typedef struct hwm_piggyback_hooks {
    void (*unexpected)(const hwm_message *message, const hwm_piggyback *piggyback);
    void (*matched)(const hwm_request *receive, const hwm_peer *peer, const hwm_piggyback *piggyback);
    void (*paired)(const hwm_request *receive, hwm_span data, const hwm_envelope *from, int64_t sent,
                   const hwm_piggyback *piggyback);
} hwm_piggyback_hooks;

extern HWM_HIDDEN hwm_piggyback_hooks hwm_on_piggyback;

typedef struct hwm_match_queues {
    hwm_link wildcard_receives;
    hwm_link unexpected; /* from all peers, oldest first */
    uint64_t receives_posted;
    hwm_queue_map posted_index, unexpected_index;
    unsigned indexed_patterns; /* of unexpected messages, one bit each */
} hwm_match_queues;

extern HWM_HIDDEN hwm_match_queues hwm_queues;

/* The source need not be compared: a queue belongs to one peer, or the receive takes any. */
HWM_INLINE bool hwm_matches(const hwm_envelope *wanted, const hwm_header *header)
{
    return wanted->context == header->context && (wanted->tag == header->tag || wanted->tag == MPI_ANY_TAG);
}

/** Move all receives of a list into the index. */
HWM_COLD void hwm_index_posted(hwm_link *queue);

/** Dequeue and return the earlier of `listed` and the index's first match. Either may be missing. */
hwm_request *hwm_take_indexed(hwm_request *listed, hwm_match_key exact);

/** Dequeue a posted receive. */
void hwm_unpost(hwm_request *receive);

HWM_INLINE hwm_request *hwm_first_listed(hwm_link *queue, const hwm_header *header)
{
    int searched = 0;
    for (hwm_link *link = queue->next; link != queue; link = link->next) {
        if (hwm_matches(&hwm_request_of(link)->transfer.envelope, header)) return hwm_request_of(link);
        if (HWM_LIKELY(++searched < HWM_LONGEST_SEARCH)) continue;
        hwm_index_posted(queue);
        break;
    }
    return NULL;
}

HWM_INLINE hwm_request *hwm_earlier_posted(hwm_request *one, hwm_request *other)
{
    return other && (!one || other->transfer.serial < one->transfer.serial) ? other : one;
}

/** Dequeue and return the earliest receive that matches a message from `peer`; NULL if none does. */
HWM_INLINE hwm_request *hwm_take_posted(hwm_peer *peer, const hwm_header *header)
{
    hwm_request *named = hwm_first_listed(&peer->posted, header);
    hwm_request *first = hwm_earlier_posted(named, hwm_first_listed(&hwm_queues.wildcard_receives, header));
    if (HWM_UNLIKELY(hwm_queues.posted_index.count))
        return hwm_take_indexed(first, (hwm_match_key){header->context, peer, header->tag});
    if (first) hwm_list_remove(&first->transfer.link);
    return first;
}

HWM_INLINE void hwm_post(hwm_request *receive)
{
    const hwm_envelope *from = &receive->transfer.envelope;
    receive->transfer.serial = ++hwm_queues.receives_posted;
    receive->transfer.stage = HWM_STAGE_POSTED;
    hwm_list_append(from->rank == MPI_ANY_SOURCE ? &hwm_queues.wildcard_receives : &hwm_peer_of(from)->posted,
                    &receive->transfer.link);
}

/** The earliest unexpected message that matches, or NULL. `from` is not MPI_PROC_NULL. */
hwm_message *hwm_find_unexpected(const hwm_envelope *from);

/** Add a message that no posted receive matches to the unexpected queues. */
void hwm_enqueue_unexpected(hwm_peer *peer, const hwm_packet *packet);

/** Take a message out of the queues. */
void hwm_dequeue_unexpected(hwm_message *message);

/** Free a dequeued message, and return its credit to the sender. */
void hwm_message_destroy(hwm_message *message);

HWM_INLINE void hwm_return_credit(hwm_peer *peer, int64_t bytes)
{
    peer->credit_owed += bytes + HWM_MESSAGE_OVERHEAD;
    if (HWM_LIKELY(peer->credit_owed < hwm_protocol.credit_batch)) return;
    hwm_send_control(peer, HWM_PACKET_CREDIT, 0, peer->credit_owed, 0);
    peer->credit_owed = 0;
}

#endif
