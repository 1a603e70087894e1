#include "solve/residual_sum.h"

#include <float.h>

typedef struct {
    const hwi_parts *parts;
    const hw_view *b;
    const hwi_extended *x;
} operands;

/* A lone cell is a part by itself, and nothing else depends on it. */
static void settle_lone_cells(const operands *job, const span *cells, const int *labels, const hwi_part_terms *terms)
{
    int count = 0;
    for (int i = 0; i < cells->count; i++) count += (labels[i] == HWI_LONE) & (terms->high[i] + terms->low[i] != 0);
    if (count == 0) return;
    double *x = span_in(hwi_extended_last(job->x), cells), row_sums[SPAN_CELLS];
    hwi_matrix_row_sums(job->parts->matrix, cells, row_sums);
    for (int i = 0; i < cells->count; i++)
        if (labels[i] == HWI_LONE && row_sums[i] > 0) x[i] += (terms->high[i] + terms->low[i]) / row_sums[i];
}

/* Flows through walls are in twice the precision, but what is stored or sunk is not. */
static void give_rounding(const operands *job, const span *cells, hwi_part_terms *terms)
{
    const hwi_matrix *matrix = job->parts->matrix;
    const double *b = job->b ? span_in(job->b, cells) : hwi_zeros;
    const double share = DBL_EPSILON * (matrix->shift > 0 || matrix->own_sink.data ? 1 : 4 * DBL_EPSILON);
    for (int i = 0; i < cells->count; i++) terms->sizes[0][i] = share * (fabs(b[i]) + 4 * fabs(terms->high[i]));
}

/* Flows between cells cancel in the sum of the residuals, so they are left out, and their rounding with them. */
static void give_net_inputs(const void *context, const span *cells, hwi_part_terms *terms)
{
    const operands *job = context;
    hwi_extended_net_input(job->x, job->parts->matrix, cells, job->b, terms->high, terms->low);
    if (job->x->count > 1) give_rounding(job, cells, terms);
    const int *labels = hwi_parts_labels(job->parts, cells);
    if (labels) settle_lone_cells(job, cells, labels, terms);
}

void hwi_residual_sum_cancel(const hwi_parts *parts, const hw_view *b, const hwi_extended *x)
{
    if (!parts->labels && hwi_parts_row_sum(parts, 0) == 0) return;
    hwi_parts_total(parts, &(hwi_part_summation){give_net_inputs, &(operands){parts, b, x}, true, x->count > 1});
    for (int piece = 0; piece < parts->pieces; piece++) {
        const double net = parts->sums[piece].net.high, row_sum = hwi_parts_row_sum(parts, piece);
        /* A constant that came only of this sum's rounding would bury the digits of the last term. */
        const bool is_rounding = fabs(net) <= parts->sums[piece].sizes[0];
        parts->amounts[piece] = row_sum == 0 || is_rounding ? 0 : net / row_sum;
    }
    hwi_parts_add_amounts(parts, hwi_extended_last(x));
}
