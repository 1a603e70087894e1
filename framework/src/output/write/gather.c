/* Bringing the ranks' pieces to rank 0 a slab at a time, so that it writes long runs from a small buffer. */
#include "output/write/pieces.h"

#include "core/box.h"

#include <limits.h>
#include <stdlib.h>

enum { BOX_WORDS = sizeof(hw_box) / sizeof(hw_index) };

typedef struct {
    hwi_write_job *transfer;
    const hw_output *output;
    hw_index cell_bytes;
    hw_box *boxes; /* Of all pieces, rank after rank. */
    int *starts;   /* Where each rank's start, in words, and after the last rank where they end. */
} gathering;

/* Synchronous sends, so that unexpected messages from many ranks cannot fill the memory of rank 0. */
static void pass_part(const gathering *job, hwi_placement cells, hw_box part, int owner)
{
    MPI_Datatype plane, block;
    MPI_Type_create_hvector(hwi_extent(part, 1), hwi_extent(part, 0) * job->cell_bytes, cells.row_stride, MPI_BYTE,
                            &plane);
    MPI_Type_create_hvector(hwi_extent(part, 2), 1, cells.plane_stride, plane, &block);
    MPI_Type_commit(&block);
    if (job->output->rank == 0)
        MPI_Recv(cells.first, 1, block, owner, 0, job->output->comm, MPI_STATUS_IGNORE);
    else
        MPI_Ssend(cells.first, 1, block, 0, 0, job->output->comm);
    MPI_Type_free(&block);
    MPI_Type_free(&plane);
}

static hwi_placement in_buffer(const gathering *job, hw_box slab, hw_box part)
{
    return hwi_piece_place(&(hw_piece){.box = slab, .data = job->output->slab}, part, job->cell_bytes);
}

static void move_part(const gathering *job, hw_box slab, int owner, int piece)
{
    const hw_box part = hwi_box_intersect(slab, job->boxes[job->starts[owner] / BOX_WORDS + piece]);
    if (hw_box_cells(part) == 0) return;
    if (job->output->rank != 0) {
        pass_part(job, hwi_own_rows(job->transfer, piece, part), part, owner);
        return;
    }
    const hwi_placement to = in_buffer(job, slab, part);
    if (owner == 0)
        hwi_copy_part(to, hwi_own_place(job->transfer, piece, part), part, job->cell_bytes);
    else
        pass_part(job, to, part, owner);
}

static int piece_count(const gathering *job, int owner)
{
    return (job->starts[owner + 1] - job->starts[owner]) / BOX_WORDS;
}

/* The slab lies in one piece or, with a negative `owner`, is filled by all of them together. */
static void move_slab(gathering *job, hw_box slab, int owner, int piece)
{
    const int rank = job->output->rank;
    if (owner >= 0)
        move_part(job, slab, owner, piece);
    else
        for (owner = rank; owner < (rank == 0 ? job->output->ranks : rank + 1); owner++)
            for (piece = 0; piece < piece_count(job, owner); piece++) move_part(job, slab, owner, piece);
    if (rank == 0) hwi_slab_write(job->transfer, slab, in_buffer(job, slab, slab));
}

static void move_region(gathering *job, hw_box region, int owner, int piece)
{
    for (hw_box slab = {0}; hwi_slab_next(region, job->cell_bytes, &slab);) move_slab(job, slab, owner, piece);
}

static void move_all(gathering *job)
{
    const int rank = job->output->rank, ranks = job->output->ranks;
    hw_box hull = {{0}, {0}};
    hw_index cells = 0;
    for (const hw_box *box = job->boxes; box < job->boxes + job->starts[ranks] / BOX_WORDS; box++) {
        cells += hw_box_cells(*box);
        hull = hwi_box_hull(hull, *box);
    }
    if (cells == hw_box_cells(hull)) {
        move_region(job, hull, -1, 0);
        return;
    }
    for (int owner = rank; owner < (rank == 0 ? ranks : rank + 1); owner++)
        for (int piece = 0; piece < piece_count(job, owner); piece++)
            move_region(job, job->boxes[job->starts[owner] / BOX_WORDS + piece], owner, piece);
}

/* Tell every rank the boxes of all pieces. `job->starts` has room for a count of each rank too. */
static hw_status share_boxes(gathering *job, hw_index count)
{
    const int rank = job->output->rank, ranks = job->output->ranks;
    int *counts = job->starts + ranks + 1;
    counts[rank] = (int)hwi_min(count, INT_MAX / BOX_WORDS) * BOX_WORDS;
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, counts, 1, MPI_INT, job->output->comm);
    for (int owner = 0; owner < ranks; owner++) {
        if (counts[owner] >= INT_MAX - BOX_WORDS - job->starts[owner])
            return hw_error_set(HW_ERR_ARGUMENT, "too many pieces for one write. Write them in several calls.");
        job->starts[owner + 1] = job->starts[owner] + counts[owner];
    }
    job->boxes = calloc(job->starts[ranks] / BOX_WORDS + 1, sizeof(hw_box));
    HW_TRY(hw_error_agree(job->output->comm, job->boxes ? HW_OK : hwi_out_of_memory("an output")));
    for (hw_index piece = 0; piece < count; piece++)
        job->boxes[job->starts[rank] / BOX_WORDS + piece] = job->transfer->own[piece].box;
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, job->boxes, counts, job->starts, MPI_INT64_T, job->output->comm);
    return HW_OK;
}

hw_status hwi_gather(hwi_write_job *transfer)
{
    const hw_output *output = transfer->output;
    gathering job = {transfer, output, transfer->cell_bytes, NULL, calloc(2 * output->ranks + 1, sizeof(int))};
    hw_status status = hw_error_agree(output->comm, job.starts ? HW_OK : hwi_out_of_memory("an output"));
    if (status == HW_OK) status = share_boxes(&job, transfer->own_count);
    if (status == HW_OK) move_all(&job);
    free(job.boxes);
    free(job.starts);
    return status;
}
