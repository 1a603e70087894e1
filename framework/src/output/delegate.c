/* Rank 0 decides alone what to verify and what to copy, and hands the long reads and copies to all ranks. */
#include "output/output.h"

#include <fcntl.h>
#include <stdlib.h>

/* What a rank copies in one call. Rank 0 keeps anything shorter to itself. */
enum { CHUNK_BYTES = 1 << 20 };

typedef enum { END, SUM, COPY } request_kind;

typedef struct {
    hw_index kind, source; /* A request_kind and an hw_output_file. */
    hw_index offset, bytes;
    hw_index type;   /* Of the cells to sum. */
    hw_index target; /* The copy's offset in the temporary file. */
} request;

static hw_status open_source(const hw_output *output, const request *asked, hwi_file *file)
{
    HW_TRY(hwi_file_open(output->paths[asked->source], O_RDONLY, file));
    if (!output->on_one_node) hwi_file_share(file);
    return HW_OK;
}

static hw_status sum_cells(hw_output *output, hwi_file file, const request *asked, hw_index first, hw_index end,
                           uint64_t *sum)
{
    const hw_index size = hw_type_size((hw_type)asked->type);
    for (hw_index count; first < end; first += count) {
        count = hwi_min(HWI_SLAB_BYTES / size, end - first);
        HW_TRY(hwi_file_read(file, asked->offset + first * size, output->slab, count * size));
        *sum += hwi_checksum(output->slab, (hw_type)asked->type, first, count);
    }
    return HW_OK;
}

/* A failure only makes the sum wrong: see hwi_frame_verify. */
static uint64_t sum_together(hw_output *output, const request *asked)
{
    const hw_index cells = asked->bytes / hw_type_size((hw_type)asked->type);
    const hw_index share = hwi_round_up((cells - 1) / output->ranks + 1, HWI_SLAB_BYTES / 8);
    const hw_index first = output->rank * share, end = hwi_min(first + share, cells);
    hwi_file file = {.descriptor = -1};
    uint64_t sum = 0;
    if (first < end && open_source(output, asked, &file) == HW_OK) sum_cells(output, file, asked, first, end, &sum);
    hwi_file_close(&file);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, output->comm);
    return sum;
}

/* Each call writes one unbroken range, of a chunk for each rank. */
static hw_status copy_chunks(hw_output *output, const request *asked, hwi_file source, void *chunk)
{
    for (hw_index done = 0; done < asked->bytes; done += (hw_index)output->ranks * CHUNK_BYTES) {
        const hw_index first = hwi_min(done + (hw_index)output->rank * CHUNK_BYTES, asked->bytes);
        const hw_index bytes = hwi_min(CHUNK_BYTES, asked->bytes - first);
        HW_TRY(hw_error_agree(output->comm, hwi_file_read(source, asked->offset + first, chunk, bytes)));
        HW_TRY(hw_error_agree(output->comm, hwi_shared_write(&output->shared_temporary, asked->target + first, MPI_BYTE,
                                                             chunk, (int)bytes, MPI_BYTE)));
    }
    return hwi_shared_close(&output->shared_temporary);
}

/* The source lies beside the temporary file, so a rank that sees the one sees the other. */
static hw_status copy_together(hw_output *output, const request *asked, hwi_file *to)
{
    HW_TRY(hwi_temporary_share(output, HW_FILE_FINISHED, to));
    hwi_file source = {.descriptor = -1};
    void *chunk = malloc(CHUNK_BYTES);
    hw_status status =
        hw_error_agree(output->comm, chunk ? open_source(output, asked, &source) : hwi_out_of_memory("an output"));
    if (status == HW_OK) status = copy_chunks(output, asked, source, chunk);
    hwi_shared_release(&output->shared_temporary);
    hwi_file_close(&source);
    free(chunk);
    return status;
}

static void broadcast(const hw_output *output, request *asked)
{
    MPI_Bcast(asked, sizeof *asked, MPI_BYTE, 0, output->comm);
}

void hwi_delegation_begin(hw_output *output)
{
    output->can_delegate = output->rank == 0 && output->ranks > 1;
    for (request asked = {.kind = SUM}; output->rank != 0 && asked.kind != END;) {
        broadcast(output, &asked);
        if (asked.kind == SUM) sum_together(output, &asked);
        if (asked.kind == COPY) copy_together(output, &asked, NULL);
    }
}

hw_status hwi_delegation_end(hw_output *output, hw_status status)
{
    output->can_delegate = false;
    if (output->rank == 0) broadcast(output, &(request){.kind = END});
    return hw_error_agree(output->comm, status);
}

hw_status hwi_field_sum(hw_output *output, const hwi_store *store, int item, hw_index frame, uint64_t *sum)
{
    const hwi_item *field = &output->items[item];
    request asked = {SUM, store->path, hwi_store_offset(output, store, item, frame), hwi_item_bytes(field),
                     .type = field->type};
    if (!output->can_delegate || asked.bytes <= CHUNK_BYTES)
        return sum_cells(output, store->file, &asked, 0, hwi_item_cells(field), sum);
    broadcast(output, &asked);
    *sum += sum_together(output, &asked);
    return HW_OK;
}

hw_status hwi_item_copy(hw_output *output, const hwi_store *from, hwi_store *to, int item, hw_index bytes)
{
    request asked = {COPY, from->path, from->offsets[item], bytes, .target = to->offsets[item]};
    if (output->can_delegate && bytes > CHUNK_BYTES) {
        broadcast(output, &asked);
        return copy_together(output, &asked, &to->file);
    }
    for (hw_index done = 0; done < bytes; done += HWI_SLAB_BYTES) {
        const hw_index more = hwi_min(HWI_SLAB_BYTES, bytes - done);
        HW_TRY(hwi_file_read(from->file, asked.offset + done, output->slab, more));
        HW_TRY(hwi_file_write(to->file, asked.target + done, output->slab, more));
    }
    return HW_OK;
}
