/* A recurrence with the nearest neighbours of an HW_WAVE_TABLE or an HW_WAVE_LINE, run as such a kernel. A table then
 * needs no copies to and from its diagonals unless it is kept, and a line's sweeps are its rows. */
#include "recurrence/wave.h"

#include "wave/table/local_table.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE = 256, MOST_READS = 16, LONGEST_LINE = 1 << 27 };

hw_wave_form hwi_rule_form(const hw_recurrence *recurrence)
{
    const hwi_sweep_shape *shape = &recurrence->shape;
    if (shape->dimensions != 2 || shape->direction_count > 1 || shape->read_count > MOST_READS ||
        hwi_recurrence_has_maps(recurrence))
        return 0;
    const bool line = shape->cells[1] == 1;
    const hw_box expected = {{1, !line, 0}, {shape->cells[0] - line, shape->cells[1], 1}};
    if (memcmp(&expected, &shape->computed, sizeof expected) != 0) return 0;
    if (!line) return recurrence->reads_old ? 0 : HW_WAVE_TABLE;
    for (int read = 0; read < shape->read_count; read++)
        if (shape->reads[read].source != HWI_TABLE_SOURCE) return 0;
    return shape->cells[0] <= LONGEST_LINE ? HW_WAVE_LINE : 0;
}

hw_wave_form hwi_recurrence_form(const hwi_recurrence_wave *self)
{
    const hw_wave_form form = hwi_rule_form(self->recurrence);
    return self->desc.settles || (form == HW_WAVE_LINE && !self->carries_state) ? 0 : form;
}

/* The kernel's loops */

static int size_in(const hwk_band *band)
{
    return (int)((const hwi_recurrence_wave *)band->params)->recurrence->shape.cell_bytes;
}

/* A diagonal of a table, whose lanes are the band's rows. */
static hwk_fronts table_front(const hwk_band *b, const hwk_cursor *at, char **cells)
{
    const hwi_recurrence_wave *self = b->params;
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    const hw_index size = shape->cell_bytes, column = b->index[0] + at->diagonal;
    for (int number = 0; number < shape->read_count; number++) {
        const hwi_sweep_read *read = &shape->reads[number];
        const bool along_rows = (read->source - HWI_FIRST_SEQUENCE) % 3 == 0;
        if (read->source == HWI_TABLE_SOURCE)
            cells[number] = (char *[]){at->now, at->previous, at->earlier}[-read->offset[0] - read->offset[1]] +
                            read->offset[1] * size;
        else
            cells[number] = hwi_letters_of(self, read->source) +
                            (along_rows ? 2 * shape->cells[0] - 1 - column : b->index[1]) * size;
    }
    return (hwk_fronts){1,
                        .cells = cells,
                        .index = {column, b->index[1]},
                        .per_front = {1},
                        .per_lane = {-1, 1},
                        .sweep = b->index[2],
                        .params = &self->kernels.rule};
}

static void diagonals_of_table(const hwk_band *b)
{
    const hwi_formula_kernel *rule = &((const hwi_recurrence_wave *)b->params)->kernels.rule;
    char *cells[MOST_READS];
    hwk_cursor at = hwk_cursor_first(b);
    if (rule->walk && b->parts == 1)
        return rule->walk(&(hwi_band_walk){table_front(b, &at, cells), b->first, b->last, b->height, b->width,
                                           .previous = at.previous, at.earlier, b->new_values,
                                           b->new_values + b->ring * b->diagonal_step, b->diagonal_step, b->cells,
                                           b->west, b->row_step ? NULL : b->cells, b->east}
                               .fronts);
    for (; at.diagonal < b->last; hwk_cursor_next(&at, b)) {
        hwk_cell_run run;
        hwk_table_enter(&run, b, &at, size_in(b), 1, false);
        hwk_fronts front = table_front(b, &at, cells);
        front.lanes = (hw_index[]){run.lo, run.hi};
        rule->at_once(&front);
        hwk_table_leave(&run, b, at.diagonal, size_in(b), 1);
    }
}

/* A diagonal of a line, whose lane 0 is in the band's sweep `i`. */
static hwk_fronts line_front(const hwk_band *b, hw_index diagonal, hw_index i, char **cells)
{
    const hwi_recurrence_wave *self = b->params;
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    const hw_index column = b->index[0] + diagonal - 2 * i;
    for (int read = 0; read < shape->read_count; read++)
        cells[read] =
            b->cells + hwk_line_offset(b->origin, b->row_step, size_in(b), column + shape->reads[read].offset[0]);
    return (hwk_fronts){1,
                        .cells = cells,
                        .index = {column, 0, b->index[2] + i},
                        .per_front = {1},
                        .per_lane = {2, 0, -1},
                        .params = &self->kernels.rule};
}

static void diagonals_of_line(const hwk_band *b)
{
    const hwi_formula_kernel *rule = &((const hwi_recurrence_wave *)b->params)->kernels.rule;
    char *cells[MOST_READS];
    if (rule->walk && b->parts == 1)
        return rule->walk(&(hwi_band_walk){line_front(b, b->first, b->height - 1, cells), b->first, b->last, b->height,
                                           b->width, b->index[0], .end = b->end}
                               .fronts);
    for (hw_index diagonal = b->first; diagonal < b->last; diagonal++) {
        hwk_cell_run run;
        hwk_line_enter(&run, b, size_in(b), diagonal);
        hwk_fronts front = line_front(b, diagonal, run.index[2] - b->index[2], cells);
        front.lanes = (hw_index[]){run.lo, run.hi};
        rule->at_once(&front);
    }
}

/* Some cells of a row, with the one before and the one after, and the same of the row above. */
typedef struct {
    _Alignas(HWI_LINE) char own[(PIECE + 2) * 8], above[(PIECE + 2) * 8], letters[MOST_READS][PIECE * 8];
} row_piece;

static void compute_piece(const hwi_recurrence_wave *self, row_piece *piece, const hw_index index[3], hw_index count)
{
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    const hw_index size = shape->cell_bytes;
    char *cells[MOST_READS];
    for (int number = 0; number < shape->read_count; number++) {
        const hwi_sweep_read *read = &shape->reads[number];
        if (read->source == HWI_TABLE_SOURCE) {
            cells[number] = (read->offset[1] ? piece->above : piece->own) + (1 + read->offset[0]) * size;
            continue;
        }
        const int axis = (read->source - HWI_FIRST_SEQUENCE) % 3;
        char *letter = hwi_letters_of(self, read->source) + (index[axis] + read->offset[axis]) * size;
        cells[number] = axis == 0 ? letter : piece->letters[number];
        if (axis == 1) hwi_repeat_cell(cells[number], letter, count, size);
    }
    self->kernels.rule.in_order(&(hwk_fronts){1, (hw_index[]){0, count}, cells, .index = {index[0], index[1]},
                                              .per_lane = {1}, .sweep = index[2], .params = &self->kernels.rule});
}

/* A rolling row overwrites the row above, so the formula works on copies. */
static void rows_of_table(const hwk_band *b)
{
    const int size = size_in(b);
    row_piece piece;
    for (hw_index i = 0; i < b->height; i++) {
        char *north = b->cells + i * b->row_step;
        hwi_copy_value(piece.above, b->west + (i - 1) * size, size);
        hwi_copy_value(piece.own, b->west + i * size, size);
        for (hw_index j = 0; j < b->width; j += PIECE) {
            const hw_index count = hwi_min(PIECE, b->width - j);
            memcpy(piece.above + size, north + j * size, count * size);
            compute_piece(b->params, &piece, (hw_index[]){b->index[0] + j, b->index[1] + i, b->index[2]}, count);
            memcpy(north + b->row_step + j * size, piece.own + size, count * size);
            hwi_copy_value(piece.above, piece.above + count * size, size);
            hwi_copy_value(piece.own, piece.own + count * size, size);
        }
        hwi_copy_value(b->east + i * size, piece.own, size);
    }
}

static void rows_of_line(const hwk_band *b)
{
    const int size = size_in(b);
    row_piece piece;
    for (hw_index i = 0; i < b->height; i++) {
        hwk_cell_run row;
        hwk_row_enter(&row, b, HW_WAVE_LINE, size, 1, i);
        for (hw_index j = row.lo; j < row.hi; j += PIECE) {
            const hw_index count = hwi_min(PIECE, row.hi - j), before = b->index[0] + j - 1;
            for (hw_index at = 0; at < count + 2; at++)
                hwi_copy_value(piece.own + at * size,
                               b->cells + hwk_line_offset(b->origin, b->row_step, size, before + at), size);
            compute_piece(b->params, &piece, (hw_index[]){before + 1, 0, b->index[2] + i}, count);
            for (hw_index at = 1; at <= count; at++)
                hwi_copy_value(b->cells + hwk_line_offset(b->origin, b->row_step, size, before + at),
                               piece.own + at * size, size);
        }
    }
}

/* The wave */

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
    static const char *const nothing_to_check[HWK_FACTS];
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    const bool line = self->storage == &hwi_on_line;
    HW_TRY(
        hw_memory_check(comm, (double)((shape->cells[0] + shape->cells[1]) * shape->cell_bytes), "the table's edges"));
    HW_TRY(hw_error_agree(comm, start_edge(self, 0, &self->first_row)));
    HW_TRY(hw_error_agree(comm, start_edge(self, 1, &self->first_column)));
    hw_wave_kernel *kernel = &self->table_kernel;
    *kernel =
        (hw_wave_kernel){sizeof *kernel,          line ? HW_WAVE_LINE : HW_WAVE_TABLE,        shape->cell_bytes, 1,
                         .may = nothing_to_check, .rows = line ? rows_of_line : rows_of_table};
    for (int isa = 0; isa < 3; isa++) {
        kernel->variants[isa].vector_bytes = 16 << hw_options_isa(options);
        kernel->variants[isa].diagonals = line ? diagonals_of_line : diagonals_of_table;
    }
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
