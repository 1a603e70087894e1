/* Writing pieces of a dataset that has block checksums. Each rank sums the blocks that it writes whole, from memory.
 * Rank 0 reads the others back, and only when a restart point needs them. */
#include "output/write/pieces.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    hw_index block;
    uint64_t sum; /* Or HWI_BLOCK_CHANGING. */
} block_change;

enum { CHANGE_WORDS = sizeof(block_change) / 8 };

typedef struct {
    hw_output *output;
    int item; /* The dataset's position. */
    hwi_block_sums *table;
    block_change *own, *all; /* Only rank 0 has all. */
    hw_index own_count, count;
    int *words; /* Of each rank's changes, and then where they start. */
} block_write;

static void list_row(block_write *job, const char *row, hw_index first, hw_index end)
{
    const hwi_item *dataset = &job->output->items[job->item];
    const hw_index cells = job->table->block_cells, size = hw_type_size(dataset->type);
    for (hw_index block = first / cells; block * cells < end; block++) {
        const hw_index low = block * cells, high = hwi_min(low + cells, hwi_item_cells(dataset));
        if (job->own_count > 0 && job->own[job->own_count - 1].block == block) continue;
        const bool whole = low >= first && high <= end;
        job->own[job->own_count++] =
            (block_change){block, whole ? hwi_block_checksum(row + (low - first) * size, (high - low) * size, block)
                                        : HWI_BLOCK_CHANGING};
    }
}

static void list_piece(block_write *job, const hw_piece *piece)
{
    const hwi_item *dataset = &job->output->items[job->item];
    const hw_box box = piece->box;
    const hwi_placement cells = hwi_piece_place(piece, box, hw_type_size(dataset->type));
    for (hw_index z = 0; z < hwi_extent(box, 2); z++)
        for (hw_index y = 0; y < hwi_extent(box, 1); y++) {
            const hw_index first =
                ((box.lo[2] + z) * dataset->cells[1] + box.lo[1] + y) * dataset->cells[0] + box.lo[0];
            list_row(job, cells.first + y * cells.row_stride + z * cells.plane_stride, first,
                     first + hwi_extent(box, 0));
        }
}

/* An upper bound: the piece's rows may share blocks, and a row may straddle one more than it fills. */
static hw_index most_blocks(const block_write *job, hw_box box)
{
    const hw_index *shape = job->output->items[job->item].cells, cells = job->table->block_cells;
    const hw_index span = (hwi_extent(box, 2) - 1) * shape[1] * shape[0] + hwi_extent(box, 1) * shape[0];
    return hwi_min(span / cells + 2, hwi_extent(box, 2) * hwi_extent(box, 1) * (hwi_extent(box, 0) / cells + 2));
}

static hw_status list_own(block_write *job, const hw_piece *pieces, hw_index count)
{
    hw_index most = 1;
    for (hw_index piece = 0; piece < count; piece++)
        if (hw_box_cells(pieces[piece].box) > 0) most += most_blocks(job, pieces[piece].box);
    job->own = malloc(most * sizeof *job->own);
    job->words = calloc(2 * job->output->ranks, sizeof *job->words);
    if (!job->own || !job->words) return hwi_out_of_memory("an output");
    for (hw_index piece = 0; piece < count; piece++)
        if (hw_box_cells(pieces[piece].box) > 0) list_piece(job, &pieces[piece]);
    return HW_OK;
}

static hw_status gather_changes(block_write *job)
{
    const hw_output *output = job->output;
    MPI_Allreduce(&job->own_count, &job->count, 1, MPI_INT64_T, MPI_SUM, output->comm);
    if (job->count > INT_MAX / CHANGE_WORDS)
        return hw_error_set(HW_ERR_ARGUMENT, "too many rows for one write. Write them in several calls.");
    if (output->rank != 0) job->count = 0;
    job->all = calloc(job->count + 1, sizeof *job->all);
    HW_TRY(hw_error_agree(output->comm, job->all ? HW_OK : hwi_out_of_memory("an output")));
    const int own_words = (int)job->own_count * CHANGE_WORDS;
    int *starts = job->words + output->ranks;
    MPI_Gather(&own_words, 1, MPI_INT, job->words, 1, MPI_INT, 0, output->comm);
    for (int rank = 1; rank < output->ranks; rank++) starts[rank] = starts[rank - 1] + job->words[rank - 1];
    MPI_Gatherv(job->own, own_words, MPI_UINT64_T, job->all, job->words, starts, MPI_UINT64_T, 0, output->comm);
    return HW_OK;
}

static bool has_checksum(const block_write *job, hw_index change)
{
    const uint64_t entry = job->table->sums[job->all[change].block];
    return entry != HWI_BLOCK_UNWRITTEN && entry != HWI_BLOCK_CHANGING;
}

/* The file loses the checksums of the blocks that are about to change, a run of blocks at a time. */
static hw_status mark_changing(block_write *job)
{
    const hwi_store *store = &job->output->store;
    for (hw_index next = 0; next < job->count;) {
        const hw_index first = job->all[next].block;
        hw_index end = first;
        for (; next < job->count && job->all[next].block == end && has_checksum(job, next); next++)
            hwi_block_set(job->table, end++, HWI_BLOCK_CHANGING);
        if (end == first) hwi_block_set(job->table, job->all[next++].block, HWI_BLOCK_CHANGING);
        HW_TRY(hwi_file_write(store->file, store->offsets[job->item + 1] + 8 * first, job->table->sums + first,
                              8 * (end - first)));
    }
    return HW_OK;
}

static hw_status write_blocks(block_write *job, const hw_piece *pieces, hw_index count)
{
    hw_output *output = job->output;
    HW_TRY(hw_error_agree(output->comm, list_own(job, pieces, count)));
    HW_TRY(gather_changes(job));
    HW_TRY(hw_error_agree(output->comm, mark_changing(job)));
    HW_TRY(hwi_pieces_write(output, &output->store, job->item, 0, pieces, count, NULL));
    for (hw_index change = 0; change < job->count; change++)
        hwi_block_set(job->table, job->all[change].block, job->all[change].sum);
    return HW_OK;
}

hw_status hwi_blocks_write(hw_output *output, int item, const hw_piece *pieces, hw_index count)
{
    block_write job = {.output = output, .item = item, .table = &output->items[item + 1].blocks};
    const hw_status status = write_blocks(&job, pieces, count);
    free(job.own);
    free(job.all);
    free(job.words);
    return status;
}
