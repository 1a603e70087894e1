#include "solve/residual_sum.h"

#include <float.h>
#include <math.h>

typedef struct {
    const hwi_matrix *matrix;
    const hwi_vector *b, *scratch;
    const hwi_extended *x;
} operands;

static void add_heat(const void *context, const span *cells, double *sums)
{
    const operands *job = context;
    double heat[SPAN_CELLS], total = 0;
    hwi_extended_heat(job->x, job->matrix, cells, &job->b->view, heat);
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < cells->count; i++) total += heat[i];
    sums[0] += total;
}

static void store_heat(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const operands *job = context;
    hwi_extended_heat(job->x, job->matrix, cells, &job->b->view, span_in(&job->scratch->view, cells));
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

/* Flows between cells cancel in the sum of the residuals, so they are left out, and their rounding with them. */
hw_status hwi_residual_sum_cancel(const hwi_assembly *equations, const hwi_vector *b, const hwi_extended *x,
                                  const hwi_vector *scratch)
{
    const double row_sum = hwi_assembly_row_sum(equations);
    if (row_sum == 0) return HW_OK;
    operands job = {&equations->matrix, b, scratch, x};
    double net = 0;
    if (b) HW_TRY(total_heat(&job, &net));
    const hwi_wall_flows flows = hwi_extended_flows(x, job.matrix);
    double size = fabs(net);
    for (int face = 0; face < 6; face++) {
        net += flows.net[face];
        size += fabs(flows.net[face]);
    }
    /* A constant that came only of this sum's rounding would bury the digits of the last term. */
    if (x->count > 1 && fabs(net) <= 4 * DBL_EPSILON * size) return HW_OK;
    hwi_view_add_constant(hwi_extended_last(x), net / row_sum);
    return HW_OK;
}
