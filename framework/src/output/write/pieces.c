/* Choosing who writes. Ranks on one node share the kernel's page cache, so even on NFS they can write neighbouring
 * bytes, and save the copies that gathering costs. Ranks on several nodes cannot: rank 0 then writes for them all. */
#include "output/write/pieces.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Below this, a system call for each run costs more than gathering the runs into long ones. */
enum { SHORTEST_RUN_BYTES = 8192 };

static bool runs_are_long(const hwi_write_job *job)
{
    for (hw_index piece = 0; piece < job->own_count; piece++) {
        const hw_box box = job->own[piece].box;
        if (hw_box_cells(box) > 0 && hwi_run_cells(job->item, box) * job->cell_bytes < SHORTEST_RUN_BYTES) return false;
    }
    return true;
}

/* Whether every rank has long runs and has opened the very file that rank 0 has open: in a container or another
 * working directory, the path may lead elsewhere. */
static bool open_everywhere(hwi_write_job *job, const char *path)
{
    const hw_output *output = job->output;
    int able = runs_are_long(job);
    if (able && output->rank != 0) job->file = (hwi_file){path, open(path, O_WRONLY | O_CLOEXEC)};
    struct stat own = {0};
    able = able && fstat(job->file.descriptor, &own) == 0;
    int64_t first[3] = {(int64_t)own.st_dev, (int64_t)own.st_ino, job->offset};
    MPI_Bcast(first, 3, MPI_INT64_T, 0, output->comm);
    job->offset = first[2];
    able = able && first[0] == (int64_t)own.st_dev && first[1] == (int64_t)own.st_ino;
    MPI_Allreduce(MPI_IN_PLACE, &able, 1, MPI_INT, MPI_LAND, output->comm);
    return able;
}

static void write_own(hwi_write_job *job)
{
    for (hw_index which = 0; which < job->own_count; which++) {
        const hw_piece *piece = &job->own[which];
        for (hw_box slab = {0}; job->status == HW_OK && hwi_slab_next(piece->box, job->cell_bytes, &slab);)
            hwi_slab_write(job, slab, hwi_own_rows(job, which, slab));
    }
}

hw_status hwi_pieces_write(hw_output *output, const hwi_store *store, int item, hw_index frame, const hw_piece *pieces,
                           hw_index count, uint64_t *checksum)
{
    hwi_write_job job = {.output = output,
                         .item = &output->items[item],
                         .cell_bytes = hw_type_size(output->items[item].type),
                         .file = store->file,
                         .offset = output->rank == 0 ? hwi_store_offset(output, store, item, frame) : 0,
                         .own = pieces,
                         .own_count = count,
                         .summing = checksum != NULL};
    hw_status status = HW_OK;
    if (output->on_one_node &&
        open_everywhere(&job, output->paths[store->is_checkpoint ? HW_FILE_TEMPORARY : HW_FILE_PART]))
        write_own(&job);
    else
        status = hwi_gather(&job);
    if (output->rank != 0 && hwi_file_close(&job.file) != HW_OK) job.status = HW_ERR_IO;
    HW_TRY(status);
    if (checksum) {
        MPI_Allreduce(MPI_IN_PLACE, &job.checksum, 1, MPI_UINT64_T, MPI_SUM, output->comm);
        *checksum += job.checksum;
    }
    return hw_error_agree(output->comm, job.status);
}
