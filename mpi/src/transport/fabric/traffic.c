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
    FRAMES_FOR_ONE_RANK = 16, /* so that a rank that does not poll cannot use up the pool */
    CONTROL_FRAMES = 8,       /* of the outgoing ones, which packets may not use */
    MAX_FRAME_BYTES = sizeof(hwm_frame) + (64 << 10),
    MIN_FRAME_BYTES = 256,
    SMALL_FRAME_BYTES = 256,
    MAX_BULKS = 256,
    PAGE = 4096,
};

hwm_traffic_state hwm_traffic = {.lock = PTHREAD_MUTEX_INITIALIZER};

static hwm_route route_template;
static hwm_remote **remotes; /* by world rank; NULL until first needed */
static hwm_fabric_entry pool[INCOMING_FRAMES + OUTGOING_FRAMES];
static char *pool_memory;
static size_t frame_bytes;
static hwm_registration pool_registration;
static hwm_fabric_entry *spare[OUTGOING_FRAMES]; /* a stack, so that few of them are ever touched */
static int spare_count;
static int bulks;             /* under way, in both directions */
static hwm_link posted_bulks; /* so that hwm_traffic_stop can free them */

hwm_remote *hwm_remote_of(int world_rank)
{
    if (HWM_LIKELY(remotes[world_rank])) return remotes[world_rank];
    hwm_remote *remote = remotes[world_rank] = hwm_allocate(1, sizeof *remote);
    remote->route = route_template;
    remote->rank = world_rank;
    hwm_list_init(&remote->waiting);
    hwm_list_init(&remote->out_of_order);
    return remote;
}

hwm_remote *hwm_remote_resolve(int world_rank)
{
    hwm_remote *remote = hwm_remote_of(world_rank);
    if (remote->has_address) return remote;
    hwm_endpoint_peer peer = hwm_endpoint_resolve(world_rank);
    remote->address = peer.address;
    remote->max_payload = (peer.frame_bytes < frame_bytes ? peer.frame_bytes : frame_bytes) - sizeof(hwm_frame);
    remote->has_address = true;
    return remote;
}

hwm_fabric_entry *hwm_fabric_entry_create(hwm_fabric_entry_kind kind, hwm_remote *remote, size_t payload_bytes)
{
    hwm_fabric_entry *entry = hwm_reallocate(NULL, 1, sizeof *entry + sizeof(hwm_frame) + payload_bytes);
    *entry = (hwm_fabric_entry){.kind = kind, .remote = remote, .frame = (hwm_frame *)(entry + 1)};
    entry->payload_bytes = payload_bytes;
    return entry;
}

/* Sending. */

static bool is_packet(const hwm_fabric_entry *entry)
{
    return entry->kind == HWM_ENTRY_OUTGOING && entry->frame->kind == HWM_FRAME_PACKET;
}

/* The receiver has posted its buffer already, and learns of the refusal from an empty transfer. */
static void refuse_bulk(hwm_fabric_entry *entry)
{
    hwm_endpoint_deregister(entry->work.memory);
    entry->work = (hwm_work_request){
        .data = pool_memory, .memory.descriptor = pool_registration.descriptor, .tag = entry->work.tag};
}

/* `entry` is the first that waits for its remote, or none does. What is not taken is offered again until the monitor's
 * timeout. A provider that registers memory by itself rejects the send if it cannot. */
static bool post(hwm_fabric_entry *entry)
{
    hwm_remote *remote = entry->remote;
    hwm_post_result result = hwm_endpoint_send(&entry->work, remote->address);
    if (HWM_UNLIKELY(result == HWM_REJECTED) && entry->kind == HWM_ENTRY_BULK_OUT) refuse_bulk(entry);
    bool taken = result == HWM_POSTED;
    remote->refusing = !taken && remote->sends_posted == 0;
    remote->sends_posted += taken;
    return taken;
}

static void dispatch(hwm_fabric_entry *entry)
{
    hwm_remote *remote = entry->remote;
    bool first = hwm_list_empty(&remote->waiting);
    remote->frames_out += is_packet(entry);
    if (first && post(entry)) {
        if (entry->kind == HWM_ENTRY_BULK_OUT) hwm_list_append(&posted_bulks, &entry->link);
        return;
    }
    if (first) {
        hwm_list_append(&hwm_traffic.stalled, &remote->stalled);
        remote->stalled_for = 0;
    }
    hwm_list_append(&remote->waiting, &entry->link);
}

static bool retry(hwm_remote *remote)
{
    bool any = false;
    while (!hwm_list_empty(&remote->waiting) && post(hwm_fabric_entry_of(remote->waiting.next))) {
        hwm_fabric_entry *entry = hwm_fabric_entry_of(remote->waiting.next);
        hwm_list_remove(&entry->link);
        if (entry->kind == HWM_ENTRY_BULK_OUT) hwm_list_append(&posted_bulks, &entry->link);
        remote->stalled_for = 0;
        any = true;
    }
    if (hwm_list_empty(&remote->waiting)) hwm_list_remove(&remote->stalled);
    return any;
}

bool hwm_traffic_has_space(const hwm_remote *remote, hwm_frame_kind kind)
{
    if (kind != HWM_FRAME_PACKET) return hwm_traffic.control_frames < CONTROL_FRAMES;
    return spare_count + hwm_traffic.control_frames > CONTROL_FRAMES && remote->frames_out < FRAMES_FOR_ONE_RANK;
}

void hwm_traffic_send(hwm_remote *remote, hwm_frame_kind kind, const uint64_t header[HWM_HEADER_WORDS],
                      const void *payload, size_t bytes)
{
    hwm_fabric_entry *entry = spare[spare_count - 1];
    hwm_frame *frame = entry->frame;
    frame->source = hwm_this_job.rank;
    frame->kind = kind;
    frame->number = kind == HWM_FRAME_PACKET ? remote->packets_sent++ : 0;
    memcpy(frame->header, header, sizeof frame->header);
    if (bytes) hwm_move(frame->payload, payload, bytes);
    bytes += sizeof *frame;
    /* Control frames are never injected, because the monitor needs their completions. */
    if (kind == HWM_FRAME_PACKET && bytes <= hwm_traffic.limits.inject && bytes <= SMALL_FRAME_BYTES &&
        hwm_list_empty(&remote->waiting) && hwm_endpoint_inject(frame, bytes, remote->address))
        return;
    spare_count--;
    hwm_traffic.control_frames += kind != HWM_FRAME_PACKET;
    entry->remote = remote;
    entry->work.bytes = bytes;
    dispatch(entry);
}

static void on_sent(hwm_fabric_entry *entry)
{
    entry->remote->frames_out -= is_packet(entry);
    entry->remote->sends_posted--;
    if (entry->kind != HWM_ENTRY_OUTGOING) return;
    hwm_traffic.control_frames -= entry->frame->kind != HWM_FRAME_PACKET;
    spare[spare_count++] = entry;
}

/* Bulk. */

static hwm_fabric_entry *bulk_entry(hwm_fabric_entry_kind kind, hwm_remote *remote, const hwm_bulk *bulk, uint64_t key)
{
    hwm_fabric_entry *entry = hwm_fabric_entry_create(kind, remote, 0);
    memcpy(entry->frame->header, bulk->header, sizeof bulk->header);
    entry->work = (hwm_work_request){.data = bulk->data, .bytes = bulk->bytes, .tag = key};
    entry->refusal = bulk->refusal;
    bulks++;
    return entry;
}

static void end_bulk(hwm_fabric_entry *entry)
{
    hwm_endpoint_deregister(entry->work.memory);
    entry->work.memory = (hwm_registration){0};
    bulks--;
}

/* Keys have 32 bits, which every provider's tags hold. */
uint64_t hwm_traffic_expect_bulk(hwm_remote *remote, const hwm_bulk *bulk)
{
    static uint32_t key;
    size_t bytes = bulk->bytes;
    if (bytes <= remote->max_payload || bytes > hwm_traffic.limits.message || bulks >= MAX_BULKS) return 0;
    key = key == UINT32_MAX ? 1 : key + 1;
    hwm_fabric_entry *entry = bulk_entry(HWM_ENTRY_BULK_IN, remote, bulk, key);
    if (!hwm_endpoint_register(bulk->data, bytes, HWM_FOR_RECEIVES, &entry->work.memory) ||
        !hwm_endpoint_receive(&entry->work)) {
        end_bulk(entry);
        free(entry);
        return 0;
    }
    hwm_list_append(&posted_bulks, &entry->link);
    remote->bulk_due += bulk->bytes;
    return key;
}

void hwm_traffic_send_bulk(hwm_remote *remote, const hwm_bulk *bulk, uint64_t key)
{
    hwm_fabric_entry *entry = bulk_entry(HWM_ENTRY_BULK_OUT, remote, bulk, key);
    if (!hwm_endpoint_register(bulk->data, bulk->bytes, HWM_FOR_SENDS, &entry->work.memory)) refuse_bulk(entry);
    dispatch(entry);
}

static void on_bulk_moved(hwm_fabric_entry *entry, size_t received)
{
    if (entry->kind == HWM_ENTRY_BULK_IN) {
        entry->remote->bulk_due -= entry->work.bytes;
        entry->remote->silent_for = 0;
        if (received == 0) entry->frame->header[HWM_HEADER_WORDS - 1] = entry->refusal;
    } else {
        on_sent(entry);
    }
    end_bulk(entry);
    hwm_list_remove(&entry->link);
    if (entry->work.bytes)
        hwm_list_append(&hwm_traffic.arrived, &entry->link);
    else
        free(entry);
}

/* Completions. */

/* The entry is not recycled, because the job is about to end. */
static HWM_COLD void on_failure(const hwm_fabric_entry *entry, const char *failure)
{
    if (hwm_traffic.failure) return;
    hwm_traffic.failure = failure;
    hwm_traffic.failed = entry && entry->kind != HWM_ENTRY_INCOMING ? entry->remote : NULL;
}

bool hwm_traffic_in_flight(void)
{
    return spare_count + hwm_traffic.control_frames < OUTGOING_FRAMES || bulks > 0;
}

bool hwm_traffic_advance(void)
{
    hwm_completion completions[HWM_MAX_COMPLETIONS];
    int count = hwm_endpoint_poll(completions);
    for (const hwm_completion *done = completions; done < completions + count; done++) {
        hwm_fabric_entry *entry = (hwm_fabric_entry *)done->work;
        if (HWM_UNLIKELY(done->failure))
            on_failure(entry, done->failure);
        else if (entry->kind == HWM_ENTRY_INCOMING)
            hwm_incoming_take(entry, done->bytes);
        else if (entry->kind == HWM_ENTRY_OUTGOING)
            on_sent(entry);
        else
            on_bulk_moved(entry, done->bytes);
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

/* False if the provider cannot register it. */
static bool create_pool(void)
{
    size_t unit = frame_bytes < PAGE ? HWM_CACHE_LINE : PAGE, stride = (frame_bytes + unit - 1) / unit * unit;
    size_t count = sizeof pool / sizeof *pool;
    pool_memory = aligned_alloc(unit, count * stride);
    if (!pool_memory) hwm_die("out of memory for the network's buffers");
    if (!hwm_endpoint_register(pool_memory, count * stride, HWM_FOR_SENDS | HWM_FOR_RECEIVES, &pool_registration)) {
        free(pool_memory);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        hwm_fabric_entry *entry = &pool[i];
        entry->kind = i < INCOMING_FRAMES ? HWM_ENTRY_INCOMING : HWM_ENTRY_OUTGOING;
        entry->frame = (hwm_frame *)(pool_memory + i * stride);
        entry->work = (hwm_work_request){.data = entry->frame, .bytes = frame_bytes, .memory = pool_registration};
        if (entry->kind == HWM_ENTRY_INCOMING)
            hwm_incoming_recycle(entry);
        else
            spare[spare_count++] = entry;
    }
    return true;
}

void hwm_traffic_start(hwm_route route)
{
    hwm_endpoint_limits limits = hwm_traffic.limits = hwm_endpoint_open();
    hwm_traffic.abort_status = -1;
    hwm_list_init(&hwm_traffic.arrived);
    hwm_list_init(&hwm_traffic.stalled);
    hwm_list_init(&posted_bulks);
    route_template = route;
    remotes = hwm_allocate(hwm_this_job.size, sizeof *remotes);

    frame_bytes = limits.eager < MAX_FRAME_BYTES ? limits.eager : MAX_FRAME_BYTES;
    if (frame_bytes > limits.message) frame_bytes = limits.message;
    /* Large steps tend to leave the provider some locked memory for its own needs. */
    while (!create_pool())
        if ((frame_bytes = frame_bytes / 4 / MIN_FRAME_BYTES * MIN_FRAME_BYTES) == 0)
            hwm_die_together("%s cannot register even the smallest buffers. Check ulimit -Hl",
                             hwm_endpoint_description());
    hwm_endpoint_publish(frame_bytes);
}

static void cancel_receives(void)
{
    for (int i = 0; i < INCOMING_FRAMES; i++) hwm_endpoint_cancel(&pool[i].work);
    for (hwm_link *link = posted_bulks.next; link != &posted_bulks; link = link->next)
        if (hwm_fabric_entry_of(link)->kind == HWM_ENTRY_BULK_IN) hwm_endpoint_cancel(&hwm_fabric_entry_of(link)->work);
}

static void discard(hwm_link *list)
{
    for (hwm_link *link = list->next, *next; link != list; link = next) {
        hwm_fabric_entry *entry = hwm_fabric_entry_of(link);
        next = link->next;
        if (entry->kind == HWM_ENTRY_INCOMING || entry->kind == HWM_ENTRY_OUTGOING) continue;
        hwm_endpoint_deregister(entry->work.memory);
        free(entry);
    }
}

static void release_memory(void)
{
    discard(&hwm_traffic.arrived);
    discard(&posted_bulks);
    for (int rank = 0; rank < hwm_this_job.size; rank++) {
        if (!remotes[rank]) continue;
        discard(&remotes[rank]->waiting);
        discard(&remotes[rank]->out_of_order);
        free(remotes[rank]);
    }
    free(remotes);
    hwm_endpoint_deregister(pool_registration);
}

/* Memory must stay registered while the provider may use it, and yet a bound region must close before its endpoint. */
void hwm_traffic_stop(void)
{
    if (hwm_traffic.limits.binds_memory) {
        cancel_receives();
        hwm_endpoint_drain();
        release_memory();
        hwm_endpoint_shutdown();
    } else {
        hwm_endpoint_shutdown();
        release_memory();
    }
    hwm_endpoint_close();
    free(pool_memory);
}
