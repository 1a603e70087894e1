#include "rma/server.h"

#include "p2p/p2p.h"
#include "p2p/progress.h"
#include "rma/origin_side.h"

#include <stdlib.h>

/* Packets in one turn, so that a flood cannot keep the caller from seeing that its own wait is over. */
enum { MAX_PACKETS_PER_POLL = 64 };

/* An origin that waits for the window's lock. */
typedef struct {
    hwm_link link;
    uint64_t ticket;
    int rank;
    bool exclusive;
} lock_request;

typedef struct hwm_server {
    hwm_task task;
    hwm_win *window;
    hwm_link lock_requests;

    /* The packet being processed. */
    hwm_rma_packet *packet;
    int origin;
    hwm_request *arriving; /* the packet, or once `target` is set, its bulk */
    hwm_span target;
    void *bulk;
} hwm_server;

static void receive(hwm_server *server, int tag, hwm_span into)
{
    hwm_envelope from = hwm_win_envelope(server->window, server->origin, tag);
    server->arriving = hwm_irecv(&into, &from);
}

static bool take_packet(hwm_server *server)
{
    hwm_envelope any = hwm_win_envelope(server->window, MPI_ANY_SOURCE, HWM_TAG_PACKET);
    hwm_outcome waiting;
    if (!hwm_iprobe(&any, &waiting)) return false;
    server->origin = waiting.source;
    server->packet = hwm_reallocate(NULL, 1, waiting.bytes);
    receive(server, HWM_TAG_PACKET, hwm_span_of_bytes(server->packet, waiting.bytes));
    return true;
}

static void drop_packet(hwm_server *server)
{
    server->window->targets[server->origin].served++;
    if (server->target.type) hwm_datatype_release(server->target.type);
    free(server->packet);
    free(server->bulk);
    server->target.type = NULL;
    server->packet = server->bulk = NULL;
}

static hwm_window_locks *own_locks(const hwm_server *server)
{
    return hwm_win_locks(server->window, server->window->comm->rank);
}

static void acknowledge(const hwm_server *server, int rank)
{
    hwm_origin_side_reply(server->window, rank, hwm_span_of_bytes(NULL, 0), NULL);
}

/* Locks are granted in ticket order. */
static bool grant_locks(hwm_server *server)
{
    hwm_link *link = server->lock_requests.next, *first = link;
    while (link != &server->lock_requests) {
        lock_request *next = HWM_CONTAINER(link, lock_request, link);
        if (!hwm_ticket_is_granted(own_locks(server), next->ticket, next->exclusive)) break;
        acknowledge(server, next->rank);
        link = link->next;
        hwm_list_remove(&next->link);
        free(next);
    }
    return link != first;
}

static void handle_sync_packet(hwm_server *server)
{
    bool exclusive = server->packet->exclusive;
    if (server->packet->kind == HWM_RMA_PACKET_LOCK) {
        lock_request *added = hwm_allocate(1, sizeof *added);
        *added = (lock_request){{0}, hwm_ticket_take(own_locks(server), exclusive), server->origin, exclusive};
        hwm_list_append(&server->lock_requests, &added->link);
        return;
    }
    if (server->packet->kind == HWM_RMA_PACKET_UNLOCK) hwm_ticket_release(own_locks(server), exclusive);
    acknowledge(server, server->origin);
}

static void find_target(hwm_server *server)
{
    const hwm_rma_packet *packet = server->packet;
    hwm_datatype *type = packet->predefined_type ? hwm_datatype_find((MPI_Datatype)(uintptr_t)packet->predefined_type)
                                                 : hwm_datatype_deserialise(packet + 1);
    if (packet->predefined_type) hwm_datatype_retain(type);
    server->target = (hwm_span){packet->address, packet->count, type};
    if (!hwm_win_has_attached(server->window, &server->target))
        hwm_die(
            "rank %d of a dynamic window accesses %lld bytes at %p, not all of which are attached with MPI_Win_attach",
            server->origin, (long long)hwm_span_bytes(server->target), (void *)hwm_span_start(server->target));
}

static void apply_operation(const hwm_server *server, const void *data)
{
    const hwm_rma_packet *packet = server->packet;
    if (packet->operation == HWM_GET) {
        hwm_origin_side_reply(server->window, server->origin, server->target, NULL);
        return;
    }
    int64_t fetched = packet->fetches ? hwm_span_bytes(server->target) : 0;
    hwm_operation operation = {.kind = packet->operation,
                               .op = packet->op,
                               .origin = hwm_span_of_bytes(data, packet->data_bytes),
                               .result = hwm_span_of_bytes(fetched ? hwm_reallocate(NULL, 1, fetched) : NULL, fetched),
                               .target = server->target,
                               .compare = packet->compare};
    hwm_operation_apply(&operation, 0, own_locks(server));
    if (fetched) hwm_origin_side_reply(server->window, server->origin, operation.result, operation.result.base);
}

/* A put's bulk goes straight into the window; an accumulate's goes to a temporary buffer, to be applied under the
 * lock. */
static void receive_bulk(hwm_server *server)
{
    int64_t bytes = server->packet->data_bytes;
    if (server->packet->operation != HWM_PUT) server->bulk = hwm_reallocate(NULL, 1, bytes);
    receive(server, HWM_TAG_BULK, server->bulk ? hwm_span_of_bytes(server->bulk, bytes) : server->target);
}

static void handle_arrival(hwm_server *server)
{
    const hwm_rma_packet *packet = server->packet;
    if (packet->kind != HWM_RMA_PACKET_OPERATION) {
        handle_sync_packet(server);
    } else if (server->target.type) {
        if (server->bulk) apply_operation(server, server->bulk);
    } else {
        find_target(server);
        if (packet->data_bytes > HWM_RMA_PACKET_DATA_LIMIT) {
            receive_bulk(server);
            return;
        }
        apply_operation(server, (const char *)(packet + 1) + packet->type_bytes);
    }
    drop_packet(server);
}

/* An idle server waits for its next packet, unless origins wait for a lock, which this rank may release without one. */
static bool serve(hwm_task *task)
{
    hwm_server *server = HWM_CONTAINER(task, hwm_server, task);
    bool any = false;
    for (int turn = 0; turn < MAX_PACKETS_PER_POLL; turn++) {
        if (!server->arriving && take_packet(server)) any = true;
        if (!server->arriving || !server->arriving->done) break;
        hwm_request_release(server->arriving);
        server->arriving = NULL;
        handle_arrival(server);
        any = true;
    }
    any |= grant_locks(server);
    if (!any && !server->arriving && hwm_list_empty(&server->lock_requests)) {
        hwm_task_remove(task);
        hwm_task_await_message(task, server->window->comm->context);
    }
    return any;
}

void hwm_server_start(hwm_win *window)
{
    hwm_server *server = window->server = hwm_allocate(1, sizeof *server);
    server->task.advance = serve;
    server->window = window;
    hwm_list_init(&server->lock_requests);
    hwm_task_add(&server->task);
}

void hwm_server_stop(hwm_win *window)
{
    hwm_task_remove(&window->server->task);
    free(window->server);
}
