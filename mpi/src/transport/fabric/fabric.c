/* Routes to other nodes, and delivery of the packets that come from there. */
#include "transport/fabric/fabric.h"

#include "boot/boot.h"
#include "transport/fabric/monitor.h"
#include "transport/fabric/traffic.h"

#include <stdio.h>
#include <sys/utsname.h>

enum {
    MAX_SKIPPED_POLLS = 16, /* in a row, in favour of the node's own packets */
    MAX_PACKETS = 64,       /* in one poll */
    MIN_SLEEP = 20000,      /* nanoseconds */
    MAX_SLEEP = 1000000,
};

bool hwm_multi_node;

static hwm_packet_handler *handle_packet;

static void lock(void)
{
    pthread_mutex_lock(&hwm_traffic.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&hwm_traffic.lock);
}

/* Polls when out of buffers, because a rank that only sends has not read its completions. */
static int64_t space_for(const hwm_remote *remote, int64_t bytes)
{
    if (!hwm_traffic_has_space(remote, HWM_FRAME_PACKET)) hwm_traffic_advance();
    if (!hwm_traffic_has_space(remote, HWM_FRAME_PACKET)) return HWM_NO_SPACE;
    return (size_t)bytes < remote->max_payload ? bytes : (int64_t)remote->max_payload;
}

static int64_t space(hwm_route *route, int64_t bytes)
{
    lock();
    int64_t taken = space_for((hwm_remote *)route, bytes);
    unlock();
    return taken;
}

static int64_t send(hwm_route *route, uint64_t first, uint64_t second, uint64_t third, const void *payload,
                    int64_t bytes)
{
    hwm_remote *remote = (hwm_remote *)route;
    lock();
    bool none_stalled = hwm_list_empty(&hwm_traffic.stalled);
    int64_t taken = space_for(remote, bytes);
    if (taken != HWM_NO_SPACE)
        hwm_traffic_send(remote, HWM_FRAME_PACKET, (uint64_t[]){first, second, third}, payload, taken);
    /* The send counts as done, so the program may not poll again for a long time. */
    if (none_stalled && !hwm_list_empty(&hwm_traffic.stalled)) hwm_monitor_wake();
    unlock();
    return taken;
}

static uint64_t expect_bulk(hwm_route *route, const hwm_bulk *bulk)
{
    lock();
    uint64_t key = hwm_traffic_expect_bulk((hwm_remote *)route, bulk);
    unlock();
    return key;
}

static void send_bulk(hwm_route *route, const hwm_bulk *bulk, uint64_t key)
{
    lock();
    hwm_traffic_send_bulk((hwm_remote *)route, bulk, key);
    unlock();
}

hwm_route *hwm_fabric_connect(int world_rank)
{
    lock();
    hwm_remote *remote = hwm_remote_resolve(world_rank);
    unlock();
    return &remote->route;
}

/* The handler may send, so it runs without the lock. The entry is unlinked meanwhile, so the monitor cannot move it. */
static bool deliver(hwm_fabric_entry *entry)
{
    hwm_packet packet = {entry->frame->header, entry->frame->payload, (int64_t)entry->payload_bytes};
    hwm_list_remove(&entry->link);
    unlock();
    bool taken = handle_packet(entry->remote->rank, &packet);
    lock();
    if (taken)
        hwm_incoming_recycle(entry);
    else
        hwm_list_append(hwm_traffic.arrived.next, &entry->link);
    return taken;
}

bool hwm_fabric_poll(bool node_was_busy)
{
    static int skipped;
    if (node_was_busy && ++skipped < MAX_SKIPPED_POLLS) return true;
    skipped = 0;
    lock();
    bool any = false;
    if (hwm_list_empty(&hwm_traffic.arrived)) {
        hwm_traffic.polled = true;
        any = hwm_traffic_advance();
    }
    for (int count = 0; count < MAX_PACKETS && !hwm_list_empty(&hwm_traffic.arrived); count++) {
        any = true;
        if (!deliver(hwm_fabric_entry_of(hwm_traffic.arrived.next))) break;
    }
    unlock();
    return any || node_was_busy;
}

/* Each sleep is about an eighth of the time slept so far, which bounds the latency that it adds. */
long hwm_fabric_sleep_nanoseconds(bool first)
{
    static _Thread_local long duration;
    duration = first ? MIN_SLEEP : duration + duration / 8;
    if (duration > MAX_SLEEP) duration = MAX_SLEEP;
    return duration;
}

const char *hwm_transport_network(void)
{
    return hwm_multi_node ? hwm_endpoint_description() : NULL;
}

static void report_network(void)
{
    struct utsname system;
    uname(&system);
    fprintf(stderr, "MPI rank %d: %s reaches other nodes through %s\n", hwm_this_job.rank, system.nodename,
            hwm_endpoint_description());
}

void hwm_fabric_start(hwm_packet_handler *handler)
{
    handle_packet = handler;
    hwm_traffic_start((hwm_route){send, space, expect_bulk, send_bulk});
    if (hwm_setting("HALOWAVE_MPI_VERBOSE", 0, 1)) report_network();
    hwm_boot_fence();
    hwm_monitor_start();
    hwm_multi_node = true;
}

void hwm_fabric_stop(void)
{
    hwm_monitor_stop();
    hwm_traffic_stop();
    hwm_multi_node = false;
}
