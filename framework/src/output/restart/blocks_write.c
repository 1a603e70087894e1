/* Writing pieces of a dataset that has block checksums. Each rank sums the blocks that it writes whole, from memory.
 * Rank 0 reads the others back, and only when a restart point needs them.
 *
 * The entries reach rank 0 by a bitwise or, a window of the table at a time: a rank gives HWI_BLOCK_UNWRITTEN, which is
 * no bits, for a block that it does not touch, and HWI_BLOCK_CHANGING, which is all, for one that it has a part of. */
#include "core/box.h"
#include "output/output.h"

#include <string.h>

enum { WINDOW_BLOCKS = HWI_SLAB_BYTES / sizeof(uint64_t) };

typedef struct {
    hw_output *output;
    int item; /* The dataset's position. */
    const hwi_item *dataset;
    hwi_block_sums *table;
    const hw_piece *pieces;
    hw_index count;
    hw_index first, end; /* The window's blocks. */
    uint64_t *entries;
    bool summing; /* Otherwise all that is touched is changing. */
} block_write;

static hw_index cell_number(const block_write *job, hw_index x, hw_index y, hw_index z)
{
    return (z * job->dataset->cells[1] + y) * job->dataset->cells[0] + x;
}

static void enter_row(block_write *job, const char *row, hw_index first, hw_index end)
{
    const hw_index cells = job->table->block_cells, size = hw_type_size(job->dataset->type);
    for (hw_index block = hwi_max(first / cells, job->first); block * cells < end && block < job->end; block++) {
        const hw_index low = block * cells, high = hwi_min(low + cells, hwi_item_cells(job->dataset));
        job->entries[block - job->first] |=
            job->summing && low >= first && high <= end
                ? hwi_block_checksum(row + (low - first) * size, (high - low) * size, block)
                : HWI_BLOCK_CHANGING;
    }
}

static void enter_piece(block_write *job, const hw_piece *piece)
{
    const hw_index *shape = job->dataset->cells, cells = job->table->block_cells;
    const hw_index first_row = job->first * cells / shape[0], end_row = (job->end * cells - 1) / shape[0] + 1;
    const hw_box box = piece->box;
    hw_index strides[3];
    hwi_piece_strides(job->dataset, piece, strides);
    for (hw_index z = hwi_max(box.lo[2], first_row / shape[1]); z < box.hi[2] && z * shape[1] < end_row; z++)
        for (hw_index y = hwi_max(box.lo[1], first_row - z * shape[1]); y < box.hi[1] && z * shape[1] + y < end_row;
             y++) {
            const hw_index skip = (y - box.lo[1]) * strides[1] + (z - box.lo[2]) * strides[2];
            enter_row(job, (const char *)piece->data + skip * hw_type_size(job->dataset->type),
                      cell_number(job, box.lo[0], y, z), cell_number(job, box.hi[0], y, z));
        }
}

static void reduce_window(block_write *job)
{
    const int count = (int)(job->end - job->first);
    memset(job->entries, 0, count * sizeof *job->entries);
    for (hw_index piece = 0; piece < job->count; piece++)
        if (hw_box_cells(job->pieces[piece].box) > 0) enter_piece(job, &job->pieces[piece]);
    const bool receives = job->output->rank == 0;
    MPI_Reduce(receives ? MPI_IN_PLACE : job->entries, receives ? job->entries : NULL, count, MPI_UINT64_T, MPI_BOR, 0,
               job->output->comm);
}

static bool is_touched(const block_write *job, hw_index block)
{
    return block < job->end && job->entries[block - job->first] != HWI_BLOCK_UNWRITTEN;
}

static bool has_checksum(const block_write *job, hw_index block)
{
    return job->table->sums[block] != HWI_BLOCK_UNWRITTEN && job->table->sums[block] != HWI_BLOCK_CHANGING;
}

/* The file loses the checksums of the blocks that are about to change, a run of blocks at a time. */
static hw_status mark_changing(block_write *job)
{
    const hwi_store *store = &job->output->store;
    for (hw_index first = job->first, end = first; first < job->end; first = ++end) {
        while (is_touched(job, end) && has_checksum(job, end)) hwi_block_set(job->table, end++, HWI_BLOCK_CHANGING);
        if (is_touched(job, end)) hwi_block_set(job->table, end, HWI_BLOCK_CHANGING);
        HW_TRY(hwi_file_write(store->file, store->offsets[job->item + 1] + 8 * first, job->table->sums + first,
                              8 * (end - first)));
    }
    return HW_OK;
}

static hw_status keep_checksums(block_write *job)
{
    for (hw_index block = job->first; block < job->end; block++)
        if (is_touched(job, block)) hwi_block_set(job->table, block, job->entries[block - job->first]);
    return HW_OK;
}

/* Rank 0 calls `use` for each window from block `first` to before block `end`. */
static hw_status reduce_windows(block_write *job, hw_index first, hw_index end, hw_status (*use)(block_write *))
{
    hw_status status = HW_OK;
    for (job->first = first; job->first < end; job->first = job->end) {
        job->end = hwi_min(job->first + WINDOW_BLOCKS, end);
        reduce_window(job);
        if (job->output->rank == 0 && status == HW_OK) status = use(job);
    }
    return hw_error_agree(job->output->comm, status);
}

/* The first block that any rank touches, and the one after the last. */
static void find_range(const block_write *job, hw_index *first, hw_index *end)
{
    hw_index least[2] = {INT64_MAX, 0};
    for (hw_index piece = 0; piece < job->count; piece++) {
        const hw_box box = job->pieces[piece].box;
        if (hw_box_cells(box) == 0) continue;
        const hw_index last = cell_number(job, box.hi[0] - 1, box.hi[1] - 1, box.hi[2] - 1);
        least[0] = hwi_min(least[0], cell_number(job, box.lo[0], box.lo[1], box.lo[2]) / job->table->block_cells);
        least[1] = hwi_min(least[1], -(last / job->table->block_cells + 1));
    }
    MPI_Allreduce(MPI_IN_PLACE, least, 2, MPI_INT64_T, MPI_MIN, job->output->comm);
    *first = least[0];
    *end = -least[1];
}

hw_status hwi_blocks_write(hw_output *output, int item, const hw_piece *pieces, hw_index count)
{
    block_write job = {output, item,  &output->items[item],   &output->items[item + 1].blocks,
                       pieces, count, .entries = output->slab};
    hw_index first, end;
    find_range(&job, &first, &end);
    HW_TRY(reduce_windows(&job, first, end, mark_changing));
    HW_TRY(hwi_pieces_write(output, &output->store, item, 0, pieces, count));
    job.summing = true;
    return reduce_windows(&job, first, end, keep_checksums);
}
