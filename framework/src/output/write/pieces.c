/* Writing the ranks' pieces of an array with collective MPI-IO, straight from where they lie in memory. */
#include "output/output.h"
#include "output/write/merge.h"

#include <stdlib.h>

/* What a rank passes in one call. Some MPIs count its bytes in an int, and list each of its runs in memory. */
enum { MOST_BYTES = 1 << 30, MOST_RUNS = 1 << 20, MOST_BOXES = 1 << 14 };

/* The members of a struct datatype, one for each box. */
typedef struct {
    MPI_Aint displacements[MOST_BOXES];
    MPI_Datatype types[MOST_BOXES];
    int lengths[MOST_BOXES];
} members;

typedef struct {
    const hwi_item *item;
    hwi_merge merge;
    int boxes;
    hw_index first_cell; /* Displacements count from the first box. */
    const char *first_byte;
    members file, memory;
    hwi_cursor heap[];
} write_job;

void hwi_piece_strides(const hwi_item *item, const hw_piece *piece, hw_index strides[3])
{
    const bool packed = piece->stride[1] == 0 && piece->stride[2] == 0;
    strides[0] = hwi_item_is_field(item) ? piece->stride[0] : 1;
    for (int axis = 1; axis < 3; axis++)
        strides[axis] = packed ? strides[axis - 1] * hwi_box_width(&piece->box, axis - 1) : piece->stride[axis];
}

/* Cells that follow one another are plain bytes. */
static void set_member(members *list, int which, MPI_Aint displacement, hw_box box, const hw_index strides[3],
                       hw_index cell_bytes)
{
    MPI_Datatype type = MPI_BYTE;
    hw_index length = cell_bytes;
    for (int axis = 0; axis < 3; axis++) {
        const hw_index count = hwi_box_width(&box, axis), stride = strides[axis] * cell_bytes;
        if (count == 1 || (type == MPI_BYTE && stride == length)) {
            length *= count;
            continue;
        }
        MPI_Datatype inner = type;
        MPI_Type_create_hvector((int)count, (int)length, stride, inner, &type);
        if (inner != MPI_BYTE) MPI_Type_free(&inner);
        length = 1;
    }
    list->displacements[which] = displacement;
    list->types[which] = type;
    list->lengths[which] = (int)length;
}

static void add_box(write_job *job, const hwi_cursor *from, const hw_index strides[3], hw_box box)
{
    const hw_index size = hw_type_size(job->item->type);
    const char *data = from->piece->data;
    for (int axis = 0; axis < 3; axis++) data += (box.lo[axis] - from->piece->box.lo[axis]) * strides[axis] * size;
    if (job->boxes == 0) {
        job->first_cell = from->place;
        job->first_byte = data;
    }
    set_member(&job->file, job->boxes, (from->place - job->first_cell) * size, box, job->merge.step, size);
    set_member(&job->memory, job->boxes++, (intptr_t)data - (intptr_t)job->first_byte, box, strides, size);
}

static void take_boxes(write_job *job)
{
    hw_index cells = MOST_BYTES / hw_type_size(job->item->type), runs = MOST_RUNS;
    job->first_cell = job->boxes = 0;
    while (job->merge.count > 0 && job->boxes < MOST_BOXES && cells > 0 && runs > 0) {
        const hwi_cursor from = job->merge.heap[0];
        hw_index strides[3];
        hwi_piece_strides(job->item, from.piece, strides);
        const hw_index run = strides[0] == 1 ? hwi_min(hwi_box_width(&from.piece->box, 0), cells) : 1;
        const hw_box box = hwi_merge_next(&job->merge, hwi_min(cells, runs * run));
        add_box(job, &from, strides, box);
        cells -= hw_box_cells(box);
        runs -= (hw_box_cells(box) + run - 1) / run;
    }
}

static MPI_Datatype commit_members(members *list, int count)
{
    MPI_Datatype type;
    MPI_Type_create_struct(count, list->lengths, list->displacements, list->types, &type);
    MPI_Type_commit(&type);
    for (int which = 0; which < count; which++)
        if (list->types[which] != MPI_BYTE) MPI_Type_free(&list->types[which]);
    return type;
}

static hw_status write_boxes(write_job *job, hwi_shared_file *file, hw_index offset)
{
    if (job->boxes == 0) return hwi_shared_write(file, offset, MPI_BYTE, job, 0, MPI_BYTE);
    MPI_Datatype place = commit_members(&job->file, job->boxes), memory = commit_members(&job->memory, job->boxes);
    offset += job->first_cell * hw_type_size(job->item->type);
    const hw_status status = hwi_shared_write(file, offset, place, job->first_byte, 1, memory);
    MPI_Type_free(&memory);
    MPI_Type_free(&place);
    return status;
}

static hw_status write_all(write_job *job, hwi_shared_file *file, hw_index offset)
{
    enum { DONE, MORE, FAILED };
    hw_status status = HW_OK;
    int state = MORE;
    while (state == MORE) {
        take_boxes(job);
        status = write_boxes(job, file, offset);
        state = status != HW_OK ? FAILED : job->merge.count > 0 ? MORE : DONE;
        MPI_Allreduce(MPI_IN_PLACE, &state, 1, MPI_INT, MPI_MAX, file->comm);
    }
    return state == DONE ? HW_OK : hw_error_agree(file->comm, status);
}

hw_status hwi_pieces_write(hw_output *output, const hwi_store *store, int item, hw_index frame, const hw_piece *pieces,
                           hw_index count)
{
    write_job *job = malloc(sizeof *job + count * sizeof *job->heap);
    hw_index most[] = {!job, output->rank == 0 ? hwi_store_offset(output, store, item, frame) : 0};
    MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_INT64_T, MPI_MAX, output->comm);
    if (!job || most[0]) {
        free(job);
        return hwi_out_of_memory("an output");
    }
    job->item = &output->items[item];
    job->merge = hwi_merge_start(job->item->cells, pieces, count, job->heap);
    const hw_status status =
        write_all(job, store->is_checkpoint ? &output->shared_temporary : &output->shared_part, most[1]);
    free(job);
    return status;
}
