#include "rma/courier.h"

#include "p2p/p2p.h"
#include "p2p/progress.h"

#include <stdlib.h>

/* Bounds the memory of an epoch with millions of operations, and the cost of looking through the transfers. */
enum { FLIGHT_LIMIT = 128 };

/* A send or receive that was not done at once. */
typedef struct {
    hwm_link link;
    hwm_request *message;
    hwm_target *target; /* whose `pending` counts it; NULL for a reply */
    hwm_request *request;
    void *owned;
} transfer;

typedef struct hwm_courier {
    hwm_task task; /* runs while there are transfers */
    hwm_link transfers;
    int pending; /* over all targets */
} hwm_courier;

static void conclude(const transfer *done)
{
    if (done->request) hwm_request_complete(done->request, done->message->outcome.error);
    hwm_request_release(done->message);
    free(done->owned);
}

static bool reap(hwm_task *task)
{
    hwm_courier *courier = HWM_CONTAINER(task, hwm_courier, task);
    bool any = false;
    for (hwm_link *link = courier->transfers.next, *next; link != &courier->transfers; link = next) {
        transfer *item = HWM_CONTAINER(link, transfer, link);
        next = link->next;
        if (!item->message->done) continue;
        if (item->target) {
            item->target->pending--;
            courier->pending--;
        }
        conclude(item);
        hwm_list_remove(link);
        free(item);
        any = true;
    }
    if (hwm_list_empty(&courier->transfers)) hwm_task_remove(task);
    return any;
}

static void track(hwm_courier *courier, transfer started)
{
    if (started.message->done) {
        conclude(&started);
        return;
    }
    if (hwm_list_empty(&courier->transfers)) hwm_task_add(&courier->task);
    transfer *item = hwm_allocate(1, sizeof *item);
    *item = started;
    hwm_list_append(&courier->transfers, &item->link);
    if (!item->target) return;
    item->target->pending++;
    courier->pending++;
}

void hwm_courier_start(hwm_win *window)
{
    window->courier = hwm_allocate(1, sizeof *window->courier);
    window->courier->task.advance = reap;
    hwm_list_init(&window->courier->transfers);
}

void hwm_courier_stop(hwm_win *window)
{
    HWM_WAIT_UNTIL(hwm_list_empty(&window->courier->transfers));
    free(window->courier);
}

static void send_data(hwm_win *window, int rank, int tag, hwm_span data, transfer then)
{
    hwm_envelope to = hwm_win_envelope(window, rank, tag);
    then.message = hwm_isend(&data, &to);
    track(window->courier, then);
}

void hwm_courier_reply(hwm_win *window, int rank, hwm_span data, void *owned)
{
    send_data(window, rank, HWM_TAG_REPLY, data, (transfer){.owned = owned});
}

/* Takes over the packet. Its answer, if it has one, confirms all packets before it. */
static void dispatch(hwm_win *window, int rank, hwm_packet *packet, int64_t bytes, const hwm_span *answer,
                     hwm_request *request)
{
    hwm_target *target = &window->targets[rank];
    if (answer) {
        hwm_envelope from = hwm_win_envelope(window, rank, HWM_TAG_REPLY);
        track(window->courier, (transfer){.message = hwm_irecv(answer, &from), .target = target, .request = request});
    }
    target->unconfirmed = !answer;
    target->sent++;
    send_data(window, rank, HWM_TAG_PACKET, hwm_span_of_bytes(packet, bytes),
              (transfer){.target = target, .owned = packet});
}

void hwm_courier_send(hwm_win *window, int rank, const hwm_operation *operation, hwm_request *request)
{
    HWM_WAIT_UNTIL(window->courier->pending < FLIGHT_LIMIT);
    const hwm_datatype *type = operation->target.type;
    bool named = hwm_object_is_predefined(&type->object), fetches = operation->result.count;
    int64_t type_bytes = named ? 0 : hwm_datatype_serialise(type, NULL), data_bytes = hwm_span_bytes(operation->origin);
    bool bulky = data_bytes > HWM_PACKET_DATA_LIMIT;
    int64_t bytes = sizeof(hwm_packet) + type_bytes + (bulky ? 0 : data_bytes);
    hwm_packet *packet = hwm_reallocate(NULL, 1, bytes);
    *packet = (hwm_packet){.kind = HWM_PACKET_OPERATION,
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
    if (!bulky) hwm_pack(operation->origin, 0, (char *)(packet + 1) + type_bytes, data_bytes);
    dispatch(window, rank, packet, bytes, fetches ? &operation->result : NULL, request);

    /* An answer shows that the bulk has arrived too, so the request then waits for the answer alone. */
    if (fetches) request = NULL;
    if (bulky)
        send_data(window, rank, HWM_TAG_BULK, operation->origin,
                  (transfer){.target = &window->targets[rank], .request = request});
    else if (request)
        hwm_request_complete(request, MPI_SUCCESS);
}

static void send_question(hwm_win *window, int rank, hwm_packet_kind kind, bool exclusive)
{
    hwm_packet *packet = hwm_allocate(1, sizeof *packet);
    *packet = (hwm_packet){.kind = kind, .exclusive = exclusive};
    hwm_span nothing = hwm_span_of_bytes(NULL, 0);
    dispatch(window, rank, packet, sizeof *packet, &nothing, NULL);
}

void hwm_courier_ask(hwm_win *window, int rank, hwm_packet_kind kind, bool exclusive)
{
    send_question(window, rank, kind, exclusive);
    /* Every other question is answered at once. */
    HWM_WAIT_FOR(!window->targets[rank].pending, hwm_depend_on_rank(HWM_WAITS_FOR_LOCK, window->comm, rank, 0));
}

void hwm_courier_flush(hwm_win *window, int rank, bool remotely)
{
    bool all = rank == HWM_ALL_TARGETS;
    for (int each = all ? 0 : rank, end = all ? window->comm->size : rank + 1; remotely && each < end; each++)
        if (window->targets[each].unconfirmed) send_question(window, each, HWM_PACKET_FLUSH, false);
    HWM_WAIT_UNTIL(all ? !window->courier->pending : !window->targets[rank].pending);
}
