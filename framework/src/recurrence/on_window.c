/* A table that is not kept, as a field of a few rows that moves down it. */
#include "recurrence/wave.h"

#include "field/field.h"

bool hwi_recurrence_rolls(const hwi_recurrence_wave *self)
{
    return !self->desc.keep_table && !self->carries_state && self->recurrence->shape.direction_count == 1 &&
           !hwi_recurrence_has_maps(self->recurrence);
}

/* Rows that a window only reads: those above the ones that it computes, and those below. */
static hw_index rows_above(const hwi_recurrence_wave *self)
{
    return self->recurrence->shape.computed.lo[hwi_row_axis(self)];
}

static hw_index fixed_rows(const hwi_recurrence_wave *self)
{
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    return shape->cells[hwi_row_axis(self)] - hwi_box_width(&shape->computed, hwi_row_axis(self));
}

/* Each worker gets about a level 3 cache's share. It gets more, up to a limit, if its pipeline would else hardly fill.
 */
static hw_status create_window(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *options)
{
    enum { SMALL_BYTES = 4 << 20, LARGE_BYTES = 32 << 20, LEAST_ROWS = 8 };
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    const int outer = hwi_row_axis(self);
    int rank;
    MPI_Comm_rank(comm, &rank);
    int workers = self->desc.schedule == HW_WAVE_SERIAL ? rank == 0 : self->threads;
    MPI_Allreduce(MPI_IN_PLACE, &workers, 1, MPI_INT, MPI_SUM, comm);
    const hw_index row_bytes = shape->cells[0] * (outer == 2 ? shape->cells[1] : 1) * shape->cell_bytes;
    const hw_index wanted = (outer == 2 ? 16 : hwi_band_height(shape->cell_bytes)) * workers;
    const hw_index rows = hwi_clamp(wanted, (hw_index)workers * SMALL_BYTES / row_bytes,
                                    hwi_max((hw_index)workers * LARGE_BYTES / row_bytes, LEAST_ROWS));
    HW_TRY(hwi_recurrence_create_sweep(
        self, comm, options, hwi_min(hwi_max(rows, fixed_rows(self)) + fixed_rows(self), shape->cells[outer])));
    self->windows =
        (double)hwi_box_width(&shape->computed, outer) / (double)(self->grid->desc.cells[outer] - fixed_rows(self));
    return HW_OK;
}

/* The rank that has this rank's part of a row. */
static int holder_of(const hw_grid *grid, int axis, hw_index row)
{
    const hw_index *parts = grid->partition.parts, below = parts[0] * (axis == 2 ? parts[1] : 1);
    return (int)(grid->rank % below + below * hwi_partition_owner(&grid->partition, axis, row));
}

/* Every rank takes the rows in the same order, so the blocking calls cannot wait for each other. */
static void move_row(const hwi_recurrence_wave *self, hw_index from, hw_index to)
{
    const hw_grid *grid = self->grid;
    const hw_field *table = self->fields[HWI_TABLE_SOURCE];
    const int axis = hwi_row_axis(self), sender = holder_of(grid, axis, from), receiver = holder_of(grid, axis, to);
    if (hw_box_cells(grid->owned) == 0 || (grid->rank != sender && grid->rank != receiver)) return;
    const hw_index bytes = hwi_box_width(&grid->owned, 0) * table->layout.cell_bytes;
    for (hw_index line = 0; line < (axis == 2 ? hwi_box_width(&grid->owned, 1) : 1); line++) {
        hw_index source[3] = {grid->owned.lo[0], grid->owned.lo[1] + line, 0}, target[3] = {source[0], source[1], 0};
        source[axis] = from;
        target[axis] = to;
        if (sender == receiver)
            memcpy(hwi_field_cell(table, target), hwi_field_cell(table, source), bytes);
        else if (grid->rank == sender)
            MPI_Send(hwi_field_cell(table, source), (int)(bytes / 4), MPI_UINT32_T, receiver, HWI_OTHER_TAG,
                     self->inner->pipeline->comm);
        else
            MPI_Recv(hwi_field_cell(table, target), (int)(bytes / 4), MPI_UINT32_T, sender, HWI_OTHER_TAG,
                     self->inner->pipeline->comm, MPI_STATUS_IGNORE);
    }
}

static hw_status sweep_through_window(hwi_recurrence_wave *self, hw_index sweep)
{
    const hw_index rows = self->grid->desc.cells[hwi_row_axis(self)], stride = rows - fixed_rows(self);
    const hw_index above = rows_above(self), end = self->recurrence->shape.computed.hi[hwi_row_axis(self)];
    if (self->window_start > 0) {
        self->window_start = 0;
        hwi_recurrence_start_rows(self, 0, rows);
    }
    for (;;) {
        hwi_sweep_move(self->inner, self->window_start, hwi_min(above + stride, end - self->window_start));
        HW_TRY(self->inner->methods->run(self->inner, sweep, 1));
        if (self->window_start + above + stride >= end) return HW_OK;
        for (hw_index row = 0; row < above; row++) move_row(self, stride + row, row);
        self->window_start += stride;
        hwi_recurrence_start_rows(self, above, rows);
    }
}

static hw_status run_window(hwi_recurrence_wave *self, hw_index first, hw_index sweeps)
{
    for (hw_index sweep = first; sweep < first + sweeps; sweep++) HW_TRY(sweep_through_window(self, sweep));
    return HW_OK;
}

static void view_last_rows(const hwi_recurrence_wave *self, hw_view *view)
{
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    const int axis = hwi_row_axis(self);
    const hw_index lo = view->owned.lo[axis] + self->window_start;
    view->owned.lo[axis] = hwi_max(lo, shape->computed.hi[axis] - 1);
    view->owned.hi[axis] = hwi_min(view->owned.hi[axis] + self->window_start, shape->cells[axis]);
    if (hw_box_cells(view->owned) == 0)
        *view = (hw_view){0};
    else
        view->data = (char *)view->data + (view->owned.lo[axis] - lo) * view->stride[axis] * shape->cell_bytes;
}

const hwi_recurrence_storage hwi_on_window = {
    .create = create_window, .run = run_window, .narrow_view = view_last_rows};
