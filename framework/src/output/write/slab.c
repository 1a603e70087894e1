/* The geometry of slabs, and writing one from wherever it lies in memory. */
#include "output/write/pieces.h"

#include <string.h>
#include <sys/uio.h>

enum { ROWS_A_CALL = 1024 /* IOV_MAX */ };

/* In cells. Handling shorter rows one by one costs more than copying them together. */
enum { LONG_ROW = 32 };

hwi_placement hwi_piece_place(const hw_piece *piece, hw_box part, hw_index cell_bytes)
{
    const bool packed = piece->stride[1] == 0 && piece->stride[2] == 0;
    const hw_index row = cell_bytes * (packed ? hwi_extent(piece->box, 0) : piece->stride[1]);
    const hw_index plane = packed ? row * hwi_extent(piece->box, 1) : cell_bytes * piece->stride[2];
    const hw_index *lo = piece->box.lo;
    const hw_index skip = (part.lo[0] - lo[0]) * cell_bytes + (part.lo[1] - lo[1]) * row + (part.lo[2] - lo[2]) * plane;
    return (hwi_placement){(char *)piece->data + skip, row, plane, cell_bytes};
}

hwi_placement hwi_own_place(const hwi_write_job *job, hw_index piece, hw_box part)
{
    const hw_piece *own = &job->own[piece];
    hwi_placement cells = hwi_piece_place(own, part, job->cell_bytes);
    if (!hwi_item_is_field(job->item)) return cells;
    cells.cell_stride = own->stride[0] * job->cell_bytes;
    cells.first += (part.lo[0] - own->box.lo[0]) * (cells.cell_stride - job->cell_bytes);
    return cells;
}

static bool has_long_rows(hwi_placement cells, hw_box part, hw_index cell_bytes)
{
    return cells.cell_stride == cell_bytes && hwi_extent(part, 0) >= LONG_ROW;
}

hwi_placement hwi_own_rows(const hwi_write_job *job, hw_index piece, hw_box part)
{
    const hwi_placement cells = hwi_own_place(job, piece, part);
    if (!hwi_item_is_field(job->item) || has_long_rows(cells, part, job->cell_bytes)) return cells;
    const hwi_placement packed =
        hwi_piece_place(&(hw_piece){.box = part, .data = job->output->slab}, part, job->cell_bytes);
    hwi_copy_part(packed, cells, part, job->cell_bytes);
    return packed;
}

static void copy_line(char *to, hw_index to_stride, const char *from, hw_index from_stride, hw_index count,
                      hw_index cell_bytes)
{
    if (to_stride == cell_bytes && from_stride == cell_bytes)
        memcpy(to, from, count * cell_bytes);
    else if (cell_bytes == sizeof(double)) /* a constant size is one move */
        for (hw_index i = 0; i < count; i++) memcpy(to + i * to_stride, from + i * from_stride, sizeof(double));
    else
        for (hw_index i = 0; i < count; i++) memcpy(to + i * to_stride, from + i * from_stride, cell_bytes);
}

/* Line by line: along rows if they are long, and else along the longest axis. */
void hwi_copy_part(hwi_placement to, hwi_placement from, hw_box part, hw_index cell_bytes)
{
    const hw_index targets[3] = {to.cell_stride, to.row_stride, to.plane_stride};
    const hw_index sources[3] = {from.cell_stride, from.row_stride, from.plane_stride};
    int along = 0;
    for (int axis = 1; axis < 3 && !has_long_rows(from, part, cell_bytes); axis++)
        if (hwi_extent(part, axis) > hwi_extent(part, along)) along = axis;
    const int inner = along == 0 ? 1 : 0, outer = along == 2 ? 1 : 2;
    for (hw_index k = 0; k < hwi_extent(part, outer); k++)
        for (hw_index j = 0; j < hwi_extent(part, inner); j++)
            copy_line(to.first + j * targets[inner] + k * targets[outer], targets[along],
                      from.first + j * sources[inner] + k * sources[outer], sources[along], hwi_extent(part, along),
                      cell_bytes);
}

hw_index hwi_run_cells(const hwi_item *item, hw_box box)
{
    hw_index run = hwi_extent(box, 0);
    for (int axis = 1; axis < 3 && hwi_extent(box, axis - 1) == item->cells[axis - 1]; axis++)
        run *= hwi_extent(box, axis);
    return run;
}

static bool advance(hw_box region, hw_box *slab)
{
    for (int axis = 0; axis < 3; axis++) {
        slab->lo[axis] = slab->hi[axis];
        if (slab->lo[axis] < region.hi[axis]) return true;
        slab->lo[axis] = region.lo[axis];
    }
    return false;
}

bool hwi_slab_next(hw_box region, hw_index cell_bytes, hw_box *slab)
{
    if (hw_box_cells(region) == 0) return false;
    if (hw_box_cells(*slab) == 0)
        *slab = region;
    else if (!advance(region, slab))
        return false;
    hw_index room = HWI_SLAB_BYTES / cell_bytes;
    for (int axis = 0; axis < 3; axis++) {
        const hw_index size = hwi_min(room, hwi_extent(region, axis));
        slab->hi[axis] = hwi_min(slab->lo[axis] + size, region.hi[axis]);
        room /= size;
    }
    return true;
}

/* Rows that follow one another in the file, waiting for one system call. */
typedef struct {
    struct iovec rows[ROWS_A_CALL];
    int count;
    hw_index start, end;
} row_queue;

static void flush(hwi_write_job *job, row_queue *queue)
{
    const bool done =
        job->status != HW_OK || queue->count == 0 ||
        pwritev(job->file.descriptor, queue->rows, queue->count, queue->start) == queue->end - queue->start;
    /* After a short write, going row by row either completes it or finds the reason. */
    for (const struct iovec *row = queue->rows; !done && row < queue->rows + queue->count && job->status == HW_OK;
         row++) {
        job->status = hwi_file_write(job->file, queue->start, row->iov_base, (hw_index)row->iov_len);
        queue->start += (hw_index)row->iov_len;
    }
    queue->count = 0;
}

static void enqueue(hwi_write_job *job, row_queue *queue, hw_index offset, char *row, hw_index bytes)
{
    if (offset != queue->end || queue->count == ROWS_A_CALL) flush(job, queue);
    if (queue->count == 0) queue->start = offset;
    queue->end = offset + bytes;
    struct iovec *last = queue->count > 0 ? &queue->rows[queue->count - 1] : NULL;
    if (last && (char *)last->iov_base + last->iov_len == row)
        last->iov_len += bytes;
    else
        queue->rows[queue->count++] = (struct iovec){row, bytes};
}

void hwi_slab_write(hwi_write_job *job, hw_box slab, hwi_placement cells)
{
    const hw_index *shape = job->item->cells, strides[3] = {job->cell_bytes, cells.row_stride, cells.plane_stride};
    const hw_index run = hwi_run_cells(job->item, slab);
    hw_index width = hwi_extent(slab, 0);
    /* Rows that follow one another both in memory and in the file are taken as one. */
    for (int axis = 1; axis < 3 && width < run && strides[axis] == width * job->cell_bytes; axis++) {
        width *= hwi_extent(slab, axis);
        slab.hi[axis] = slab.lo[axis] + 1;
    }
    row_queue queue;
    queue.count = 0;
    queue.start = queue.end = 0;
    for (hw_index z = 0; z < hwi_extent(slab, 2); z++)
        for (hw_index y = 0; y < hwi_extent(slab, 1); y++) {
            const hw_index first = ((slab.lo[2] + z) * shape[1] + slab.lo[1] + y) * shape[0] + slab.lo[0];
            char *row = cells.first + y * cells.row_stride + z * cells.plane_stride;
            if (job->summing) job->checksum += hwi_checksum(row, job->item->type, first, width);
            enqueue(job, &queue, job->offset + first * job->cell_bytes, row, width * job->cell_bytes);
        }
    flush(job, &queue);
}
