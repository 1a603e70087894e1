/* A slice row by row, in the fields themselves. It has SIMD only where the cells of a row are independent. */
#include "wave/sweep/slice.h"
#include "wave/wave.h"

#include <math.h>
#include <string.h>

/* Rows go in pieces, if they need a copy of their old values or of a value that all their cells share. */
enum { ROWS_AT_ONCE = 64, PIECE_BYTES = 2048 };

hw_index hwi_rows_scratch_bytes(const hwi_sweep_shape *shape)
{
    return shape->read_count * PIECE_BYTES;
}

static bool has_nan(const char *cells, hw_index count, hw_type type)
{
    int found = 0;
    for (hw_index at = 0; type == HW_F64 && at < count; at++) found |= isnan(((const double *)cells)[at]);
    for (hw_index at = 0; type == HW_F32 && at < count; at++) found |= isnan(((const float *)cells)[at]);
    return found;
}

/* `count` rows from `top`, whose `lanes` count along x from the cell in column `column`. */
static void run_rows(const hwi_slice_worker *worker, hw_index z, hw_index top, hw_index count, hw_index column,
                     const hw_index *lanes)
{
    const hwi_slice_plan *plan = worker->plan;
    const hwi_sweep_shape *shape = plan->shape;
    const int direction = plan->direction;
    const hw_index size = shape->cell_bytes, down = hwi_direction_sign(direction, 1);
    char *cells[HW_SWEEP_MAX_READS];
    hw_index steps[HW_SWEEP_MAX_READS];
    for (int number = 0; number < shape->read_count; number++) {
        const hwi_sweep_read *read = &shape->reads[number];
        const hwi_sweep_source *source = &plan->sources[read->source];
        char *piece = worker->scratch + number * PIECE_BYTES;
        cells[number] =
            hwi_source_cell(source, direction, column + hwi_read_ahead(read, direction, 0),
                            top + hwi_read_ahead(read, direction, 1), z + hwi_read_ahead(read, direction, 2));
        steps[number] = down * source->stride[1];
        if (worker->changes && number < shape->written) memcpy(piece, cells[number], lanes[1] * size);
        if (source->stride[0]) continue;
        hwi_repeat_cell(piece, cells[number], lanes[1], size);
        cells[number] = piece;
    }
    hwk_fronts fronts = hwi_fronts_from(worker, column, top, z);
    fronts.count = count;
    fronts.lanes = lanes;
    fronts.cells = cells;
    fronts.steps = steps;
    fronts.per_front[1] = down;
    fronts.per_lane[0] = 1;
    (plan->along_rows ? plan->kernel->in_order : plan->kernel->at_once[plan->isa])(&fronts);
    for (int number = 0; worker->changes && number < shape->written; number++) {
        if (memcmp(worker->scratch + number * PIECE_BYTES, cells[number], lanes[1] * size) != 0)
            *worker->changes |= HWI_CHANGED;
        if (has_nan(cells[number], lanes[1], (hw_type)plan->kernel->type)) *worker->changes |= HWI_MADE_NAN;
    }
}

static void run_in_pieces(const hwi_slice_worker *worker, const hwi_slice *slice, hw_index row)
{
    const hw_index end = hwi_slice_column(slice, slice->to, row), most = PIECE_BYTES / worker->plan->shape->cell_bytes;
    for (hw_index begin = hwi_slice_column(slice, slice->from, row); begin < end; begin += most) {
        const hw_index count = hwi_min(most, end - begin);
        const hw_index first_in_memory = worker->plan->direction & HW_FALLING_X ? begin + count - 1 : begin;
        run_rows(worker, slice->z, slice->top + row, 1, first_in_memory, (hw_index[]){0, count});
    }
}

void hwi_slice_by_rows(const hwi_slice_worker *worker, const hwi_slice *slice)
{
    const hw_index height = slice->bottom - slice->top;
    if (worker->changes || worker->plan->has_constant_rows) {
        for (hw_index row = 0; row < height; row++) run_in_pieces(worker, slice, row);
        return;
    }
    const bool falling = worker->plan->direction & HW_FALLING_X;
    const hw_index column = falling ? slice->east - 1 : slice->west;
    for (hw_index first = 0; first < height; first += ROWS_AT_ONCE) {
        hw_index lanes[2 * ROWS_AT_ONCE];
        const hw_index count = hwi_min(ROWS_AT_ONCE, height - first);
        for (hw_index row = 0; row < count; row++) {
            const hw_index begin = hwi_slice_column(slice, slice->from, first + row);
            const hw_index end = hwi_slice_column(slice, slice->to, first + row);
            lanes[2 * row] = falling ? slice->east - end : begin - column;
            lanes[2 * row + 1] = lanes[2 * row] + end - begin;
        }
        run_rows(worker, slice->z, slice->top + first, count, column, lanes);
    }
}
