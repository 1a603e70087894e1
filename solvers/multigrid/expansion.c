#include "multigrid/expansion.h"

#include <halowave/sum.h>
#include <math.h>

/* A number, and what rounding it has left out. */
typedef struct {
    double high, low;
} double_double;

static double_double two_sum(double a, double b)
{
    const double sum = a + b, from_b = sum - a;
    return (double_double){sum, (a - (sum - from_b)) + (b - from_b)};
}

static double_double add(double_double a, double_double b)
{
    const double_double sum = two_sum(a.high, b.high);
    return (double_double){sum.high, sum.low + (a.low + b.low)};
}

hw_status expansion_extend(expansion *self)
{
    vector *term = &self->terms[self->count++];
    if (!term->field) {
        hw_grid *grid = hw_field_grid(self->terms[0].field);
        const double bytes = (double)hw_box_cells(hw_grid_owned(grid)) * sizeof(double);
        HW_TRY(hw_memory_check(hw_grid_comm(grid), bytes, "a solution in extended precision"));
        HW_TRY(vector_create(grid, "further digits", term));
    }
    view_copy(&term->view, NULL);
    return HW_OK;
}

void expansion_release(expansion *self)
{
    for (int term = 1; term < MOST_TERMS; term++) vector_destroy(&self->terms[term]);
}

/* Each pass leaves the sum as it is, and settles one more term. */
static void normalise_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const expansion *self = context;
    for (int pass = 1; pass < self->count; pass++)
        for (int term = self->count - 1; term > 0; term--) {
            double *high = span_in(&self->terms[term - 1].view, cells), *low = span_in(&self->terms[term].view, cells);
            for (int i = 0; i < cells->count; i++) {
                const double_double sum = two_sum(high[i], low[i]);
                high[i] = sum.high;
                low[i] = sum.low;
            }
        }
}

hw_status expansion_normalise(const expansion *self)
{
    if (self->count > 1) spans_each(self->terms[0].view.owned, normalise_span, self);
    for (int term = 0; term < self->count; term++) HW_TRY(vector_exchange(&self->terms[term], HW_STAR));
    return HW_OK;
}

void expansion_heat(const expansion *self, const lattice *matrix, const span *cells, const hw_view *b, double *heat)
{
    const double *mass = span_in(&matrix->mass, cells), *left = span_in(b, cells), shift = matrix->shift;
    for (int term = 0; term < self->count; term++, left = heat) {
        const double *x = span_in(&self->terms[term].view, cells);
#pragma omp simd
        for (int i = 0; i < cells->count; i++) heat[i] = left[i] - shift * mass[i] * x[i];
    }
}

/* Add to each cell's total what flows in through one of its faces. */
static void add_inflows(const expansion *self, const lattice *matrix, const span *cells, int face,
                        double_double *totals)
{
    const lattice_row row = lattice_row_of(matrix, cells, (int)matrix->shape.dimensions);
    const double *conductance = (face % 2 ? row.high : row.low)[face / 2], *here[MOST_TERMS], *beyond[MOST_TERMS];
    const int terms = self->count;
    for (int term = 0; term < terms; term++) {
        const hw_view *view = &self->terms[term].view;
        here[term] = span_in(view, cells);
        beyond[term] = here[term] + (face % 2 ? 1 : -1) * view->stride[face / 2];
    }
    for (int i = 0; i < cells->count; i++) {
        double_double rise = {0, 0};
        for (int term = 0; term < terms; term++) rise = add(rise, two_sum(beyond[term][i], -here[term][i]));
        const double flow = conductance[i] * rise.high;
        const double lost = fma(conductance[i], rise.high, -flow) + conductance[i] * rise.low;
        totals[i] = add(totals[i], (double_double){flow, lost});
    }
}

void expansion_residual(const expansion *self, const lattice *matrix, const span *cells, const hw_view *b,
                        double *residual)
{
    if (self->count == 1) {
        lattice_residual(matrix, cells, &self->terms[0].view, b, residual);
        return;
    }
    double_double totals[SPAN_CELLS];
    expansion_heat(self, matrix, cells, b, residual);
    for (int i = 0; i < cells->count; i++) totals[i] = (double_double){residual[i], 0};
    for (int face = 0; face < 2 * matrix->shape.dimensions; face++) add_inflows(self, matrix, cells, face, totals);
    for (int i = 0; i < cells->count; i++) residual[i] = totals[i].high + totals[i].low;
}

typedef struct {
    const expansion *x;
    const lattice *matrix;
    int face;
    double_double *net;
} on_wall;

static void measure_wall(const void *context, const span *cells, double *sums)
{
    const on_wall *job = context;
    double_double flows[SPAN_CELLS];
    for (int i = 0; i < cells->count; i++) flows[i] = (double_double){0, 0};
    add_inflows(job->x, job->matrix, cells, job->face, flows);
    for (int i = 0; i < cells->count; i++) {
        *job->net = add(*job->net, flows[i]);
        sums[0] += fabs(flows[i].high + flows[i].low);
    }
    *job->net = two_sum(job->net->high, job->net->low);
}

static hw_box beside_wall(const lattice *matrix, int face)
{
    const int axis = face / 2;
    const hw_index layer = face % 2 ? matrix->shape.cells[axis] - 1 : 0;
    hw_box box = matrix->box;
    if (matrix->shape.periodic[axis] || layer < box.lo[axis] || layer >= box.hi[axis]) return (hw_box){{0}, {0}};
    box.lo[axis] = layer;
    box.hi[axis] = layer + 1;
    return box;
}

wall_flows expansion_flows(const expansion *self, const lattice *matrix)
{
    const int faces = 2 * (int)matrix->shape.dimensions;
    hw_sum totals[6 + 1] = {0};
    double gross = 0;
    for (int face = 0; face < faces; face++) {
        double_double net = {0, 0};
        spans_visit(beside_wall(matrix, face), measure_wall, &(on_wall){self, matrix, face, &net}, &gross);
        hw_sum_add(&totals[face], (const double[]){net.high, net.low}, 2);
    }
    hw_sum_add(&totals[faces], &gross, 1);
    hw_sum_reduce(hw_grid_comm(matrix->grid), totals, faces + 1);
    wall_flows flows = {.gross = hw_sum_value(&totals[faces])};
    for (int face = 0; face < faces; face++) flows.net[face] = hw_sum_value(&totals[face]);
    return flows;
}
