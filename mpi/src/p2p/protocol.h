/* What the files of p2p/ share: the packets, and what is kept about each peer.
 *
 * A message up to the eager limit goes at once, as EAGER and any number of MORE. A longer or synchronous one makes an
 * OFFER; when a receive matches, it answers ACCEPT and the bytes follow as DATA. Messages to one peer start in order.
 * If both buffers are contiguous and the route takes bulk, the answer is ACCEPT_BULK and the transport moves them.
 * Within a node, two long contiguous buffers are instead copied by the kernel, half by each rank: see split.c.
 *
 * Flow control: an eager message spends credit, which the receiver returns once the message is matched. A sender with
 * no credit makes offers instead. The receiver therefore never has to stop reading, a matching pair of calls always
 * completes, and unexpected messages take bounded memory besides one small record for each unfinished send. */
#ifndef HWM_P2P_PROTOCOL_H
#define HWM_P2P_PROTOCOL_H

#include "p2p/p2p.h"
#include "transport/transport.h"

typedef enum hwm_packet_kind {
    HWM_PACKET_EAGER,       /* envelope; amount: the message's size; payload: its first bytes */
    HWM_PACKET_MORE,        /* payload: the next bytes of the latest eager message */
    HWM_PACKET_OFFER,       /* envelope; amount: the message's size; payload: an hwm_offer */
    HWM_PACKET_ACCEPT,      /* request: the send; amount: the bytes wanted; payload: the receive */
    HWM_PACKET_DATA,        /* request: the receive; payload: its next bytes */
    HWM_PACKET_CREDIT,      /* amount: the credit returned */
    HWM_PACKET_RETRACT,     /* request: a send to cancel; amount: its serial; payload: whether to answer a refusal */
    HWM_PACKET_RETRACTED,   /* request: that send; amount: whether it was cancelled */
    HWM_PACKET_ACCEPT_BULK, /* like ACCEPT, but the payload is the transport's key */
    HWM_PACKET_BULK_MOVED,  /* from this rank's own transport; request: the send or receive that is done */
    HWM_PACKET_SPLIT,       /* request: the send; amount: the bytes wanted; payload: the receive's buffer */
    HWM_PACKET_SPLIT_DONE,  /* request: that send; amount: whether its half was copied */
} hwm_packet_kind;

/** Added to the address of a send that is contiguous and whose route takes bulk. */
enum { HWM_OFFER_IN_BULK = 1 };

typedef struct hwm_header {
    union {
        hwm_context context;
        uint64_t request; /* its address in the process that owns it */
    };
    int source, tag;
    hwm_packet_kind kind;
    int64_t amount; /* 56 bits of it travel */
} hwm_header;

HWM_INLINE hwm_header hwm_header_of(const hwm_packet *packet)
{
    const uint64_t *words = packet->header;
    return (hwm_header){
        .context = words[0],
        .source = (int)(words[1] >> 32),
        .tag = (int)(uint32_t)words[1],
        .kind = (hwm_packet_kind)(words[2] & 0xff),
        .amount = (int64_t)(words[2] >> 8),
    };
}

/** Returns the bytes of payload taken, or HWM_NO_SPACE. */
HWM_INLINE int64_t hwm_send_packet(hwm_route *route, hwm_header header, const void *payload, int64_t bytes)
{
    return route->send(route, header.context, (uint64_t)header.source << 32 | (uint32_t)header.tag,
                       (uint64_t)header.amount << 8 | header.kind, payload, bytes);
}

typedef struct hwm_offer {
    uint64_t send; /* its address, and HWM_OFFER_IN_BULK */
    union {
        hwm_stamp stamp;
        uint64_t buffer; /* the address of data that may be split */
    };
} hwm_offer;

/** The lengths of an offer's payload tell what follows `send`. */
enum { HWM_PLAIN_OFFER = sizeof(uint64_t), HWM_SPLIT_OFFER = 2 * sizeof(uint64_t) };

_Static_assert(sizeof(hwm_offer) <= HWM_SMALL_PAYLOAD, "an offer must not be cut");

/** Of an offer; NULL if it has none. */
HWM_INLINE const hwm_stamp *hwm_packet_stamp(const hwm_packet *packet)
{
    return packet->bytes == sizeof(hwm_offer) ? &((const hwm_offer *)packet->payload)->stamp : NULL;
}

/** Of an offer; 0 if it cannot be split. */
HWM_INLINE uint64_t hwm_packet_buffer(const hwm_packet *packet)
{
    return packet->bytes == HWM_SPLIT_OFFER ? ((const uint64_t *)packet->payload)[1] : 0;
}

/** The credit that an eager message costs besides its bytes: about what it takes to keep an empty one. */
enum { HWM_MESSAGE_OVERHEAD = 128 };

typedef struct hwm_peer {
    /* Sending. */
    hwm_route *route; /* NULL until first needed */
    int64_t credit;
    uint64_t messages_sent;
    bool backlogged; /* one of the three queues waits for room; `backlog` is then in the list of such peers */
    hwm_link backlog;
    hwm_link notes;   /* short packets without an envelope */
    hwm_link outbox;  /* sends that have not started, behind at most one eager send that has */
    hwm_link streams; /* accepted sends */

    /* Receiving. */
    hwm_link posted;     /* receives that name this peer */
    hwm_link unexpected; /* its messages that nothing has matched */
    hwm_link splits;     /* receives that wait for its SPLIT_DONE, in order */
    uint64_t messages_received;
    int64_t credit_owed;
    hwm_request *filling;  /* where MORE goes: to this receive, */
    hwm_message *stashing; /* or else to this unexpected message */
} hwm_peer;

typedef struct hwm_protocol_state {
    hwm_peer *peers; /* by world rank */
    int64_t eager_limit;
    int64_t credit_batch; /* is returned at a time */
    hwm_link backlogged_peers;
    bool receive_completed; /* in the current poll */
} hwm_protocol_state;

extern HWM_HIDDEN hwm_protocol_state hwm_protocol;

HWM_INLINE hwm_peer *hwm_peer_of(const hwm_envelope *envelope)
{
    return &hwm_protocol.peers[envelope->comm->peers->world_ranks[envelope->rank]];
}

HWM_INLINE hwm_request *hwm_request_of(hwm_link *link)
{
    return HWM_CONTAINER(link, hwm_request, transfer.link);
}

/** Take what has arrived. Unlike hwm_progress it runs no task. */
HWM_INLINE bool hwm_protocol_poll(void)
{
    hwm_protocol.receive_completed = false;
    return hwm_transport_poll();
}

/* outbox.c: packets on their way out. */

/** Send a packet that has no envelope, now or when there is room. `word` is its payload. */
void hwm_note(hwm_peer *peer, hwm_packet_kind kind, uint64_t request, int64_t amount, uint64_t word);

/** Queue a send that is at one of the stages that wait for room, and push what can go. */
void hwm_enqueue(hwm_peer *peer, hwm_request *send);

/** Push what waits for room. Returns whether any packet left. */
bool hwm_flush_backlog(void);

/** Ask the receiver to give back a send that has left. */
void hwm_retract(hwm_peer *peer, hwm_request *send);

/* split.c: one copy instead of two. */

/** Whether the offer of a send should name its buffer. */
bool hwm_split_suits(const hwm_peer *peer, const hwm_request *send);

/** Answer an offer that named `buffer`, and copy this rank's half. If it returns false, nothing has happened. */
bool hwm_split_accept(hwm_peer *peer, hwm_request *receive, uint64_t send, uint64_t buffer);

/** What SPLIT and SPLIT_DONE do. */
void hwm_split_push(hwm_peer *peer, const hwm_request *send, int64_t bytes, uint64_t buffer);
void hwm_split_conclude(hwm_peer *peer, uint64_t send, bool pushed);

/* receive.c: packets on their way in. */
bool hwm_deliver(int world_rank, const hwm_packet *packet);

#endif
