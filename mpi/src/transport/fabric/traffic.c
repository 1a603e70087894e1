#include "transport/fabric/traffic.h"

#include "boot/boot.h"
#include "util/move.h"

#include <stdlib.h>
#include <string.h>

/* An eager message is copied into a frame, so its send completes at once. Over TCP that copy and the provider's system
 * calls for completions make a stream of such messages slower than one written straight to a socket. */
enum {
    INCOMING_FRAMES = 8, /* are used in turn, and should stay in the cache */
    OUTGOING_FRAMES = 64,
    FRAMES_FOR_ONE_RANK = 16, /* so that a rank that does not poll leaves room for the others */
    FRAMES_FOR_THE_WATCH = 8, /* of the outgoing ones, which packets may not use */
    MOST_FRAME_BYTES = sizeof(hwm_frame) + (64 << 10),
    SMALL_FRAME_BYTES = 256,
    MOST_BULKS = 256,
    PAGE = 4096,
};

hwm_traffic_state hwm_traffic = {.lock = PTHREAD_MUTEX_INITIALIZER};

static hwm_route route_pattern;
static hwm_remote **remotes; /* by world rank; NULL until first needed */
static hwm_parcel pool[INCOMING_FRAMES + OUTGOING_FRAMES];
static char *pool_memory;
static hwm_registration pool_registration;
static hwm_parcel *spare[OUTGOING_FRAMES]; /* a stack, so that few of them are ever touched */
static int spare_count;
static int bulks;             /* under way, in both directions */
static hwm_link posted_bulks; /* for tidying up */

hwm_remote *hwm_remote_of(int world_rank)
{
    if (HWM_LIKELY(remotes[world_rank])) return remotes[world_rank];
    hwm_remote *remote = remotes[world_rank] = hwm_allocate(1, sizeof *remote);
    remote->route = route_pattern;
    remote->rank = world_rank;
    hwm_list_init(&remote->waiting);
    hwm_list_init(&remote->early);
    return remote;
}

hwm_remote *hwm_remote_reach(int world_rank)
{
    hwm_remote *remote = hwm_remote_of(world_rank);
    if (!remote->has_address) remote->address = hwm_endpoint_resolve(world_rank);
    remote->has_address = true;
    return remote;
}

hwm_parcel *hwm_heap_parcel(hwm_parcel_kind kind, hwm_remote *remote, size_t payload_bytes)
{
    hwm_parcel *parcel = hwm_reallocate(NULL, 1, sizeof *parcel + sizeof(hwm_frame) + payload_bytes);
    *parcel = (hwm_parcel){.kind = kind, .remote = remote, .frame = (hwm_frame *)(parcel + 1)};
    parcel->payload_bytes = payload_bytes;
    return parcel;
}

/* Sending. */

static bool is_packet(const hwm_parcel *parcel)
{
    return parcel->kind == HWM_PARCEL_OUTGOING && parcel->frame->kind == HWM_FRAME_PACKET;
}

/* `parcel` is the first that waits for its remote, or none does. */
static bool post(hwm_parcel *parcel)
{
    hwm_remote *remote = parcel->remote;
    bool taken = hwm_endpoint_send(&parcel->posting, remote->address);
    remote->refusing = !taken && remote->parcels_posted == 0;
    remote->parcels_posted += taken;
    return taken;
}

static void dispatch(hwm_parcel *parcel)
{
    hwm_remote *remote = parcel->remote;
    bool first = hwm_list_empty(&remote->waiting);
    remote->frames_out += is_packet(parcel);
    if (first && post(parcel)) {
        if (parcel->kind == HWM_PARCEL_BULK_OUT) hwm_list_append(&posted_bulks, &parcel->link);
        return;
    }
    if (first) {
        hwm_list_append(&hwm_traffic.stalled, &remote->stalled);
        remote->stalled_for = 0;
    }
    hwm_list_append(&remote->waiting, &parcel->link);
}

static bool retry(hwm_remote *remote)
{
    bool any = false;
    while (!hwm_list_empty(&remote->waiting) && post(hwm_parcel_of(remote->waiting.next))) {
        hwm_parcel *parcel = hwm_parcel_of(remote->waiting.next);
        hwm_list_remove(&parcel->link);
        if (parcel->kind == HWM_PARCEL_BULK_OUT) hwm_list_append(&posted_bulks, &parcel->link);
        remote->stalled_for = 0;
        any = true;
    }
    if (hwm_list_empty(&remote->waiting)) hwm_list_remove(&remote->stalled);
    return any;
}

bool hwm_traffic_has_room(const hwm_remote *remote, hwm_frame_kind kind)
{
    if (kind != HWM_FRAME_PACKET) return hwm_traffic.notices < FRAMES_FOR_THE_WATCH;
    return spare_count + hwm_traffic.notices > FRAMES_FOR_THE_WATCH && remote->frames_out < FRAMES_FOR_ONE_RANK;
}

void hwm_traffic_send(hwm_remote *remote, hwm_frame_kind kind, const uint64_t header[HWM_HEADER_WORDS],
                      const void *payload, size_t bytes)
{
    hwm_parcel *parcel = spare[spare_count - 1];
    hwm_frame *frame = parcel->frame;
    frame->source = hwm_this_job.rank;
    frame->kind = kind;
    frame->number = kind == HWM_FRAME_PACKET ? remote->packets_sent++ : 0;
    memcpy(frame->header, header, sizeof frame->header);
    if (bytes) hwm_move(frame->payload, payload, bytes);
    bytes += sizeof *frame;
    /* The watch wants to see its frames complete. */
    if (kind == HWM_FRAME_PACKET && bytes <= hwm_traffic.limits.inject && bytes <= SMALL_FRAME_BYTES &&
        hwm_list_empty(&remote->waiting) && hwm_endpoint_inject(frame, bytes, remote->address))
        return;
    spare_count--;
    hwm_traffic.notices += kind != HWM_FRAME_PACKET;
    parcel->remote = remote;
    parcel->posting.bytes = bytes;
    dispatch(parcel);
}

static void on_sent(hwm_parcel *parcel)
{
    parcel->remote->frames_out -= is_packet(parcel);
    parcel->remote->parcels_posted--;
    if (parcel->kind != HWM_PARCEL_OUTGOING) return;
    hwm_traffic.notices -= parcel->frame->kind != HWM_FRAME_PACKET;
    spare[spare_count++] = parcel;
}

/* Bulk. */

static hwm_parcel *bulk_parcel(hwm_parcel_kind kind, hwm_remote *remote, const hwm_bulk *bulk, uint64_t key)
{
    hwm_parcel *parcel = hwm_heap_parcel(kind, remote, 0);
    memcpy(parcel->frame->header, bulk->header, sizeof bulk->header);
    parcel->posting = (hwm_posting){.data = bulk->data, .bytes = bulk->bytes, .tag = key};
    if (hwm_traffic.limits.must_register) parcel->posting.memory = hwm_endpoint_register(bulk->data, bulk->bytes);
    bulks++;
    return parcel;
}

static void end_bulk(hwm_parcel *parcel)
{
    hwm_endpoint_deregister(parcel->posting.memory);
    parcel->posting.memory = (hwm_registration){0};
    bulks--;
}

/* Keys have 32 bits, which every provider's tags hold. */
uint64_t hwm_traffic_expect_bulk(hwm_remote *remote, const hwm_bulk *bulk)
{
    static uint32_t key;
    size_t bytes = bulk->bytes;
    if (bytes <= hwm_traffic.most_payload || bytes > hwm_traffic.limits.message || bulks >= MOST_BULKS) return 0;
    key = key == UINT32_MAX ? 1 : key + 1;
    hwm_parcel *parcel = bulk_parcel(HWM_PARCEL_BULK_IN, remote, bulk, key);
    if (!hwm_endpoint_receive(&parcel->posting)) {
        end_bulk(parcel);
        free(parcel);
        return 0;
    }
    hwm_list_append(&posted_bulks, &parcel->link);
    remote->bulk_due += bulk->bytes;
    return key;
}

void hwm_traffic_send_bulk(hwm_remote *remote, const hwm_bulk *bulk, uint64_t key)
{
    dispatch(bulk_parcel(HWM_PARCEL_BULK_OUT, remote, bulk, key));
}

static void on_bulk_moved(hwm_parcel *parcel)
{
    if (parcel->kind == HWM_PARCEL_BULK_IN) {
        parcel->remote->bulk_due -= parcel->posting.bytes;
        parcel->remote->silent_for = 0;
    } else {
        on_sent(parcel);
    }
    end_bulk(parcel);
    hwm_list_remove(&parcel->link);
    hwm_list_append(&hwm_traffic.arrived, &parcel->link);
}

/* Completions. */

/* The parcel stays where it is: the job ends. */
static HWM_COLD void on_failure(const hwm_parcel *parcel, const char *failure)
{
    if (hwm_traffic.failure) return;
    hwm_traffic.failure = failure;
    hwm_traffic.failed = parcel && parcel->kind != HWM_PARCEL_INCOMING ? parcel->remote : NULL;
}

bool hwm_traffic_is_under_way(void)
{
    return spare_count + hwm_traffic.notices < OUTGOING_FRAMES || bulks > 0;
}

bool hwm_traffic_advance(void)
{
    hwm_completion completions[HWM_MOST_COMPLETIONS];
    int count = hwm_endpoint_poll(completions);
    for (const hwm_completion *done = completions; done < completions + count; done++) {
        hwm_parcel *parcel = (hwm_parcel *)done->posting;
        if (HWM_UNLIKELY(done->failure))
            on_failure(parcel, done->failure);
        else if (parcel->kind == HWM_PARCEL_INCOMING)
            hwm_incoming_take(parcel, done->bytes);
        else
            (parcel->kind == HWM_PARCEL_OUTGOING ? on_sent : on_bulk_moved)(parcel);
    }
    hwm_incoming_repost();
    bool any = count > 0;
    for (hwm_link *link = hwm_traffic.stalled.next, *next; link != &hwm_traffic.stalled; link = next) {
        next = link->next;
        any |= retry(HWM_CONTAINER(link, hwm_remote, stalled));
    }
    return any;
}

/* Setting up and taking down. */

void hwm_traffic_start(hwm_route route)
{
    hwm_endpoint_limits limits = hwm_traffic.limits = hwm_endpoint_open();
    size_t frame_bytes = limits.eager < MOST_FRAME_BYTES ? limits.eager : MOST_FRAME_BYTES;
    if (frame_bytes > limits.message) frame_bytes = limits.message;
    size_t stride = (frame_bytes + PAGE - 1) / PAGE * PAGE, count = sizeof pool / sizeof *pool;
    hwm_traffic.most_payload = frame_bytes - sizeof(hwm_frame);
    hwm_traffic.abort_status = -1;
    hwm_list_init(&hwm_traffic.arrived);
    hwm_list_init(&hwm_traffic.stalled);
    hwm_list_init(&posted_bulks);
    route_pattern = route;
    remotes = hwm_allocate(hwm_this_job.size, sizeof *remotes);

    pool_memory = aligned_alloc(PAGE, count * stride);
    if (!pool_memory) hwm_die("out of memory for the network's buffers");
    pool_registration = hwm_endpoint_register(pool_memory, count * stride);
    for (size_t i = 0; i < count; i++) {
        hwm_parcel *parcel = &pool[i];
        parcel->kind = i < INCOMING_FRAMES ? HWM_PARCEL_INCOMING : HWM_PARCEL_OUTGOING;
        parcel->frame = (hwm_frame *)(pool_memory + i * stride);
        parcel->posting = (hwm_posting){.data = parcel->frame, .bytes = frame_bytes, .memory = pool_registration};
        if (parcel->kind == HWM_PARCEL_INCOMING)
            hwm_incoming_recycle(parcel);
        else
            spare[spare_count++] = parcel;
    }
}

static void discard(hwm_link *list)
{
    for (hwm_link *link = list->next, *next; link != list; link = next) {
        hwm_parcel *parcel = hwm_parcel_of(link);
        next = link->next;
        if (parcel->kind == HWM_PARCEL_INCOMING || parcel->kind == HWM_PARCEL_OUTGOING) continue;
        hwm_endpoint_deregister(parcel->posting.memory);
        free(parcel);
    }
}

void hwm_traffic_stop(void)
{
    hwm_endpoint_shut();
    discard(&hwm_traffic.arrived);
    discard(&posted_bulks);
    for (int rank = 0; rank < hwm_this_job.size; rank++) {
        if (!remotes[rank]) continue;
        discard(&remotes[rank]->waiting);
        discard(&remotes[rank]->early);
        free(remotes[rank]);
    }
    free(remotes);
    hwm_endpoint_deregister(pool_registration);
    hwm_endpoint_close();
    free(pool_memory);
}
