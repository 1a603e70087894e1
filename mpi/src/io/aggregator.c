/* An aggregator's side of io/two_phase.h. */
#include "io/coverage.h"
#include "io/image.h"
#include "io/messages.h"
#include "io/two_phase.h"

#include <stdlib.h>

typedef struct client {
    int rank;
    hwm_piece_header header; /* of its next piece */
    void *type;
    hwm_request *request; /* for whatever the stage awaits */
} client;

typedef enum stage { AWAIT_HEADERS, AWAIT_TYPES, AWAIT_DATA, FINISHED } stage;

struct hwm_aggregator {
    hwm_file_transfer *transfer;
    stage stage;
    hwm_file_range window; /* as far as its pieces reach */
    int64_t found;         /* bytes of it that a read has found in the file */
    char *buffer;
    hwm_coverage coverage;
    int64_t capacity;
    int count; /* of the clients that have not ended */
    int involved,
        next; /* the first `involved` have a piece in the window, and the stage is over for the first `next` */
    client clients[];
};

static void ask_for_header(const hwm_aggregator *self, client *from)
{
    from->request = hwm_file_irecv(self->transfer->file->comm, hwm_span_of_bytes(&from->header, sizeof from->header),
                                   from->rank, HWM_TAG_PIECE_HEADER);
}

static bool meets_domain(hwm_file_range range, hwm_domains domains, int domain)
{
    return range.low < range.high && hwm_domain_of(domains, range.low) <= domain &&
           domain <= hwm_domain_of(domains, range.high - 1);
}

hwm_aggregator *hwm_aggregator_create(hwm_file_transfer *transfer, hwm_domains domains, const hwm_file_range *ranges)
{
    const hwm_file *file = transfer->file;
    int domain = 0, count = 0;
    while (file->aggregators[domain] != file->comm->rank)
        if (++domain == file->settings.aggregator_count) return NULL;
    for (int rank = 0; rank < file->comm->size; rank++) count += meets_domain(ranges[rank], domains, domain);
    if (count == 0) return NULL;
    hwm_aggregator *self = hwm_allocate(1, sizeof *self + count * sizeof(client));
    self->transfer = transfer;
    self->involved = count;
    for (int rank = 0; rank < file->comm->size; rank++) {
        if (!meets_domain(ranges[rank], domains, domain)) continue;
        self->clients[self->count].rank = rank;
        ask_for_header(self, &self->clients[self->count++]);
    }
    return self;
}

static void drop_ended_clients(hwm_aggregator *self)
{
    for (int i = self->involved - 1; i >= 0; i--)
        if (self->clients[i].header.type_bytes == 0) self->clients[i] = self->clients[--self->count];
}

/* Finds the lowest window with a piece, and moves the clients that have one there to the front. */
static void choose_window(hwm_aggregator *self)
{
    int64_t low = INT64_MAX, bytes = self->transfer->file->settings.buffer_bytes;
    for (int i = 0; i < self->count; i++) low = hwm_min(low, self->clients[i].header.range.low);
    self->window = (hwm_file_range){low, low};
    self->involved = 0;
    for (int i = 0; i < self->count; i++) {
        client each = self->clients[i];
        if (each.header.range.low - low >= bytes - low % bytes) continue;
        self->window.high = hwm_max(self->window.high, each.header.range.high);
        self->clients[i] = self->clients[self->involved];
        self->clients[self->involved++] = each;
    }
}

static int read_window(void *context)
{
    hwm_aggregator *self = context;
    return hwm_descriptor_read(&self->transfer->file->descriptor, self->buffer, self->window.high - self->window.low,
                               self->window.low, &self->found);
}

static int write_runs(const hwm_aggregator *self)
{
    const hwm_descriptor *file = &self->transfer->file->descriptor;
    int error = MPI_SUCCESS;
    int64_t written = 0, low = self->window.low;
    for (hwm_file_range run = {.high = low}; !error && hwm_coverage_next(&self->coverage, &run);) {
        hwm_descriptor_announce(file, run);
        error = hwm_descriptor_write(file, self->buffer + (run.low - low), run.high - run.low, run.low, &written);
    }
    return error;
}

static int write_window(void *context)
{
    const hwm_aggregator *self = context;
    int64_t runs = 0, low = self->window.low;
    for (hwm_file_range run = {.high = low}; hwm_coverage_next(&self->coverage, &run);) runs++;
    hwm_file_image image;
    if (!hwm_image_open(&image, self->transfer->file, self->window, runs)) return write_runs(self);
    for (hwm_file_range run = {.high = low}; hwm_coverage_next(&self->coverage, &run);)
        hwm_move(image.bytes + (run.low - low), self->buffer + (run.low - low), run.high - run.low);
    return hwm_image_close(&image, self->transfer->file);
}

static void open_window(hwm_aggregator *self)
{
    hwm_file_transfer *transfer = self->transfer;
    choose_window(self);
    if (self->capacity < self->window.high - self->window.low) {
        self->capacity = hwm_min(2 * (self->window.high - self->window.low), transfer->file->settings.buffer_bytes);
        free(self->buffer);
        self->buffer = hwm_reallocate(NULL, 1, self->capacity);
    }
    for (client *each = self->clients; each < self->clients + self->involved; each++) {
        each->type = hwm_reallocate(NULL, 1, each->header.type_bytes);
        each->request = hwm_file_irecv(transfer->file->comm, hwm_span_of_bytes(each->type, each->header.type_bytes),
                                       each->rank, HWM_TAG_PIECE_TYPE);
    }
    self->found = 0;
    if (transfer->writes)
        hwm_coverage_reset(&self->coverage, self->window);
    else
        hwm_transfer_on_range(transfer, self->window, read_window, self);
}

/* Replaces a piece's type by that of its bytes before the file's end. */
static void clip(hwm_span *piece, int64_t end)
{
    hwm_datatype *whole = piece->type;
    piece->type = hwm_span_cut(*piece, 0, hwm_position_at(*piece, 0, whole->size, end));
    hwm_datatype_release(whole);
}

static void move_piece(hwm_aggregator *self, client *peer)
{
    bool writes = self->transfer->writes;
    hwm_span piece = {NULL, 1, hwm_datatype_deserialise(peer->type)};
    free(peer->type);
    if (writes) hwm_coverage_add(&self->coverage, piece);
    if (!writes && peer->header.range.high > self->window.low + self->found)
        clip(&piece, self->window.low + self->found);
    piece.base = hwm_displace(self->buffer, -self->window.low);
    peer->request =
        (writes ? hwm_file_irecv : hwm_file_isend)(self->transfer->file->comm, piece, peer->rank, HWM_TAG_PIECE_DATA);
    hwm_datatype_release(piece.type);
}

static stage finish(hwm_aggregator *self)
{
    free(self->buffer);
    hwm_coverage_free(&self->coverage);
    self->involved = 0;
    return FINISHED;
}

/* Ends a stage whose messages have all arrived, and returns the next. */
static stage end_stage(hwm_aggregator *self)
{
    switch (self->stage) {
    case AWAIT_HEADERS:
        drop_ended_clients(self);
        if (self->count == 0) return finish(self);
        open_window(self);
        return AWAIT_TYPES;
    case AWAIT_TYPES:
        for (int i = 0; i < self->involved; i++) move_piece(self, &self->clients[i]);
        return AWAIT_DATA;
    default:
        if (self->transfer->writes) hwm_transfer_on_range(self->transfer, self->window, write_window, self);
        for (int i = 0; i < self->involved; i++) ask_for_header(self, &self->clients[i]);
        return AWAIT_HEADERS;
    }
}

bool hwm_aggregator_advance(hwm_aggregator *self)
{
    if (self->stage == FINISHED) return false;
    for (; self->next < self->involved; self->next++)
        if (!hwm_retire(&self->clients[self->next].request)) return false;
    self->stage = end_stage(self);
    self->next = 0;
    return true;
}

bool hwm_aggregator_has_finished(const hwm_aggregator *self)
{
    return self->stage == FINISHED;
}
