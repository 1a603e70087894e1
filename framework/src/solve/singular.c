/* A matrix with no diagonal and no wall that conducts leaves x free by a constant, and needs b to add up to 0. */
#include "solve/multigrid.h"

#include <float.h>

typedef struct {
    const hw_view *view;
    double amount;
} adjustment;

static void add_sizes(const void *context, const span *cells, double *sums)
{
    const double *b = span_in(context, cells);
    for (int i = 0; i < cells->count; i++) sums[0] += fabs(b[i]);
}

/* The sizes of the totals of the load and of each wall's flux, which may cancel within cells. */
static double gross_of_totals(const hw_multigrid *self, double net)
{
    double load = net, gross = 0;
    for (int face = 0; face < 6; face++) {
        load -= self->fluxes[face];
        gross += fabs(self->fluxes[face]);
    }
    return gross + fabs(load);
}

static void trim_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const adjustment *job = context;
    double *b = span_in(job->view, cells);
    for (int i = 0; i < cells->count; i++) b[i] -= job->amount * fabs(b[i]);
}

/* Each input gives up the same share of its size. A uniform sink would act where no input does, and in a poor conductor
 * it would swamp the solution. A b that is not finite is left for the solve to refuse. */
hw_status hwi_multigrid_balance(hw_multigrid *self, double allowed, hw_solve_report *report)
{
    hw_summary net;
    double in_cells[SPAN_SUMS];
    HW_TRY(hw_field_summarise(self->b.field, &net));
    if (net.sum == 0 || !isfinite(net.sum)) return HW_OK;
    spans_total(self->grid, add_sizes, &self->b.view, in_cells);
    report->net_input = net.sum;
    report->gross_input = fmax(in_cells[0], gross_of_totals(self, net.sum));
    allowed = fmax(allowed, fmax(self->desc.tolerance / 2, 4 * DBL_EPSILON));
    if (fabs(net.sum) > allowed * report->gross_input)
        return hw_error_set(
            HW_ERR_ARGUMENT,
            "no solution exists: the system is singular, and b and the Neumann walls add up to %g, which is "
            "%.2g of their size and above the limit of %.2g. Balance them, raise hw_solve_desc.imbalance, "
            "or add a diagonal or a Dirichlet or Robin wall.",
            net.sum, fabs(net.sum) / report->gross_input, allowed);
    spans_each(self->b.view.owned, trim_span, &(adjustment){&self->b.view, net.sum / in_cells[0]});
    return HW_OK;
}

hw_status hwi_multigrid_keep_mean(hw_multigrid *self, const hw_field *original)
{
    const hw_index *cells = hw_grid_describe(self->grid)->cells;
    hw_summary wanted, found;
    HW_TRY(hw_field_summarise(original, &wanted));
    if (wanted.nonfinite > 0) return hwi_require_finite(original, "x");
    HW_TRY(hw_field_summarise(self->x.field, &found));
    hwi_view_add_constant(&self->x.view, (wanted.sum - found.sum) / (double)(cells[0] * cells[1] * cells[2]));
    return HW_OK;
}
