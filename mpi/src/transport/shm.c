/* The transport within a node, which also carries what a rank sends to itself. fabric/ handles other nodes.
 *
 * A pair's ring has only a small payload area, since there are as many rings as ranks squared. For bulk data each rank
 * has a few large copy buffers, and lends them to the routes that need one. A route that gets none is slower but never
 * stuck, so a peer that does not poll holds up nobody else. A route uses a bounce buffer in preference, if its pool has
 * one. */
#include "boot/boot.h"
#include "transport/cma.h"
#include "transport/copy.h"
#include "transport/fabric/fabric.h"
#include "transport/node.h"

#include <stdlib.h>
#include <string.h>

enum {
    FRAGMENT_BYTES = HWM_BOUNCE_BUFFER_BYTES, /* the reader copies one fragment while the writer copies the next */
    LONG_PAYLOAD = 65536,                     /* above this, fewer packets save more than finer pipelining */
    PREFETCH_BYTES = 1024,
    MIN_BYTES_FOR_BOUNCE_SET = 256, /* bytes of payload */
};

typedef struct shm_route {
    hwm_route route;
    hwm_ring_writer writer;
    hwm_doorbell *doorbell;
    hwm_bounce_pool *pool;
    bool has_copy_buffer;
    hwm_copier copier;
    struct shm_route *older;
    uint32_t spent_before[];
} shm_route;

typedef struct inbound_ring {
    hwm_ring_reader reader;
    hwm_doorbell *doorbell;
    hwm_bounce_pool *pool;
    int world_rank;
} inbound_ring;

static hwm_packet_handler *handle_packet;
static hwm_control_block *control_block;
static inbound_ring *inbound;
static uint32_t inbound_count, next_inbound;
static shm_route *newest_route;
static shm_route *copy_buffer_holders[HWM_MAX_COPY_BUFFERS];
static uint32_t next_copy_buffer;
static hwm_bounce_pool *pools; /* by node rank */
static uint32_t sets_in_use;

/* A rank that waits is likely to send next what it sent last, so it warms the cache lines of that route's copy
 * buffer. */
static shm_route *route_to_warm;
static uint32_t bytes_to_warm;

static void use_own_area(shm_route *route)
{
    char *area = (char *)&route->writer.ring->slots[hwm_node.slot_count];
    hwm_ring_set_area(&route->writer, area, (char *)route->writer.ring + hwm_node.ring_bytes - area);
    route->has_copy_buffer = false;
}

/* Copy buffers are lent round-robin, so the one taken from another route is the one lent longest ago. */
static HWM_COLD void borrow_copy_buffer(shm_route *route)
{
    if (!hwm_ring_area_is_idle(&route->writer)) return;
    for (uint32_t tried = 0; tried < hwm_node.copy_buffer_count; tried++) {
        uint32_t buffer = next_copy_buffer;
        next_copy_buffer = (buffer + 1) % hwm_node.copy_buffer_count;
        shm_route *holder = copy_buffer_holders[buffer];
        if (holder && !hwm_ring_area_is_idle(&holder->writer)) continue;
        if (holder) use_own_area(holder);
        copy_buffer_holders[buffer] = route;
        hwm_ring_set_area(&route->writer, hwm_node_copy_buffer(hwm_this_job.node_rank, buffer),
                          hwm_node.copy_buffer_bytes);
        route->has_copy_buffer = true;
        return;
    }
}

static uint32_t fragment_bytes(shm_route *route, int64_t bytes)
{
    if (!route->has_copy_buffer && bytes > route->writer.area_bytes / 32) borrow_copy_buffer(route);
    uint32_t best = FRAGMENT_BYTES * (bytes > LONG_PAYLOAD ? 4 : 1);
    uint32_t most = route->writer.area_bytes / 2 & -(uint32_t)HWM_CACHE_LINE;
    if (most > best) most = best;
    return bytes < most ? bytes : most;
}

static int64_t space(hwm_route *base, int64_t bytes)
{
    shm_route *route = (shm_route *)base;
    uint32_t taken = bytes <= HWM_SMALL_PAYLOAD ? bytes : fragment_bytes(route, bytes);
    return hwm_ring_has_space(&route->writer, taken) ? (int64_t)taken : HWM_NO_SPACE;
}

/* The sets go to the first routes whose payloads are long enough to gain from them. */
static char *take_bounce_buffer(shm_route *route, int64_t bytes)
{
    if (bytes > HWM_BOUNCE_BUFFER_BYTES) return NULL;
    if (!route->pool->has_own_set && bytes >= MIN_BYTES_FOR_BOUNCE_SET && sets_in_use < hwm_node.copy_buffer_count)
        hwm_bounce_pool_add_set(route->pool, hwm_node_bounce_set(hwm_this_job.node_rank, sets_in_use++));
    return hwm_bounce_pool_take(route->pool);
}

static __attribute__((noinline)) int64_t send_long(shm_route *route, uint64_t first, uint64_t second, uint64_t third,
                                                   const void *payload, int64_t bytes)
{
    int64_t taken = space(&route->route, bytes);
    if (taken == HWM_NO_SPACE) return taken;
    char *bounce_buffer = take_bounce_buffer(route, taken);
    char *place = hwm_ring_reserve(&route->writer, bounce_buffer ? 0 : taken);
    if (bounce_buffer) place = bounce_buffer;
    if (taken <= HWM_ALWAYS_CACHED_BYTES)
        memcpy(place, payload, taken);
    else
        hwm_copier_copy(&route->copier, place, payload, taken);
    hwm_ring_commit(&route->writer, first, second, third, place, taken);
    hwm_doorbell_ring(route->doorbell, HWM_DOORBELL_DATA);

    bool cached = taken <= (hwm_copier_prefers_warm_cache(&route->copier) ? FRAGMENT_BYTES : HWM_ALWAYS_CACHED_BYTES);
    route_to_warm = cached && !bounce_buffer && taken == bytes ? route : NULL;
    bytes_to_warm = taken;
    return taken;
}

/* Two moves of `width` that may overlap. Returns false if `bytes` is less than one. */
HWM_INLINE bool copy_ends(char *to, const char *from, size_t bytes, size_t width)
{
    if (bytes < width) return false;
    memcpy(to, from, width);
    if (bytes > width) memcpy(to + bytes - width, from + bytes - width, width);
    return true;
}

/* A call to memcpy would cost as much as the rest of a send. */
HWM_INLINE void copy_small(char *to, const char *from, size_t bytes)
{
    _Static_assert(HWM_SMALL_PAYLOAD <= 32, "two of the widest moves cover it");
    if (copy_ends(to, from, bytes, 16) || copy_ends(to, from, bytes, 8) || copy_ends(to, from, bytes, 4)) return;
    if (!copy_ends(to, from, bytes, 2) && bytes) *to = *from;
}

static int64_t send(hwm_route *base, uint64_t first, uint64_t second, uint64_t third, const void *payload,
                    int64_t bytes)
{
    shm_route *route = (shm_route *)base;
    if (bytes > HWM_SMALL_PAYLOAD) return send_long(route, first, second, third, payload, bytes);
    uint32_t small = bytes;
    if (small > HWM_SMALL_PAYLOAD) __builtin_unreachable();
    if (HWM_UNLIKELY(!hwm_ring_has_space(&route->writer, small))) return HWM_NO_SPACE;
    char *place = hwm_ring_reserve(&route->writer, small);
    copy_small(place, payload, small);
    hwm_ring_commit(&route->writer, first, second, third, place, small);
    hwm_doorbell_ring(route->doorbell, HWM_DOORBELL_DATA);
    return bytes;
}

void hwm_transport_prepare(void)
{
    shm_route *route = route_to_warm;
    route_to_warm = NULL;
    if (route && route->has_copy_buffer) hwm_ring_warm(&route->writer, bytes_to_warm);
}

hwm_route *hwm_transport_connect(int world_rank)
{
    int peer = hwm_boot_node_rank(world_rank);
    if (peer < 0) return hwm_fabric_connect(world_rank);
    hwm_control_block *theirs = hwm_node_control_block(peer);
    shm_route *route = hwm_allocate(1, sizeof *route + hwm_node.slot_count * sizeof *route->spent_before);
    route->route = (hwm_route){.send = send, .space = space};
    route->writer.ring = hwm_node_ring(hwm_this_job.node_rank, peer);
    route->writer.mask = hwm_node.slot_count - 1;
    route->writer.spent_before = route->spent_before;
    use_own_area(route);
    route->doorbell = &theirs->doorbell;
    route->pool = &pools[peer];
    route->older = newest_route;
    newest_route = route;
    atomic_store(&theirs->senders[atomic_fetch_add(&theirs->sender_count, 1)], hwm_this_job.rank + 1);
    return &route->route;
}

/* Only rings that their writers have opened are polled, so the others are never touched. */
static HWM_COLD void open_new_rings(void)
{
    while (inbound_count < atomic_load(&control_block->sender_count)) {
        int world_rank = atomic_load(&control_block->senders[inbound_count]) - 1;
        if (world_rank < 0) return; /* not written yet; its first packet will ring the doorbell */
        int peer = hwm_boot_node_rank(world_rank);
        inbound[inbound_count++] = (inbound_ring){
            .reader = {.ring = hwm_node_ring(peer, hwm_this_job.node_rank), .mask = hwm_node.slot_count - 1},
            .doorbell = &hwm_node_control_block(peer)->doorbell,
            .pool = &pools[peer],
            .world_rank = world_rank,
        };
    }
}

HWM_INLINE bool drain(inbound_ring *from)
{
    hwm_packet packet;
    uint32_t taken = 0;
    while (hwm_ring_peek(&from->reader, &packet) && taken <= from->reader.mask) {
        if (packet.bytes > HWM_SMALL_PAYLOAD)
            for (int64_t i = 0; i < packet.bytes && i < PREFETCH_BYTES; i += HWM_CACHE_LINE)
                __builtin_prefetch((const char *)packet.payload + i);
        if (!handle_packet(from->world_rank, &packet)) break;
        if (packet.bytes > HWM_SMALL_PAYLOAD && hwm_node_is_bounce_buffer(packet.payload))
            hwm_bounce_pool_put(from->pool, packet.payload);
        hwm_ring_consume(&from->reader);
        hwm_doorbell_ring(from->doorbell, HWM_DOORBELL_SPACE);
        taken++;
    }
    return taken > 0;
}

bool hwm_transport_poll(void)
{
    if (HWM_UNLIKELY(atomic_load_explicit(&control_block->sender_count, memory_order_relaxed) != inbound_count))
        open_new_rings();
    bool any = false;
    /* Starting after the rank that was served first keeps a busy sender from starving the others. */
    for (uint32_t left = inbound_count, index = next_inbound; left > 0; left--) {
        if (index >= inbound_count) index = 0;
        if (!drain(&inbound[index++]) || any) continue;
        any = true;
        next_inbound = index;
    }
    return HWM_UNLIKELY(hwm_multi_node) ? hwm_fabric_poll(any) : any;
}

uint32_t hwm_transport_arm_doorbell(bool for_space)
{
    return hwm_doorbell_arm(&control_block->doorbell, HWM_DOORBELL_DATA | (for_space ? HWM_DOORBELL_SPACE : 0));
}

void hwm_transport_sleep(uint32_t token, bool first)
{
    if (hwm_multi_node)
        hwm_doorbell_timed_sleep(&control_block->doorbell, token, hwm_fabric_sleep_nanoseconds(first));
    else
        hwm_doorbell_sleep(&control_block->doorbell, token, first);
}

bool hwm_transport_token_is_current(uint32_t token)
{
    return atomic_load(&control_block->doorbell) == token;
}

void hwm_transport_start(hwm_packet_handler *handler)
{
    hwm_node_open();
    handle_packet = handler;
    control_block = hwm_node_control_block(hwm_this_job.node_rank);
    pools = hwm_allocate(hwm_this_job.node_size, sizeof *pools);
    inbound = hwm_allocate(hwm_this_job.node_size, sizeof *inbound);
    if (hwm_this_job.node_size < hwm_this_job.size) hwm_fabric_start(handler);
}

void hwm_transport_stop(void)
{
    if (hwm_multi_node) hwm_fabric_stop();
    while (newest_route) {
        shm_route *route = newest_route;
        newest_route = route->older;
        free(route);
    }
    free(inbound);
    free(pools);
    hwm_cma_stop();
    hwm_node_close();
}
