/* Any recurrence, as a sweep over fields. Where the table is not kept, its field is a window that moves down the rows.
 */
#include "recurrence/wave.h"

#include "field/field.h"

#include <stdlib.h>
#include <string.h>

static int row_axis(const hwi_recurrence_wave *self)
{
    return self->recurrence->shape.dimensions - 1;
}

static char *cell_at(const hw_field *field, const hw_index index[3])
{
    return field->now.cells + hwi_layout_offset(&field->layout, index);
}

/* Give a box of this rank's cells their start. */
static void start_box(const hwi_recurrence_wave *self, hw_box box)
{
    enum { CELLS_FOR_THREADS = 1 << 15 };
    const hwi_formula *start = &self->recurrence->start;
    box = hwi_box_intersect(box, self->grid->owned);
    const hw_index height = hwi_box_width(&box, 1), rows = hw_box_cells(box) ? height * hwi_box_width(&box, 2) : 0;
#pragma omp parallel for schedule(static) num_threads(self->threads) if (hw_box_cells(box) > CELLS_FOR_THREADS)
    for (hw_index row = 0; row < rows; row++) {
        char *cells[1 + HW_RECURRENCE_MAX_NAMES];
        hwk_fronts fronts = {1,
                             (hw_index[]){0, hwi_box_width(&box, 0)},
                             cells,
                             .index = {box.lo[0], box.lo[1] + row % height, box.lo[2] + row / height},
                             .per_lane = {1},
                             .params = &self->kernels.start};
        for (int read = 0; read < start->read_count; read++)
            cells[read] = cell_at(self->fields[start->reads[read].source], fronts.index);
        fronts.index[row_axis(self)] += self->window_start;
        self->kernels.start.at_once(&fronts);
    }
}

/* Likewise, but for the computed cells if nothing will read their start. */
static void start_rows(const hwi_recurrence_wave *self, hw_index first, hw_index end)
{
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    const int outer = row_axis(self);
    hw_box box = {{0}, {shape->cells[0], shape->cells[1], shape->cells[2]}}, computed = shape->computed;
    box.lo[outer] = first;
    box.hi[outer] = hwi_min(end, shape->cells[outer] - self->window_start);
    if (self->storage != &hwi_on_window || self->recurrence->reads_old) return start_box(self, box);
    computed.lo[outer] -= self->window_start;
    computed.hi[outer] -= self->window_start;
    for (int axis = outer; axis >= 0; axis--) {
        hw_box low = box, high = box;
        box.lo[axis] = low.hi[axis] = hwi_clamp(computed.lo[axis], box.lo[axis], box.hi[axis]);
        box.hi[axis] = high.lo[axis] = hwi_clamp(computed.hi[axis], box.lo[axis], box.hi[axis]);
        start_box(self, low);
        start_box(self, high);
    }
}

/* Ghost cells are asked for now, so that no field is laid out twice. */
static hw_status create_field(hwi_recurrence_wave *self, int source)
{
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    hw_index ghosts[3] = {0};
    for (const hwi_sweep_read *read = shape->reads; read < shape->reads + shape->read_count; read++)
        for (int axis = 0; axis < 3; axis++)
            if (read->source == source && self->grid->partition.parts[axis] > 1)
                ghosts[axis] = hwi_max(ghosts[axis], llabs(read->offset[axis]));
    HW_TRY(hwi_field_create_with(self->grid, source ? "map" : "cell", self->recurrence->rule.type, ghosts,
                                 &self->fields[source]));
    return source ? self->desc.read_map(self->desc.context, source - HWI_FIRST_MAP, self->fields[source]) : HW_OK;
}

static hw_status create_grid(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *given,
                             const hwi_sweep_spec *spec)
{
    hw_options options = given ? *given : (hw_options){0};
    hw_grid_desc desc = {.size = sizeof desc, .dimensions = spec->shape.dimensions, .origin = {-0.5, -0.5, -0.5}};
    hw_index fixed[3];
    int ranks;
    MPI_Comm_size(comm, &ranks);
    memcpy(fixed, options.layout, sizeof fixed);
    memcpy(desc.cells, spec->shape.cells, sizeof desc.cells);
    HW_TRY(hwi_sweep_choose_parts(spec, ranks, fixed, options.layout));
    HW_TRY(hw_grid_create(comm, &desc, &options, &self->grid));
    if (spec->schedule == HW_WAVE_SERIAL) hwi_grid_gather(self->grid);
    return HW_OK;
}

/* `rows` are those of the fields. */
static hw_status create_sweep(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *options, hw_index rows)
{
    const hw_recurrence *recurrence = self->recurrence;
    const hwi_formula_kernel *rule = &self->kernels.rule;
    const int outer = row_axis(self);
    self->sweep_kernel = (hw_sweep_kernel){.type = recurrence->rule.type,
                                           .in_order = rule->in_order,
                                           .at_once = {rule->at_once, rule->at_once, rule->at_once}};
    hwi_sweep_spec spec = {recurrence->shape,
                           &self->sweep_kernel,
                           rule,
                           .source_count = HWI_RECURRENCE_SOURCES,
                           true,
                           (hw_wave_schedule)self->desc.schedule,
                           self->desc.block,
                           self->desc.observer,
                           self->desc.context};
    spec.shape.computed.hi[outer] -= spec.shape.cells[outer] - rows;
    spec.shape.cells[outer] = rows;
    HW_TRY(create_grid(self, comm, options, &spec));
    for (int source = 0; source < HWI_RECURRENCE_SOURCES; source++) {
        if (!recurrence->uses[source]) continue;
        if (source < HWI_FIRST_SEQUENCE) {
            HW_TRY(create_field(self, source));
            spec.fields[source] = self->fields[source];
        } else {
            spec.arrays[source].origin = hwi_letters_of(self, source);
            spec.arrays[source].stride[(source - HWI_FIRST_SEQUENCE) % 3] = spec.shape.cell_bytes;
        }
    }
    start_rows(self, 0, rows);
    return hwi_sweep_create(&spec, &self->inner);
}

static hw_status create_whole(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *options)
{
    return create_sweep(self, comm, options, self->recurrence->shape.cells[row_axis(self)]);
}

const hwi_recurrence_storage hwi_on_fields = {.create = create_whole};

/* The window */

bool hwi_recurrence_rolls(const hwi_recurrence_wave *self)
{
    return !self->desc.keep_table && !self->carries_state && !hwi_recurrence_has_maps(self->recurrence);
}

/* Rows that a window only reads: those above the ones that it computes, and those below. */
static hw_index rows_above(const hwi_recurrence_wave *self)
{
    return self->recurrence->shape.computed.lo[row_axis(self)];
}

static hw_index fixed_rows(const hwi_recurrence_wave *self)
{
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    return shape->cells[row_axis(self)] - hwi_box_width(&shape->computed, row_axis(self));
}

/* Each worker gets about a level 3 cache's share. It gets more, up to a limit, if its pipeline would else hardly fill.
 */
static hw_status create_window(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *options)
{
    enum { SMALL_BYTES = 4 << 20, LARGE_BYTES = 32 << 20, LEAST_ROWS = 8 };
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    const int outer = row_axis(self);
    int rank;
    MPI_Comm_rank(comm, &rank);
    int workers = self->desc.schedule == HW_WAVE_SERIAL ? rank == 0 : self->threads;
    MPI_Allreduce(MPI_IN_PLACE, &workers, 1, MPI_INT, MPI_SUM, comm);
    const hw_index row_bytes = shape->cells[0] * (outer == 2 ? shape->cells[1] : 1) * shape->cell_bytes;
    const hw_index wanted = (outer == 2 ? 16 : hwi_band_height(shape->cell_bytes)) * workers;
    const hw_index rows = hwi_clamp(wanted, (hw_index)workers * SMALL_BYTES / row_bytes,
                                    hwi_max((hw_index)workers * LARGE_BYTES / row_bytes, LEAST_ROWS));
    HW_TRY(create_sweep(self, comm, options,
                        hwi_min(hwi_max(rows, fixed_rows(self)) + fixed_rows(self), shape->cells[outer])));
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
    const int axis = row_axis(self), sender = holder_of(grid, axis, from), receiver = holder_of(grid, axis, to);
    if (hw_box_cells(grid->owned) == 0 || (grid->rank != sender && grid->rank != receiver)) return;
    const hw_index bytes = hwi_box_width(&grid->owned, 0) * table->layout.cell_bytes;
    for (hw_index line = 0; line < (axis == 2 ? hwi_box_width(&grid->owned, 1) : 1); line++) {
        hw_index source[3] = {grid->owned.lo[0], grid->owned.lo[1] + line, 0}, target[3] = {source[0], source[1], 0};
        source[axis] = from;
        target[axis] = to;
        if (sender == receiver)
            memcpy(cell_at(table, target), cell_at(table, source), bytes);
        else if (grid->rank == sender)
            MPI_Send(cell_at(table, source), (int)(bytes / 4), MPI_UINT32_T, receiver, HWI_OTHER_TAG,
                     self->inner->pipeline->comm);
        else
            MPI_Recv(cell_at(table, target), (int)(bytes / 4), MPI_UINT32_T, sender, HWI_OTHER_TAG,
                     self->inner->pipeline->comm, MPI_STATUS_IGNORE);
    }
}

static hw_status sweep_through_window(hwi_recurrence_wave *self, hw_index sweep)
{
    const hw_index rows = self->grid->desc.cells[row_axis(self)], stride = rows - fixed_rows(self);
    const hw_index above = rows_above(self), end = self->recurrence->shape.computed.hi[row_axis(self)];
    if (self->window_start > 0) {
        self->window_start = 0;
        start_rows(self, 0, rows);
    }
    for (;;) {
        hwi_sweep_move(self->inner, self->window_start, hwi_min(above + stride, end - self->window_start));
        HW_TRY(self->inner->methods->run(self->inner, sweep, 1));
        if (self->window_start + above + stride >= end) return HW_OK;
        for (hw_index row = 0; row < above; row++) move_row(self, stride + row, row);
        self->window_start += stride;
        start_rows(self, above, rows);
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
    const int axis = row_axis(self);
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
