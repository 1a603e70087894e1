/* A rank's side of io/two_phase.h. */
#include "io/messages.h"
#include "io/two_phase.h"

#include <stdlib.h>

/* What goes to or comes from one aggregator. */
typedef struct channel {
    int rank;
    int64_t next, end; /* positions in the view's stream that are still to be offered */
    bool ended;
    hwm_piece_header header;
    void *type;
    hwm_request *header_sent, *type_sent, *data;
} channel;

struct hwm_client {
    hwm_file_transfer *transfer;
    int count, open;
    channel channels[];
};

hwm_client *hwm_client_create(hwm_file_transfer *transfer, hwm_domains domains)
{
    const hwm_file_region *region = &transfer->region;
    int first = hwm_domain_of(domains, region->range.low);
    int count = hwm_domain_of(domains, region->range.high - 1) + 1 - first;
    hwm_client *client = hwm_allocate(1, sizeof *client + count * sizeof(channel));
    *client = (hwm_client){transfer, count, count};
    int64_t end = region->position + region->bytes;
    for (int i = count - 1; i >= 0; i--) {
        int64_t next =
            hwm_position_at(region->tiles, region->position, end, domains.start + (first + i) * domains.bytes);
        client->channels[i] = (channel){.rank = transfer->file->aggregators[first + i], .next = next, .end = end};
        end = next;
    }
    return client;
}

static void describe_piece(channel *to, hwm_span tiles, int64_t bytes)
{
    hwm_datatype *place = hwm_span_cut(tiles, to->next, bytes);
    to->header = (hwm_piece_header){{place->true_lower_bound, place->true_lower_bound + place->true_extent},
                                    (int64_t)hwm_datatype_serialise(place, NULL)};
    to->type = hwm_reallocate(NULL, 1, to->header.type_bytes);
    hwm_datatype_serialise(place, to->type);
    hwm_datatype_release(place);
}

/* The send is synchronous, or small pieces would pile up at an aggregator that is busy with others. */
static void move_data(const hwm_file_transfer *transfer, channel *to, int64_t bytes)
{
    hwm_span data = {NULL, 1, hwm_span_cut(transfer->memory, to->next - transfer->region.position, bytes)};
    hwm_envelope peer = hwm_file_envelope(transfer->file->comm, to->rank, HWM_TAG_PIECE_DATA);
    if (transfer->writes)
        hwm_isend_as(&data, &peer, HWM_SEND_SYNCHRONOUS, &to->data);
    else
        to->data = hwm_irecv(&data, &peer);
    hwm_datatype_release(data.type);
}

static int64_t piece_bytes(const hwm_file_transfer *transfer, const channel *to)
{
    hwm_span tiles = transfer->region.tiles;
    int64_t window = transfer->file->settings.buffer_bytes, low = hwm_offset_at(tiles, to->next);
    int64_t room = hwm_min(window - low % window, INT64_MAX - low);
    return hwm_position_at(tiles, to->next, to->next + hwm_min(to->end - to->next, room), low + room) - to->next;
}

static void offer(hwm_file_transfer *transfer, channel *to)
{
    hwm_comm *comm = transfer->file->comm;
    int64_t bytes = to->next < to->end ? piece_bytes(transfer, to) : 0;
    to->header = (hwm_piece_header){0};
    to->ended = bytes == 0;
    if (bytes) describe_piece(to, transfer->region.tiles, bytes);
    to->header_sent =
        hwm_file_isend(comm, hwm_span_of_bytes(&to->header, sizeof to->header), to->rank, HWM_TAG_PIECE_HEADER);
    if (to->ended) return;
    to->type_sent =
        hwm_file_isend(comm, hwm_span_of_bytes(to->type, to->header.type_bytes), to->rank, HWM_TAG_PIECE_TYPE);
    move_data(transfer, to, bytes);
    to->next += bytes;
    if (transfer->writes) transfer->done += bytes;
}

/* Returns whether the latest offer is over. A piece that meets the file's end arrives short. */
static bool retire_offer(hwm_file_transfer *transfer, channel *to)
{
    if (to->data && to->data->done && !transfer->writes) transfer->done += to->data->outcome.bytes;
    if (!hwm_retire(&to->data) || !hwm_retire(&to->header_sent) || !hwm_retire(&to->type_sent)) return false;
    free(to->type);
    to->type = NULL;
    return true;
}

bool hwm_client_advance(hwm_client *client)
{
    bool any = false;
    for (channel *to = client->channels; to < client->channels + client->count; to++) {
        if ((to->ended && !to->header_sent) || !retire_offer(client->transfer, to)) continue;
        if (to->ended)
            client->open--;
        else
            offer(client->transfer, to);
        any = true;
    }
    return any;
}

bool hwm_client_has_finished(const hwm_client *client)
{
    return client->open == 0;
}
