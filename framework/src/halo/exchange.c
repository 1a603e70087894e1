#include "halo/method.h"

#include "core/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A large buffer is on huge pages, which are much quicker to touch for the first time and for a peer to copy from. */
enum { LARGE_BUFFER = 2 << 20 };

static char *create_buffer(size_t bytes)
{
    return bytes < LARGE_BUFFER ? malloc(bytes + 1) : hwi_pages_create(bytes, 1);
}

static void destroy_buffer(char *buffer, size_t bytes)
{
    if (bytes < LARGE_BUFFER)
        free(buffer);
    else
        hwi_pages_destroy(buffer, bytes);
}

static hw_status plan_direction(const hwi_exchange *exchange, hw_index cell_bytes, bool sending,
                                hwi_halo_direction *direction)
{
    const hw_grid *grid = exchange->grid;
    if (!hwi_halo_list_boxes(&grid->partition, grid->rank, &exchange->halo, sending, &direction->boxes) ||
        !(direction->messages = calloc((size_t)direction->boxes.count + 1, sizeof(hwi_message))))
        return hwi_out_of_memory("a halo exchange");
    const hwi_halo_box *next = direction->boxes.items, *end = next + direction->boxes.count;
    while (next < end) {
        const int peer = next->peer;
        hw_index cells = 0;
        for (; next < end && next->peer == peer; next++) cells += hw_box_cells(next->box);
        if (cells > INT_MAX)
            return hw_error_set(HW_ERR_ARGUMENT, "a halo of %.3g cells is past the limit of 2^31.", (double)cells);
        if (peer == grid->rank)
            direction->own_offset = direction->bytes;
        else
            direction->messages[direction->count++] = (hwi_message){peer, (int)cells, direction->bytes, 0};
        if (peer != grid->rank || !sending) direction->bytes += cells * cell_bytes;
    }
    if (!sending && exchange->method->open) return HW_OK;
    direction->buffer = create_buffer((size_t)direction->bytes);
    return direction->buffer ? HW_OK : hwi_out_of_memory("a halo exchange");
}

static hw_status plan(hwi_exchange *exchange, hw_index cell_bytes)
{
    HW_TRY(plan_direction(exchange, cell_bytes, false, &exchange->in));
    HW_TRY(plan_direction(exchange, cell_bytes, true, &exchange->out));
    exchange->requests = calloc((size_t)exchange->in.count + (size_t)exchange->out.count + 1, sizeof(MPI_Request));
    return exchange->requests ? HW_OK : hwi_out_of_memory("a halo exchange");
}

static void release(hwi_exchange *exchange)
{
    const hwi_halo_direction *both[2] = {&exchange->in, &exchange->out};
    for (int i = 0; i < 2; i++) {
        free(both[i]->boxes.items);
        free(both[i]->messages);
        destroy_buffer(both[i]->buffer, (size_t)both[i]->bytes);
    }
    free(exchange->requests);
    free(exchange);
}

static bool same_halo(const hwi_halo *a, const hwi_halo *b)
{
    return memcmp(a->widths, b->widths, sizeof a->widths) == 0 && a->shape == b->shape;
}

/* Cells are only moved, so their size is all that matters. */
static MPI_Datatype cell_datatype(hw_index bytes)
{
    return bytes == 1 ? MPI_UINT8_T : bytes == 2 ? MPI_UINT16_T : bytes == 4 ? MPI_UINT32_T : MPI_UINT64_T;
}

hw_status hwi_exchange_find(hwi_exchange **list, const hw_grid *grid, const hwi_halo *halo, hw_index cell_bytes,
                            hwi_exchange **found)
{
    for (*found = *list; *found; *found = (*found)->next)
        if (same_halo(&(*found)->halo, halo)) return HW_OK;

    hwi_exchange *exchange = malloc(sizeof *exchange);
    if (!exchange) return hw_error_agree(grid->comm, hwi_out_of_memory("a halo exchange"));
    const bool one_sided = grid->options.halo == HWI_HALO_ONE_SIDED && grid->ranks > 1;
    *exchange = (hwi_exchange){.next = *list,
                               .grid = grid,
                               .halo = *halo,
                               .method = one_sided ? &hwi_halo_one_sided : &hwi_halo_messages,
                               .cell = cell_datatype(cell_bytes)};
    const hw_status status = hw_error_agree(grid->comm, plan(exchange, cell_bytes));
    if (status != HW_OK) {
        release(exchange);
        return status;
    }
    if (exchange->method->open) exchange->method->open(exchange);
    *found = *list = exchange;
    return HW_OK;
}

void hwi_exchange_destroy_all(hwi_exchange *list)
{
    while (list) {
        hwi_exchange *exchange = list;
        list = list->next;
        if (exchange->method->close) exchange->method->close(exchange);
        release(exchange);
    }
}

bool hwi_exchange_covers(const hwi_exchange *exchange, const hw_index widths[3], hw_shape shape)
{
    for (int axis = 0; axis < 3; axis++)
        if (exchange->halo.widths[axis] < widths[axis]) return false;
    return shape == HW_STAR || exchange->halo.shape == HW_BOX;
}

void hwi_exchange_begin(hwi_exchange *exchange, const char *cells, const hwi_layout *layout)
{
    exchange->method->post_receives(exchange);
    char *others = exchange->out.buffer;
    hw_index own = exchange->in.own_offset;
    for (hw_index i = 0; i < exchange->out.boxes.count; i++) {
        const hwi_halo_box *part = &exchange->out.boxes.items[i];
        const hwi_layout packed = hwi_layout_dense(part->box, layout->cell_bytes);
        if (part->peer == exchange->grid->rank) {
            hwi_copy_box(part->box, exchange->in.buffer + own, &packed, cells, layout);
            own += packed.bytes;
        } else {
            hwi_copy_box(part->box, others, &packed, cells, layout);
            others += packed.bytes;
        }
    }
    exchange->method->send(exchange);
    exchange->arrived = false;
}

bool hwi_exchange_poll(hwi_exchange *exchange)
{
    if (!exchange->arrived) exchange->arrived = exchange->method->finish(exchange, false);
    return exchange->arrived;
}

void hwi_exchange_wait(hwi_exchange *exchange)
{
    if (!exchange->arrived) exchange->arrived = exchange->method->finish(exchange, true);
}

void hwi_exchange_end(hwi_exchange *exchange, char *cells, const hwi_layout *layout)
{
    hwi_exchange_wait(exchange);
    const char *next = exchange->in.buffer;
    for (hw_index i = 0; i < exchange->in.boxes.count; i++) {
        const hw_box box = exchange->in.boxes.items[i].box;
        const hwi_layout packed = hwi_layout_dense(box, layout->cell_bytes);
        hwi_copy_box(box, cells, layout, next, &packed);
        next += packed.bytes;
    }
}
