#include "multigrid/surplus.h"

#include <float.h>
#include <math.h>

typedef struct {
    const lattice *matrix;
    const vector *b, *scratch;
    const expansion *x;
    double offset;
} operands;

static void add_heat(const void *context, const span *cells, double *sums)
{
    const operands *job = context;
    double heat[SPAN_CELLS], total = 0;
    expansion_heat(job->x, job->matrix, cells, &job->b->view, heat);
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < cells->count; i++) total += heat[i];
    sums[0] += total;
}

static void store_heat(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const operands *job = context;
    expansion_heat(job->x, job->matrix, cells, &job->b->view, span_in(&job->scratch->view, cells));
}

/* Heats that cancel may be far larger than the flows that further terms are there to find, so then the sum is exact. */
static hw_status total_heat(const operands *job, double *total)
{
    if (job->x->count == 1) {
        double sums[SPAN_SUMS];
        spans_total(job->matrix->grid, add_heat, job, sums);
        *total = sums[0];
        return HW_OK;
    }
    hw_summary exact;
    spans_each(job->matrix->box, store_heat, job);
    HW_TRY(hw_field_summarise(job->scratch->field, &exact));
    *total = exact.sum;
    return HW_OK;
}

static void raise_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const operands *job = context;
    double *x = span_in(expansion_last(job->x), cells);
    const double offset = job->offset;
    for (int i = 0; i < cells->count; i++) x[i] += offset;
}

/* Flows between cells cancel in the sum of the residuals, so they are left out, and their rounding with them. */
hw_status surplus_absorb(const assembly *equations, const vector *b, const expansion *x, const vector *scratch)
{
    const double anchor = assembly_anchor(equations);
    if (anchor == 0) return HW_OK;
    operands job = {&equations->matrix, b, scratch, x, 0};
    double net = 0;
    if (b) HW_TRY(total_heat(&job, &net));
    const wall_flows flows = expansion_flows(x, job.matrix);
    double size = fabs(net);
    for (int face = 0; face < 6; face++) {
        net += flows.net[face];
        size += fabs(flows.net[face]);
    }
    /* A constant that came only of this sum's rounding would bury the digits of the last term. */
    if (x->count > 1 && fabs(net) <= 4 * DBL_EPSILON * size) return HW_OK;
    job.offset = net / anchor;
    spans_each(job.matrix->box, raise_span, &job);
    return HW_OK;
}
