#include "solve/residual.h"

#include "solve/arrays.h"
#include "solve/singular.h"

#include <float.h>
#include <math.h>

enum { UNSCALED = 0, SCALED = 3, NET = 6, RESIDUAL, ROUNDING, HEAT, STORED };
_Static_assert((int)STORED < (int)SPAN_SUMS, "each size needs a sum");

typedef struct {
    const hwi_residual_desc *desc;
    double scale;
} operands;

static void add_squares(const hwi_residual_desc *job, double scale, const span *cells, const double *diagonal,
                        double *sums)
{
    const hw_view *view = &job->x->terms[0].view;
    const double *x = span_in(view, cells), *b = span_in(job->b, cells), *residual = span_in(job->residual, cells);
    const int count = cells->count;
    const double unit = job->equations->system.inner[0];
    double terms[3][SPAN_CELLS];
    hwi_extended_inflow(job->x, &job->equations->matrix, cells, terms[1]);
    for (int i = 0; i < count; i++) {
        terms[0][i] = scale * residual[i];
        terms[1][i] = scale * (b[i] + terms[1][i]);
        terms[2][i] = scale * (diagonal[i] * x[i]);
    }
    for (int which = 0; which < 3; which++) {
        double *term = terms[which];
        sums[UNSCALED + which] += hwi_dot(count, term, term);
        if (!job->wants_scaled) continue;
        for (int i = 0; i < count; i++) term[i] = term[i] / (diagonal[i] + DBL_MIN) * unit;
        sums[SCALED + which] += hwi_dot(count, term, term);
    }
}

static void add_sizes(const hwi_residual_desc *job, const span *cells, const double *diagonal, double *sums)
{
    const hwi_matrix *matrix = &job->equations->matrix;
    const double *x = span_in(&job->x->terms[0].view, cells), *b = span_in(job->b, cells);
    const double *residual = span_in(job->residual, cells), *mass = span_in(&matrix->mass, cells);
    const double *sink = matrix->own_sink.data ? span_in(&matrix->own_sink, cells) : hwi_zeros, shift = matrix->shift;
    double net = 0, left = 0, rounding = 0, heat = 0, stored = 0;
#pragma omp simd reduction(+ : net, left, rounding, heat, stored)
    for (int i = 0; i < cells->count; i++) {
        const double held = (shift * mass[i] + sink[i]) * x[i];
        net += residual[i];
        left += fabs(residual[i]);
        rounding += fabs(diagonal[i] * x[i]);
        heat += fabs(b[i] - held);
        stored += fabs(held);
    }
    sums[NET] += net;
    sums[RESIDUAL] += left;
    sums[ROUNDING] += rounding;
    sums[HEAT] += heat;
    sums[STORED] += stored;
}

static void measure_span(const void *context, const span *cells, double *sums)
{
    const operands *given = context;
    const hwi_residual_desc *job = given->desc;
    const hwi_matrix *matrix = &job->equations->matrix;
    double *residual = span_in(job->residual, cells), diagonal[SPAN_CELLS];
    hwi_extended_residual(job->x, matrix, cells, job->b, residual);
    if (job->imbalance)
        hwi_trim_inputs(&job->equations->parts, cells, job->imbalance, span_in(job->b, cells), residual);
    hwi_matrix_diagonal(matrix, cells, diagonal);
    add_squares(job, given->scale, cells, diagonal, sums);
    add_sizes(job, cells, diagonal, sums);
}

static hwi_norms norms_of(const double squares[3], double scale)
{
    return (hwi_norms){sqrt(squares[0]) / scale, sqrt(squares[1]) / scale, DBL_EPSILON * sqrt(squares[2]) / scale};
}

/* Squares that come near the ends of the range of doubles are summed again, scaled. */
hw_status hwi_residual_measure(const hwi_residual_desc *desc, hwi_residual_sizes *sizes)
{
    const hw_grid *grid = desc->equations->matrix.grid;
    operands job = {desc, .scale = 1};
    double sums[SPAN_SUMS];
    spans_total(grid, measure_span, &job, sums);
    const double size = sums[UNSCALED + 1] + sums[UNSCALED + 2];
    if (size < 1e-200 || size > 1e200) {
        job.scale = size < 1 ? 0x1p600 : 0x1p-600;
        spans_total(grid, measure_span, &job, sums);
    }
    *sizes = (hwi_residual_sizes){.unscaled = norms_of(sums + UNSCALED, job.scale),
                                  .scaled = norms_of(sums + SCALED, job.scale),
                                  .net = sums[NET],
                                  .residual = sums[RESIDUAL],
                                  .rounding = DBL_EPSILON * sums[ROUNDING],
                                  .heat = sums[HEAT],
                                  .stored_rounding = DBL_EPSILON * sums[STORED]};
    if (isfinite(sums[UNSCALED] + sums[UNSCALED + 1] + sums[UNSCALED + 2] + sums[ROUNDING])) return HW_OK;
    return hw_error_set(HW_ERR_FAILED,
                        "its numbers are NaN or have left the range of doubles. Check the size of the material's "
                        "values, the initial field and the boundary values.");
}
