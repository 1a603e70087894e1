#include "diffusion/steady.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Inputs that balance as integrals may miss by this share of their size once they are integrated over cells. */
static const double integration_slack = 1e-4;

/* The net inflow that a sealed body may have, over the gross. */
static double allowed_imbalance(const problem *task)
{
    bool integrated = quantity_is_integrated(&task->source);
    for (int face = 0; face < 2 * task->shape.dimensions; face++)
        integrated |= task->walls[face].kind == WALL_FLUX && quantity_is_integrated(&task->walls[face].value);
    return fmax(task->tolerance / 2, integrated ? integration_slack : 4 * DBL_EPSILON);
}

/* The sizes of the totals of the source and of each wall's flux, which may cancel within cells. */
static double gross_of_totals(const load *given, double net)
{
    hw_sum fluxes[6];
    memcpy(fluxes, given->entries, sizeof fluxes);
    hw_sum_reduce(hw_grid_comm(given->matrix->grid), fluxes, 6);
    double source = net, gross = 0;
    for (int face = 0; face < 6; face++) {
        const double flux = hw_sum_value(&fluxes[face]);
        source -= flux;
        gross += fabs(flux);
    }
    return gross + fabs(source);
}

static void add_sizes(const void *context, const span *cells, double *sums)
{
    const double *heat = span_in(context, cells);
    for (int i = 0; i < cells->count; i++) sums[0] += fabs(heat[i]);
}

typedef struct {
    const hw_view *view;
    double amount;
} adjustment;

static void trim_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const adjustment *job = context;
    double *heat = span_in(job->view, cells);
    for (int i = 0; i < cells->count; i++) heat[i] -= job->amount * fabs(heat[i]);
}

/* Each input gives up the same share of its size. An even sink would act where no input does, and in a poor conductor
 * it would swamp the field. The accounts keep the inputs as given, so the balance shows what was taken out. */
static hw_status cancel_net_inflow(const load *given)
{
    const problem *task = given->task;
    const vector *heat = &given->heat;
    hw_summary net;
    double in_cells[SPAN_SUMS], volume = 1;
    HW_TRY(hw_field_summarise(heat->field, &net));
    if (net.sum == 0) return HW_OK;
    spans_total(given->matrix->grid, add_sizes, &heat->view, in_cells);
    const double gross = fmax(in_cells[0], gross_of_totals(given, net.sum));
    if (fabs(net.sum) <= allowed_imbalance(task) * gross) {
        spans_each(given->matrix->box, trim_span, &(adjustment){&heat->view, net.sum / in_cells[0]});
        return HW_OK;
    }
    for (int axis = 0; axis < task->shape.dimensions; axis++) volume *= task->shape.spacing[axis];
    return run_file_error(task->file, "time.scheme",
                          "cannot be met: no solution exists, as no face is fixed or convective and the fluxes and "
                          "sources leave a net inflow of %g (%.2g of their total). Balance them, or give one face a "
                          "fixed or convection condition.",
                          volume * net.sum, fabs(net.sum) / gross);
}

static void raise_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const adjustment *job = context;
    double *x = span_in(job->view, cells);
    for (int i = 0; i < cells->count; i++) x[i] += job->amount;
}

static hw_status keep_mean(const load *given, const vector *u)
{
    const hw_index *cells = given->task->shape.cells;
    hw_summary old, new;
    HW_TRY(hw_field_summarise(u->field, &old));
    HW_TRY(hw_field_summarise(given->solved.field, &new));
    const double offset = (old.sum - new.sum) / (double)(cells[0] * cells[1] * cells[2]);
    spans_each(given->matrix->box, raise_span, &(adjustment){&given->solved.view, offset});
    return HW_OK;
}

hw_status steady_solve(linear_solver *solver, load *given, const vector *u, ledger *books, interruption *pause)
{
    const bool sealed = linear_is_sealed(solver);
    view_copy(&given->heat.view, NULL);
    HW_TRY(load_add(given, ANY_TIME));
    if (sealed) HW_TRY(cancel_net_inflow(given));

    const int earlier = (int)books->iterations; /* if any, u is what a paused solve reached */
    linear_request request = {.tolerance = given->task->tolerance,
                              .sides = given->sides,
                              .pause = pause,
                              .resumed = earlier ? &u->view : NULL,
                              .iterations = earlier};
    const hw_status status = linear_solve(solver, &given->heat, &given->solved, &request);
    if (status != HW_OK) return hw_error_set(status, "the steady solve did not converge: %s", hw_error_message());
    if (sealed) HW_TRY(keep_mean(given, u));
    view_copy(&u->view, &given->solved.view);

    *books = (ledger){.iterations = request.iterations, .residual = pause->happened ? 0 : request.residual};
    load_conduct(given, request.flows, 1);
    ledger_post(books, hw_grid_comm(given->matrix->grid), given->entries);
    return HW_OK;
}
