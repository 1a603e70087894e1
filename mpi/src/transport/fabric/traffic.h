/* What the files of fabric/ share: frames, and what is kept about each rank on another node.
 *
 * A frame is one datagram, and carries one packet or one control message of the monitor. Packets are numbered for each
 * pair, because completions come in any order. Everything here is guarded by hwm_traffic.lock, since the monitor's
 * thread drives the endpoint while the program computes. That thread never calls the packet handler. */
#ifndef HWM_TRANSPORT_FABRIC_TRAFFIC_H
#define HWM_TRANSPORT_FABRIC_TRAFFIC_H

#include "transport/fabric/endpoint.h"
#include "transport/transport.h"
#include "util/list.h"

#include <pthread.h>

typedef enum hwm_frame_kind {
    HWM_FRAME_PACKET,
    HWM_FRAME_HEARTBEAT,
    HWM_FRAME_ABORT, /* the first header word is the status */
} hwm_frame_kind;

typedef struct hwm_frame {
    uint32_t source : 30, kind : 2;
    uint32_t number;
    uint64_t header[HWM_HEADER_WORDS];
    char payload[];
} hwm_frame;

typedef struct hwm_remote {
    hwm_route route;
    int rank;
    bool has_address;
    uint64_t address;
    size_t max_payload; /* that fits the frames of both sides */
    uint32_t packets_sent, packets_received;
    int frames_out;        /* with packets, that are in `waiting` or with the provider */
    hwm_link waiting;      /* entries that the provider has yet to take */
    hwm_link stalled;      /* in hwm_traffic.stalled while there are any */
    hwm_link out_of_order; /* entries that arrived out of order, sorted by number */

    /* For the monitor. */
    bool heard;          /* ever */
    bool refusing;       /* the provider did not take the last send although it held none for this rank */
    int sends_posted;    /* sends that the provider holds */
    int64_t silent_for;  /* milliseconds */
    int64_t stalled_for; /* milliseconds */
    int64_t bulk_due;    /* bytes */
} hwm_remote;

typedef enum hwm_fabric_entry_kind {
    HWM_ENTRY_OUTGOING,  /* a frame in the pool of sends */
    HWM_ENTRY_INCOMING,  /* a frame in the pool of receives */
    HWM_ENTRY_HEAP_COPY, /* a frame that has arrived, on the heap */
    HWM_ENTRY_BULK_OUT,  /* on the heap, with an empty frame to announce the end; of no bytes if refused */
    HWM_ENTRY_BULK_IN,
} hwm_fabric_entry_kind;

/** A frame or a bulk transfer in flight. It is in one list at a time. */
typedef struct hwm_fabric_entry {
    hwm_work_request work;
    hwm_link link;
    hwm_fabric_entry_kind kind;
    hwm_remote *remote;
    hwm_frame *frame;
    size_t payload_bytes;
    uint64_t refusal; /* as in hwm_bulk */
} hwm_fabric_entry;

typedef struct hwm_traffic_state {
    pthread_mutex_t lock;
    hwm_endpoint_limits limits;
    hwm_link arrived; /* entries for the handler, in order */
    hwm_link stalled; /* remotes */

    /* For the monitor. */
    bool polled;         /* by the program, since the monitor's last tick */
    int control_frames;  /* its frames that have not completed */
    int abort_status;    /* that another node has sent, or -1 */
    const char *failure; /* the first that the provider has reported, or NULL */
    hwm_remote *failed;  /* whom it concerns, or NULL */
} hwm_traffic_state;

extern HWM_HIDDEN hwm_traffic_state hwm_traffic;

static inline hwm_fabric_entry *hwm_fabric_entry_of(hwm_link *link)
{
    return HWM_CONTAINER(link, hwm_fabric_entry, link);
}

/** Opens the endpoint. Every remote will start with a copy of `route`. */
void hwm_traffic_start(hwm_route route);
void hwm_traffic_stop(void);

hwm_remote *hwm_remote_of(int world_rank);

/** The same, for sending to. It may ask Slurm for the address, so not while another thread is in hwm_boot_fence. */
hwm_remote *hwm_remote_resolve(int world_rank);

/** Whether hwm_traffic_send can take a frame. It stays so until then, even if the monitor sends meanwhile. */
bool hwm_traffic_has_space(const hwm_remote *remote, hwm_frame_kind kind);

/** Copies a frame, and sends it now or as soon as the provider takes it. */
void hwm_traffic_send(hwm_remote *remote, hwm_frame_kind kind, const uint64_t header[HWM_HEADER_WORDS],
                      const void *payload, size_t bytes);

/** As in hwm_route. */
uint64_t hwm_traffic_expect_bulk(hwm_remote *remote, const hwm_bulk *bulk);
void hwm_traffic_send_bulk(hwm_remote *remote, const hwm_bulk *bulk, uint64_t key);

/** Whether a send or a bulk transfer has yet to complete. */
bool hwm_traffic_in_flight(void);

/** Drives the endpoint once. Returns whether anything completed or left. */
bool hwm_traffic_advance(void);

/** An entry with space for a frame, to be released with free. */
hwm_fabric_entry *hwm_fabric_entry_create(hwm_fabric_entry_kind kind, hwm_remote *remote, size_t payload_bytes);

/* incoming.c */

/** The provider has put a frame of `bytes` in this entry. */
void hwm_incoming_take(hwm_fabric_entry *entry, size_t bytes);

/** Offers again the entries that the provider has refused. */
void hwm_incoming_repost(void);

/** Done with an entry that was taken from `arrived`. */
void hwm_incoming_recycle(hwm_fabric_entry *entry);

/** Moves what has arrived to the heap, so that the pool goes on receiving while the program does not poll. */
void hwm_incoming_move_to_heap(void);

#endif
