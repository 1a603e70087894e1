#include "solve/matrix.h"

#include "solve/arrays.h"

#include <float.h>
#include <string.h>

/* What the loops over cells are compiled for. */
typedef struct {
    int dimensions;
    bool has_sink;
} matrix_form;

/* Calls an inline function with the form as a constant, which unrolls its loops over axes. */
#define BY_FORM(function, self, ...)                                           \
    ((self)->shape.dimensions == 3   ? BY_SINK(function, 3, self, __VA_ARGS__) \
     : (self)->shape.dimensions == 2 ? BY_SINK(function, 2, self, __VA_ARGS__) \
                                     : BY_SINK(function, 1, self, __VA_ARGS__))
#define BY_SINK(function, dimensions, self, ...)                                      \
    ((self)->sink.data ? function(self, __VA_ARGS__, (matrix_form){dimensions, true}) \
                       : function(self, __VA_ARGS__, (matrix_form){dimensions, false}))

/* Stamps out that call for each instruction set, as the table `function_by_isa`. All give the same bits. */
#define BY_ISA(function, parameters, ...)                                                                      \
    static void function##_portable parameters                                                                 \
    {                                                                                                          \
        BY_FORM(function, __VA_ARGS__);                                                                        \
    }                                                                                                          \
    HW_TARGET_AVX2 static void function##_avx2 parameters                                                      \
    {                                                                                                          \
        BY_FORM(function, __VA_ARGS__);                                                                        \
    }                                                                                                          \
    HW_TARGET_AVX512 static void function##_avx512 parameters                                                  \
    {                                                                                                          \
        BY_FORM(function, __VA_ARGS__);                                                                        \
    }                                                                                                          \
    static __typeof__(function##_portable) *const function##_by_isa[] = {function##_portable, function##_avx2, \
                                                                         function##_avx512}

hwi_matrix hwi_matrix_on(hw_grid *grid)
{
    return (hwi_matrix){.grid = grid,
                        .shape = *hw_grid_describe(grid),
                        .box = hw_grid_owned(grid),
                        .isa = hw_options_isa(hw_grid_options(grid))};
}

hw_box hwi_cells_beside_wall(const hw_grid *grid, int face)
{
    const hw_grid_desc *shape = hw_grid_describe(grid);
    const int axis = face / 2;
    const hw_index layer = face % 2 ? shape->cells[axis] - 1 : 0;
    hw_box box = hw_grid_owned(grid);
    if (shape->periodic[axis] || layer < box.lo[axis] || layer >= box.hi[axis]) return (hw_box){{0}, {0}};
    box.lo[axis] = layer;
    box.hi[axis] = layer + 1;
    return box;
}

hw_box hwi_inner_faces(const hw_grid *grid, int axis)
{
    const hw_grid_desc *shape = hw_grid_describe(grid);
    hw_box box = hw_grid_owned(grid);
    if (box.lo[axis] == 0 && (!shape->periodic[axis] || shape->cells[axis] == 1)) box.lo[axis] = 1;
    return box;
}

hw_box hwi_matrix_inner_side(const hwi_matrix *self, hw_box box, int face)
{
    const int axis = face / 2;
    const hw_index cells = self->shape.cells[axis];
    const bool at_end = face % 2 ? box.hi[axis] == cells : box.lo[axis] == 0;
    if (hw_box_cells(box) == 0 || cells == 1 || (at_end && !self->shape.periodic[axis])) return (hw_box){{0}, {0}};
    if (face % 2) box.lo[axis] = box.hi[axis] - 1;
    box.hi[axis] = box.lo[axis] + 1;
    return box;
}

HW_INLINE double cell_term_at(const hwi_matrix_row *row, double shift, int i, matrix_form form)
{
    return form.has_sink ? shift * row->mass[i] + row->sink[i] : shift * row->mass[i];
}

HW_INLINE double diagonal_at(const hwi_matrix_row *row, double shift, int i, matrix_form form)
{
    double sum = cell_term_at(row, shift, i, form);
    for (int axis = 0; axis < form.dimensions; axis++) sum += row->low[axis][i] + row->high[axis][i];
    return sum;
}

/* A cell with no equation gets 0, and not 0 / 0. */
HW_INLINE double divisor_at(const hwi_matrix_row *row, double shift, int i, matrix_form form)
{
    return diagonal_at(row, shift, i, form) + DBL_MIN;
}

HW_INLINE double product_at(const hwi_matrix_row *row, double shift, const double *x, const hw_index stride[3], int i,
                            matrix_form form)
{
    double sum = cell_term_at(row, shift, i, form) * x[i];
    for (int axis = 0; axis < form.dimensions; axis++)
        sum += row->low[axis][i] * (x[i] - x[i - stride[axis]]) + row->high[axis][i] * (x[i] - x[i + stride[axis]]);
    return sum;
}

HW_INLINE void multiply(const hwi_matrix *self, const span *cells, const hw_view *view, const double *b,
                        double *restrict out, matrix_form form)
{
    const hwi_matrix_row row = hwi_matrix_row_of(self, cells, form.dimensions);
    const hw_index stride[3] = {1, view->stride[1], view->stride[2]};
    const double *x = span_in(view, cells), shift = self->shift;
    const int count = cells->count;
    if (b)
        for (int i = 0; i < count; i++) out[i] = b[i] - product_at(&row, shift, x, stride, i, form);
    else
        for (int i = 0; i < count; i++) out[i] = product_at(&row, shift, x, stride, i, form);
}

BY_ISA(multiply, (const hwi_matrix *self, const span *cells, const hw_view *x, const double *b, double *restrict out),
       self, cells, x, b, out);

void hwi_matrix_apply(const hwi_matrix *self, const span *cells, const hw_view *x, double *restrict product)
{
    multiply_by_isa[self->isa](self, cells, x, NULL, product);
}

void hwi_matrix_residual(const hwi_matrix *self, const span *cells, const hw_view *x, const hw_view *b,
                         double *restrict residual)
{
    multiply_by_isa[self->isa](self, cells, x, span_in(b, cells), residual);
}

HW_INLINE void add_up(const hwi_matrix *self, const span *cells, double *restrict diagonal, matrix_form form)
{
    const hwi_matrix_row row = hwi_matrix_row_of(self, cells, form.dimensions);
    for (int i = 0; i < cells->count; i++) diagonal[i] = diagonal_at(&row, self->shift, i, form);
}

void hwi_matrix_diagonal(const hwi_matrix *self, const span *cells, double *restrict diagonal)
{
    BY_FORM(add_up, self, cells, diagonal);
}

/* Add up each cell's walls: their conductances, or given x, those times the walls' values. */
HW_INLINE void add_walls(const hwi_matrix *self, const span *cells, const hw_view *view, double *sum)
{
    memset(sum, 0, cells->count * sizeof *sum);
    for (int face = 0; face < 2 * self->shape.dimensions; face++) {
        const span beside = hwi_span_beside_wall(self, cells, face);
        if (beside.count == 0) continue;
        const double *wall = hwi_matrix_faces(self, &beside, face);
        const double *x = view ? span_in(view, &beside) + (face % 2 ? 1 : -1) * view->stride[face / 2] : NULL;
        double *to = sum + (beside.at[0] - cells->at[0]);
        for (int i = 0; i < beside.count; i++) to[i] += x ? wall[i] * x[i] : wall[i];
    }
}

void hwi_matrix_links(const hwi_matrix *self, const span *cells, double *links)
{
    memset(links, 0, cells->count * sizeof *links);
    for (int face = 0; face < 2 * self->shape.dimensions; face++) {
        if (self->shape.cells[face / 2] == 1) continue;
        const int beside = hwi_span_beside_wall(self, cells, face).count, first = face % 2 ? 0 : beside;
        hwi_axpy(cells->count - beside, 1, hwi_matrix_faces(self, cells, face) + first, links + first);
    }
}

void hwi_matrix_row_sums(const hwi_matrix *self, const span *cells, double *row_sums)
{
    hwi_matrix_wall_conductance(self, cells, row_sums);
    hwi_axpy(cells->count, self->shift, span_in(&self->mass, cells), row_sums);
}

void hwi_matrix_wall_conductance(const hwi_matrix *self, const span *cells, double *to_walls)
{
    add_walls(self, cells, NULL, to_walls);
    if (self->sink.data) hwi_axpy(cells->count, 1, span_in(&self->sink, cells), to_walls);
}

void hwi_matrix_inflow(const hwi_matrix *self, const span *cells, const hw_view *x, double *inflow)
{
    add_walls(self, cells, x, inflow);
}

static int first_of_colour(const span *cells, int colour)
{
    return (int)((cells->at[0] + cells->at[1] + cells->at[2] + colour) & 1);
}

/* Round a periodic axis with an odd number of cells, the first and the last have one colour, and each is relaxed from
 * the other's old value. A strong link between them would swap the two for ever. Counting it more damps that.
 * The face between them is called the seam. */
static bool has_seam(const hwi_matrix *self, int axis)
{
    return self->shape.periodic[axis] && self->shape.cells[axis] % 2 && self->shape.cells[axis] > 1;
}

bool hwi_matrix_has_seam(const hwi_matrix *self)
{
    return has_seam(self, 0) || has_seam(self, 1) || has_seam(self, 2);
}

/* The parts of a span that lie beside such a seam, and their values before a sweep. */
typedef struct {
    int count;
    span parts[2];
    double old[SPAN_CELLS];
} seam_cells;

/* `x` may be NULL for 0. */
static void find_seam(const hwi_matrix *self, const span *cells, const double *x, seam_cells *seam)
{
    const hw_index *at = cells->at, *size = self->shape.cells, last = at[0] + cells->count - 1;
    bool along = false;
    for (int axis = 1; axis < 3; axis++) along |= has_seam(self, axis) && (at[axis] == 0 || at[axis] == size[axis] - 1);
    seam->count = 0;
    if (along) seam->parts[seam->count++] = *cells;
    if (!along && has_seam(self, 0)) {
        if (at[0] == 0) seam->parts[seam->count++] = (span){{0, at[1], at[2]}, 1};
        if (last == size[0] - 1) seam->parts[seam->count++] = (span){{last, at[1], at[2]}, 1};
    }
    double *old = seam->old;
    for (const span *part = seam->parts; part < seam->parts + seam->count; part++)
        for (int i = 0; i < part->count; i++) *old++ = x ? x[part->at[0] - at[0] + i] : 0;
}

static void damp_seam(const hwi_matrix *self, const seam_cells *seam, const hw_view *view)
{
    const matrix_form form = {(int)self->shape.dimensions, self->sink.data};
    const double *old = seam->old;
    for (const span *part = seam->parts; part < seam->parts + seam->count; part++) {
        const hwi_matrix_row row = hwi_matrix_row_of(self, part, form.dimensions);
        double *x = span_in(view, part);
        for (int i = 0; i < part->count; i++, old++) {
            double across = 0;
            for (int axis = 0; axis < form.dimensions; axis++) {
                const hw_index at = part->at[axis] + (axis ? 0 : i);
                if (has_seam(self, axis) && at == 0) across += row.low[axis][i];
                if (has_seam(self, axis) && at == self->shape.cells[axis] - 1) across += row.high[axis][i];
            }
            x[i] += (*old - x[i]) * (across / (across + 2 * divisor_at(&row, self->shift, i, form)));
        }
    }
}

HW_INLINE void relax(const hwi_matrix *self, const span *cells, const hw_view *view, const double *b, int colour,
                     matrix_form form)
{
    const hwi_matrix_row row = hwi_matrix_row_of(self, cells, form.dimensions);
    const hw_index stride[3] = {1, view->stride[1], view->stride[2]};
    const double shift = self->shift;
    double *x = span_in(view, cells);
    const int first = first_of_colour(cells, colour), count = cells->count;
#pragma omp simd
    for (int i = first; i < count; i += 2) {
        double sum = b[i];
        for (int axis = 0; axis < form.dimensions; axis++)
            sum += row.low[axis][i] * x[i - stride[axis]] + row.high[axis][i] * x[i + stride[axis]];
        x[i] = sum / divisor_at(&row, shift, i, form);
    }
}

BY_ISA(relax, (const hwi_matrix *self, const span *cells, const hw_view *x, const double *b, int colour), self, cells,
       x, b, colour);

void hwi_matrix_relax(const hwi_matrix *self, const span *cells, const hw_view *x, const hw_view *b, int colour)
{
    seam_cells seam;
    find_seam(self, cells, span_in(x, cells), &seam);
    relax_by_isa[self->isa](self, cells, x, span_in(b, cells), colour);
    damp_seam(self, &seam, x);
}

HW_INLINE void start(const hwi_matrix *self, const span *cells, double *restrict x, const double *b, matrix_form form)
{
    const hwi_matrix_row row = hwi_matrix_row_of(self, cells, form.dimensions);
    memset(x, 0, cells->count * sizeof *x);
    for (int i = first_of_colour(cells, 0); i < cells->count; i += 2)
        x[i] = b[i] / divisor_at(&row, self->shift, i, form);
}

BY_ISA(start, (const hwi_matrix *self, const span *cells, double *restrict x, const double *b), self, cells, x, b);

void hwi_matrix_start(const hwi_matrix *self, const span *cells, const hw_view *x, const hw_view *b)
{
    seam_cells seam;
    find_seam(self, cells, NULL, &seam);
    start_by_isa[self->isa](self, cells, span_in(x, cells), span_in(b, cells));
    damp_seam(self, &seam, x);
}
