/* What the files of p2p/ share: the packets, and what is kept about each peer.
 *
 * A message up to the eager limit goes at once, as EAGER and any number of MORE. A longer or synchronous one uses a
 * rendezvous: the sender sends RTS (request to send), a matching receive answers CTS (clear to send), and the bytes
 * follow as DATA. Messages to one peer start in order. If both buffers are contiguous and the route has bulk transfers,
 * the answer is CTS_BULK and the transport moves the bytes. Within a node, two long contiguous buffers may instead
 * be copied by the kernel, half by each rank: see single_copy.c.
 *
 * Flow control: an eager message spends credit, which the receiver returns once the message is matched. A sender with
 * no credit uses the rendezvous instead. The receiver therefore never has to stop reading, a matching pair of calls
 * always completes, and unexpected messages take bounded memory besides one small record for each unfinished send. */
#ifndef HWM_P2P_PROTOCOL_H
#define HWM_P2P_PROTOCOL_H

#include "p2p/p2p.h"
#include "transport/transport.h"

typedef enum hwm_packet_kind {
    HWM_PACKET_EAGER,      /* envelope; amount: the message's size; payload: its first bytes */
    HWM_PACKET_MORE,       /* payload: the next bytes of the latest eager message */
    HWM_PACKET_RTS,        /* envelope; amount: the message's size; payload: an hwm_rts */
    HWM_PACKET_CTS,        /* request: the send; amount: the bytes wanted; payload: the receive */
    HWM_PACKET_DATA,       /* request: the receive; payload: its next bytes */
    HWM_PACKET_CREDIT,     /* amount: the credit returned */
    HWM_PACKET_CANCEL,     /* request: a send to cancel; amount: its serial; payload: whether to acknowledge failure */
    HWM_PACKET_CANCEL_ACK, /* request: that send; amount: whether it was cancelled */
    HWM_PACKET_CTS_BULK,   /* like CTS, but the payload is the transport's key */
    HWM_PACKET_BULK_DONE,  /* from this rank's own transport; request: the send or receive that is done */
    HWM_PACKET_BULK_REFUSED,     /* likewise; request: a receive that must ask again, with a CTS */
    HWM_PACKET_SINGLE_COPY,      /* request: the send; amount: the bytes wanted; payload: the receive's buffer */
    HWM_PACKET_SINGLE_COPY_DONE, /* request: that send; amount: whether its half was copied */
} hwm_packet_kind;

/** Added to the address of a send that is contiguous and whose route takes bulk. */
enum { HWM_RTS_IN_BULK = 1 };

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

typedef struct hwm_rts {
    uint64_t send; /* its address, and HWM_RTS_IN_BULK */
    union {
        hwm_piggyback piggyback;
        uint64_t buffer; /* the address of the data, for a single copy */
    };
} hwm_rts;

/** The length of an RTS's payload tells what follows `send`. */
enum { HWM_PLAIN_RTS = sizeof(uint64_t), HWM_SINGLE_COPY_RTS = 2 * sizeof(uint64_t) };

_Static_assert(sizeof(hwm_rts) <= HWM_SMALL_PAYLOAD, "an RTS must not be cut");

/** Of an RTS; NULL if it has none. */
HWM_INLINE const hwm_piggyback *hwm_packet_piggyback(const hwm_packet *packet)
{
    return packet->bytes == sizeof(hwm_rts) ? &((const hwm_rts *)packet->payload)->piggyback : NULL;
}

/** Of an RTS; 0 if it allows no single copy. */
HWM_INLINE uint64_t hwm_packet_buffer(const hwm_packet *packet)
{
    return packet->bytes == HWM_SINGLE_COPY_RTS ? ((const uint64_t *)packet->payload)[1] : 0;
}

/** The credit that an eager message costs besides its bytes: for the record of an unexpected message. */
enum { HWM_MESSAGE_OVERHEAD = 128 };

typedef struct hwm_peer {
    /* Sending. */
    hwm_route *route; /* NULL until first needed */
    int64_t credit;
    uint64_t messages_sent;
    bool backlogged; /* one of the three queues waits for space; `backlog` is then in the list of such peers */
    hwm_link backlog;
    hwm_link control_queue; /* short packets without an envelope */
    hwm_link send_queue;    /* sends that have not started, behind at most one eager send that has */
    hwm_link data_queue;    /* sends that have their CTS */

    /* Receiving. */
    hwm_link posted;                     /* receives that name this peer */
    hwm_link unexpected;                 /* its messages that nothing has matched */
    hwm_link single_copies;              /* receives that wait for its SINGLE_COPY_DONE, in order */
    struct hwm_copy_timing *copy_timing; /* single_copy.c; NULL until it sends a long message */
    uint64_t messages_received;
    int64_t credit_owed;
    hwm_request *filling_receive;    /* where MORE goes: to this receive, */
    hwm_message *filling_unexpected; /* or else to this unexpected message */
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

/* send_queue.c: outgoing packets. */

/** Send a control packet, which has no envelope, now or when there is space. `word` is its payload. */
void hwm_send_control(hwm_peer *peer, hwm_packet_kind kind, uint64_t request, int64_t amount, uint64_t word);

/** Queue a send that is at one of the stages that wait for space, and push what can go. */
void hwm_enqueue_send(hwm_peer *peer, hwm_request *send);

/** Push what waits for space. Returns whether any packet left. */
bool hwm_flush_backlog(void);

/** Ask the receiver to cancel a send that has left. */
void hwm_send_cancel(hwm_peer *peer, hwm_request *send);

/* single_copy.c: long messages within a node, by CMA. */

/** Whether the RTS of a send should name its buffer. */
bool hwm_single_copy_suits(const hwm_peer *peer, const hwm_request *send);

/** Answer an RTS that named `buffer`, and copy this rank's half. If it returns false, answer with a CTS. */
bool hwm_single_copy_start(hwm_peer *peer, hwm_request *receive, uint64_t send, uint64_t buffer);

/** A rendezvous has ended. `receive` is only compared, so it may be gone. */
void hwm_copy_timing_stop(hwm_peer *peer, const hwm_request *receive);

/** The handlers of SINGLE_COPY and SINGLE_COPY_DONE. */
void hwm_single_copy_write(hwm_peer *peer, const hwm_request *send, int64_t bytes, uint64_t buffer);
void hwm_single_copy_finish(hwm_peer *peer, uint64_t send, bool pushed);

/* receive.c: incoming packets. */
bool hwm_deliver(int world_rank, const hwm_packet *packet);

#endif
