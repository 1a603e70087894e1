#include "rma/origin_side.h"

#include "p2p/p2p.h"
#include "p2p/pool.h"
#include "p2p/progress.h"

#include <stdlib.h>

/* Bounds the memory of an epoch with millions of operations. */
enum { MAX_IN_FLIGHT = 128 };

typedef struct hwm_origin_side {
    int transfers;
    int pending; /* those that have a target */
} hwm_origin_side;

/* A send or receive, and what follows its completion. */
typedef struct {
    hwm_request *message;
    hwm_target *target; /* whose `pending` counts it; NULL for a reply */
    hwm_request *request;
    void *owned;
    hwm_origin_side *origin_side;
} transfer;

static void complete_transfer(const transfer *done)
{
    if (done->request) hwm_request_complete(done->request, done->message->outcome.error);
    free(done->owned);
}

static void count_transfer(const transfer *item, int change)
{
    item->origin_side->transfers += change;
    if (!item->target) return;
    item->target->pending += change;
    item->origin_side->pending += change;
}

static int retire_transfer(hwm_request *message)
{
    count_transfer(message->state, -1);
    complete_transfer(message->state);
    free(message->state);
    return MPI_SUCCESS;
}

static void track(hwm_origin_side *origin_side, transfer started)
{
    static const hwm_request_type type = {.destroy = retire_transfer};
    if (started.message->done) {
        complete_transfer(&started);
        hwm_request_release(started.message);
        return;
    }
    transfer *item = hwm_reallocate(NULL, 1, sizeof *item);
    *item = started;
    item->origin_side = origin_side;
    count_transfer(item, 1);
    hwm_request_adopt(item->message, &type, item);
}

void hwm_origin_side_start(hwm_win *window)
{
    window->origin_side = hwm_allocate(1, sizeof *window->origin_side);
}

void hwm_origin_side_stop(hwm_win *window)
{
    HWM_WAIT_UNTIL(window->origin_side->transfers == 0);
    free(window->origin_side);
}

static void send_data(hwm_win *window, int rank, int tag, hwm_span data, transfer then)
{
    hwm_envelope to = hwm_win_envelope(window, rank, tag);
    then.message = hwm_isend(&data, &to);
    track(window->origin_side, then);
}

void hwm_origin_side_reply(hwm_win *window, int rank, hwm_span data, void *owned)
{
    send_data(window, rank, HWM_TAG_REPLY, data, (transfer){.owned = owned});
}

/* Takes ownership of the packet. Its reply, if it has one, confirms all packets before it. */
static void dispatch(hwm_win *window, int rank, hwm_rma_packet *packet, int64_t bytes, const hwm_span *reply,
                     hwm_request *request)
{
    hwm_target *target = &window->targets[rank];
    if (reply) {
        hwm_envelope from = hwm_win_envelope(window, rank, HWM_TAG_REPLY);
        track(window->origin_side,
              (transfer){.message = hwm_irecv(reply, &from), .target = target, .request = request});
    }
    target->unconfirmed = !reply;
    target->sent++;
    send_data(window, rank, HWM_TAG_PACKET, hwm_span_of_bytes(packet, bytes),
              (transfer){.target = target, .owned = packet});
}

void hwm_origin_side_send(hwm_win *window, int rank, const hwm_operation *operation, hwm_request *request)
{
    HWM_WAIT_UNTIL(window->origin_side->pending < MAX_IN_FLIGHT);
    const hwm_datatype *type = operation->target.type;
    bool named = hwm_object_is_predefined(&type->object), fetches = operation->result.count;
    int64_t type_bytes = named ? 0 : hwm_datatype_serialise(type, NULL), data_bytes = hwm_span_bytes(operation->origin);
    bool in_bulk = data_bytes > HWM_RMA_PACKET_DATA_LIMIT;
    int64_t bytes = sizeof(hwm_rma_packet) + type_bytes + (in_bulk ? 0 : data_bytes);
    hwm_rma_packet *packet = hwm_reallocate(NULL, 1, bytes);
    *packet = (hwm_rma_packet){.kind = HWM_RMA_PACKET_OPERATION,
                               .operation = operation->kind,
                               .op = operation->op,
                               .fetches = fetches,
                               .predefined_type = named ? (uintptr_t)type->object.handle : 0,
                               .address = operation->target.base,
                               .count = operation->target.count,
                               .type_bytes = type_bytes,
                               .data_bytes = data_bytes};
    if (operation->kind == HWM_COMPARE_AND_SWAP) memcpy(packet->compare, operation->compare, data_bytes);
    if (!named) hwm_datatype_serialise(type, packet + 1);
    if (!in_bulk) hwm_pack(operation->origin, 0, (char *)(packet + 1) + type_bytes, data_bytes);
    dispatch(window, rank, packet, bytes, fetches ? &operation->result : NULL, request);

    /* A reply shows that the bulk data has arrived too, so the request then waits for the reply alone. */
    if (fetches) request = NULL;
    if (in_bulk)
        send_data(window, rank, HWM_TAG_BULK, operation->origin,
                  (transfer){.target = &window->targets[rank], .request = request});
    else if (request)
        hwm_request_complete(request, MPI_SUCCESS);
}

static void send_sync_packet(hwm_win *window, int rank, hwm_rma_packet_kind kind, bool exclusive)
{
    hwm_rma_packet *packet = hwm_allocate(1, sizeof *packet);
    *packet = (hwm_rma_packet){.kind = kind, .exclusive = exclusive};
    hwm_span nothing = hwm_span_of_bytes(NULL, 0);
    dispatch(window, rank, packet, sizeof *packet, &nothing, NULL);
}

void hwm_origin_side_lock_request(hwm_win *window, int rank, hwm_rma_packet_kind kind, bool exclusive)
{
    send_sync_packet(window, rank, kind, exclusive);
    /* Only a lock request can block: the others get their reply at once. */
    HWM_WAIT_FOR(!window->targets[rank].pending, hwm_depend_on_rank(HWM_WAITS_FOR_LOCK, window->comm, rank, 0));
}

void hwm_origin_side_flush(hwm_win *window, int rank, bool remotely)
{
    bool all = rank == HWM_ALL_TARGETS;
    for (int each = all ? 0 : rank, end = all ? window->comm->size : rank + 1; remotely && each < end; each++)
        if (window->targets[each].unconfirmed) send_sync_packet(window, each, HWM_RMA_PACKET_FLUSH, false);
    HWM_WAIT_UNTIL(all ? !window->origin_side->pending : !window->targets[rank].pending);
}
