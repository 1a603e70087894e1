/* Packets between ranks: reliable, and in order for each pair. A transport knows nothing of what they mean. */
#ifndef HWM_TRANSPORT_TRANSPORT_H
#define HWM_TRANSPORT_TRANSPORT_H

#include "util/base.h"

enum {
    HWM_HEADER_WORDS = 3,
    HWM_SMALL_PAYLOAD = 32, /* is never cut, and shares a cache line with the header */
    HWM_NO_SPACE = -1,      /* until the peer has polled */
};

/** What has arrived, in the transport's own memory. The payload is 8-aligned. */
typedef struct hwm_packet {
    const uint64_t *header;
    const void *payload;
    int64_t bytes; /* of payload */
} hwm_packet;

/** A long payload that goes from the sender's memory to the receiver's without being cut into packets. When one side
 *  is done with its memory, its handler gets an empty packet with this header, as if from the peer.
 *
 *  If the network cannot read the sender's memory, only the receiver gets that packet, with `refusal` for its last
 *  word. Nothing has moved then. */
typedef struct hwm_bulk {
    void *data;
    int64_t bytes;
    uint64_t header[HWM_HEADER_WORDS];
    uint64_t refusal;
} hwm_bulk;

/** The connection to one peer. A transport embeds it in what it keeps about that peer. */
typedef struct hwm_route {
    /** Send one packet, whose header is the three words. The transport cuts a long payload to the length that
     *  pipelines best. Returns the bytes of payload taken, or HWM_NO_SPACE. */
    int64_t (*send)(struct hwm_route *route, uint64_t first, uint64_t second, uint64_t third, const void *payload,
                    int64_t bytes);
    /** What `send` would return, for a caller that has yet to gather the payload. That much is then sure to go. */
    int64_t (*space)(struct hwm_route *route, int64_t bytes);
    /** NULL where packets are quickest. Returns the key that the peer must give to `send_bulk`, or 0 to decline. */
    uint64_t (*expect_bulk)(struct hwm_route *route, const hwm_bulk *bulk);
    void (*send_bulk)(struct hwm_route *route, const hwm_bulk *bulk, uint64_t key);
} hwm_route;

/** Takes a packet, which lasts until it returns. False leaves it, and those behind it, for the next poll.
 *  It may send but must not poll. */
typedef bool hwm_packet_handler(int world_rank, const hwm_packet *packet);

/** Whether the job has several nodes. A poll is then likely to cost a system call. */
extern HWM_HIDDEN bool hwm_multi_node;

/** How this rank reaches other nodes, as in "tcp on eth0". NULL on one node. */
const char *hwm_transport_network(void);

/** Collective if the job has several nodes, and otherwise local. */
void hwm_transport_start(hwm_packet_handler *handler);
void hwm_transport_stop(void);

/** Open the route to a rank, this one included. Once for each rank, when first needed. Local. */
hwm_route *hwm_transport_connect(int world_rank);

/** Give the handler a bounded number of the packets that have come. Returns whether it took any. */
bool hwm_transport_poll(void);

/** Call at the start of a wait: it warms the cache for the next send. */
void hwm_transport_prepare(void);

/** Sleeping takes two steps, with a last test of the awaited condition and a poll between them. Arming the doorbell
 *  returns a non-zero token. Sleep ends at a packet, at hwm_wake, or, if `for_space`, when a peer takes a packet; it
 *  may also end spuriously. It needs no lock. */
uint32_t hwm_transport_arm_doorbell(bool for_space);
void hwm_transport_sleep(uint32_t token, bool first);

/** Whether nothing has woken this rank since it got the token. */
bool hwm_transport_token_is_current(uint32_t token);

#endif
