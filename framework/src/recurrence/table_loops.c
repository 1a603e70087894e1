/* The loops that HW_WAVE would make, for a recurrence. A band's `params` are its hwi_recurrence_wave. */
#include "recurrence/wave.h"

#include "wave/table/local_table.h"

enum { PIECE = 256 };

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
        const bool along_rows = hwi_sequence_axis(read->source) == 0;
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
    char *cells[HWI_MOST_TABLE_READS];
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
    char *cells[HWI_MOST_TABLE_READS];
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
    _Alignas(HWI_LINE) char own[(PIECE + 2) * 8], above[(PIECE + 2) * 8], letters[HWI_MOST_TABLE_READS][PIECE * 8];
} row_piece;

static void compute_piece(const hwi_recurrence_wave *self, row_piece *piece, const hw_index index[3], hw_index count)
{
    const hwi_sweep_shape *shape = &self->recurrence->shape;
    const hw_index size = shape->cell_bytes;
    char *cells[HWI_MOST_TABLE_READS];
    for (int number = 0; number < shape->read_count; number++) {
        const hwi_sweep_read *read = &shape->reads[number];
        if (read->source == HWI_TABLE_SOURCE) {
            cells[number] = (read->offset[1] ? piece->above : piece->own) + (1 + read->offset[0]) * size;
            continue;
        }
        const int axis = hwi_sequence_axis(read->source);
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

hw_wave_kernel hwi_recurrence_table_kernel(hw_wave_form form, hw_index cell_bytes, hw_isa isa)
{
    static const char *const nothing_to_check[HWK_FACTS];
    const bool line = form == HW_WAVE_LINE;
    hw_wave_kernel kernel = {
        sizeof kernel, form, cell_bytes, 1, .may = nothing_to_check, .rows = line ? rows_of_line : rows_of_table};
    for (int variant = 0; variant < 3; variant++) {
        kernel.variants[variant].vector_bytes = 16 << isa;
        kernel.variants[variant].diagonals = line ? diagonals_of_line : diagonals_of_table;
    }
    return kernel;
}
