/* A recurrence with the nearest neighbours of an HW_WAVE_TABLE or an HW_WAVE_LINE, run as such a kernel. A table then
 * needs no copies to and from its diagonals unless it is kept, and a line's sweeps are its rows. */
#include "recurrence/wave.h"

#include "wave/table/local_table.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1 << 27 };

hw_wave_form hwi_rule_form(const hw_recurrence *recurrence)
{
    const hwi_sweep_shape *shape = &recurrence->shape;
    if (shape->dimensions != 2 || shape->direction_count > 1 || shape->read_count > HWI_MOST_TABLE_READS ||
        hwi_recurrence_has_maps(recurrence))
        return 0;
    const bool line = shape->cells[1] == 1;
    const hw_box expected = {{1, !line, 0}, {shape->cells[0] - line, shape->cells[1], 1}};
    if (memcmp(&expected, &shape->computed, sizeof expected) != 0) return 0;
    /* A table starts only its edges, so it would miss a fault in the start of another cell. */
    if (!line) return recurrence->reads_old || recurrence->start.fault >= 0 ? 0 : HW_WAVE_TABLE;
    for (int read = 0; read < shape->read_count; read++)
        if (shape->reads[read].source != HWI_TABLE_SOURCE) return 0;
    return shape->cells[0] <= LONGEST_LINE ? HW_WAVE_LINE : 0;
}

hw_wave_form hwi_recurrence_form(const hwi_recurrence_wave *self)
{
    const hw_wave_form form = hwi_rule_form(self->recurrence);
    return self->desc.settles || (form == HW_WAVE_LINE && !self->carries_state) ? 0 : form;
}

static void start_cell(void *context, hw_index row, hw_index column, void *planes)
{
    const hwi_recurrence_wave *self = context;
    const int size = (int)self->recurrence->shape.cell_bytes;
    hwi_copy_value(planes, row == 0 ? self->first_row + column * size : self->first_column + row * size, size);
}

static void observe(void *context, int thread, double cells, double begin, double end)
{
    const hw_recurrence_wave_desc *desc = &((const hwi_recurrence_wave *)context)->desc;
    desc->observer(desc->context, thread, cells, begin, end);
}

/* The start of the first row, or of the first column. */
static hw_status start_edge(const hwi_recurrence_wave *self, int axis, char **cells)
{
    const hw_index count = self->recurrence->shape.cells[axis];
    if (!(*cells = malloc(count * self->recurrence->shape.cell_bytes))) return hwi_out_of_memory("a table's edges");
    self->kernels.start.at_once(&(hwk_fronts){1, (hw_index[]){0, count}, cells, .per_lane = {axis == 0, axis == 1},
                                              .params = &self->kernels.start});
    return HW_OK;
}

static hw_status create(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *options)
{
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    const bool line = self->storage == &hwi_on_line;
    HW_TRY(
        hw_memory_check(comm, (double)((shape->cells[0] + shape->cells[1]) * shape->cell_bytes), "the table's edges"));
    HW_TRY(hw_error_agree(comm, start_edge(self, 0, &self->first_row)));
    HW_TRY(hw_error_agree(comm, start_edge(self, 1, &self->first_column)));
    hw_wave_kernel *kernel = &self->table_kernel;
    *kernel =
        hwi_recurrence_table_kernel(line ? HW_WAVE_LINE : HW_WAVE_TABLE, shape->cell_bytes, hw_options_isa(options));
    const hw_wave_desc desc = {sizeof desc,
                               kernel,
                               self,
                               shape->cells[1],
                               shape->cells[0],
                               start_cell,
                               self,
                               .keep_table = self->desc.keep_table,
                               .schedule = self->desc.schedule,
                               .block = self->desc.block,
                               .observer = self->desc.observer ? observe : NULL};
    return hw_wave_create(comm, &desc, options, &self->inner);
}

const hwi_recurrence_storage hwi_on_table = {.create = create};

/* A line's field is a copy for restarts. The two are split differently, so the cells pass through `first_row`. */

static hw_status create_line(hwi_recurrence_wave *self, MPI_Comm comm, const hw_options *options)
{
    const hw_grid_desc row = {
        .size = sizeof row, .dimensions = 2, .cells = {self->recurrence->shape.cells[0], 1}, .origin = {-0.5, -0.5}};
    HW_TRY(create(self, comm, options));
    HW_TRY(hw_grid_create(comm, &row, NULL, &self->grid));
    return hw_field_create(self->grid, "cell", self->recurrence->rule.type, 0, &self->fields[HWI_TABLE_SOURCE]);
}

static void gather_line(const hwi_recurrence_wave *self, const hw_view *view)
{
    const hw_index size = self->recurrence->shape.cell_bytes, bytes = self->recurrence->shape.cells[0] * size;
    memset(self->first_row, 0, bytes);
    if (hw_box_cells(view->owned) > 0)
        memcpy(self->first_row + view->owned.lo[0] * size, view->data, hwi_box_width(&view->owned, 0) * size);
    MPI_Allreduce(MPI_IN_PLACE, self->first_row, (int)(bytes / 4), MPI_UINT32_T, MPI_BOR, hw_grid_comm(self->grid));
}

static hw_status fill_line_field(hwi_recurrence_wave *self)
{
    if (self->field_is_newer) return HW_OK;
    const hw_index size = self->recurrence->shape.cell_bytes;
    hw_view view;
    HW_TRY(hw_error_agree(hw_grid_comm(self->grid), hw_wave_view(self->inner, 0, &view)));
    gather_line(self, &view);
    hw_field_map(self->fields[HWI_TABLE_SOURCE], HW_WRITE, &view);
    memcpy(view.data, self->first_row + view.owned.lo[0] * size, hw_box_cells(view.owned) * size);
    hw_field_unmap(self->fields[HWI_TABLE_SOURCE]);
    self->field_is_newer = true;
    return HW_OK;
}

static hw_status run_line(hwi_recurrence_wave *self, hw_index first, hw_index sweeps)
{
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    if (self->field_is_newer) {
        hw_view view;
        hw_field_map(self->fields[HWI_TABLE_SOURCE], HW_READ, &view);
        gather_line(self, &view);
        hw_field_unmap(self->fields[HWI_TABLE_SOURCE]);
        for (hw_index column = 0; column < shape->cells[0]; column++)
            HW_TRY(hw_wave_set(self->inner, 0, column, self->first_row + column * shape->cell_bytes));
        self->field_is_newer = false;
    }
    return self->inner->methods->run(self->inner, first, sweeps);
}

const hwi_recurrence_storage hwi_on_line = {.create = create_line, .run = run_line, .fill_field = fill_line_field};
