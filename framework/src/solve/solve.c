/* hw_multigrid_solve. */
#include "solve/multigrid.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

static const hwi_parts *parts_of(const hw_multigrid *self)
{
    return &self->refinement.equations.parts;
}

hw_status hwi_multigrid_require_finite(hw_multigrid *self, const hwi_vector *given, const char *role)
{
    hw_summary summary;
    hwi_copy_live_cells(parts_of(self), &self->x.view, &given->view, true);
    HW_TRY(hw_field_summarise(self->x.field, &summary));
    if (summary.nonfinite == 0) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%s, field '%s', is infinite or NaN in %" PRId64 " of its cells.", role,
                        hw_field_name(given->field), summary.nonfinite);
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

static hw_status refuse_net_input(const hw_solve_report *report, bool is_divided, double allowed)
{
    char where[128] = "the system";
    if (is_divided)
        snprintf(where, sizeof where, "the connected part with cell (%" PRId64 ", %" PRId64 ", %" PRId64 ")",
                 report->cell[0], report->cell[1], report->cell[2]);
    return hw_error_set(HW_ERR_ARGUMENT,
                        "no solution exists: %s is singular, and b and the Neumann walls add up to %g, which is "
                        "%.2g of their size and above the limit of %.2g. Balance them, raise hw_solve_desc.imbalance, "
                        "or add a diagonal or a Dirichlet or Robin wall.",
                        where, report->net_input, fabs(report->net_input) / report->gross_input, allowed);
}

/* Make b add up to 0 in each floating part, or fail if that would take more than the share `allowed` of its inputs.
 * A b that is not finite is left for the solve to refuse. */
static hw_status balance(hw_multigrid *self, double allowed, hw_solve_report *report, bool *is_loaded)
{
    const hwi_parts *parts = parts_of(self);
    hwi_total_inputs(parts, &self->b.view, parts->labels && self->flux_sizes.field ? &self->flux_sizes.view : NULL);
    *is_loaded = hwi_floating_shares(parts) > 0;
    if (!*is_loaded) return HW_OK;
    for (int piece = 0; !parts->labels && piece < parts->pieces; piece++)
        parts->sums[piece].sizes[1] = gross_of_totals(self, parts->sums[piece].net.high);
    hwi_report_worst_part(parts, report);
    allowed = fmax(allowed, fmax(self->desc.tolerance / 2, 4 * DBL_EPSILON));
    if (fabs(report->net_input) > allowed * report->gross_input)
        return refuse_net_input(report, parts->labels, allowed);
    hwi_trim_all_inputs(parts, &self->b.view);
    return HW_OK;
}

hw_status hwi_multigrid_run(hw_multigrid *self, hwi_solve_request *request)
{
    request->tolerance = self->desc.tolerance;
    request->tolerance_name = self->desc.tolerance_name;
    request->max_iterations = (int)self->desc.max_iterations;
    request->sides = self->sides;
    const hw_status status = hwi_refinement_solve(&self->refinement, &self->b, &self->x, request);
    for (int face = 0; face < 6; face++) request->flows[face] += self->fluxes[face];
    return status;
}

typedef struct {
    hw_solve_desc desc;
    hwi_vector b, x; /* the caller's; b may have no field */
    hw_solve_report *report;
} solve_call;

static hw_status read_call(const hw_multigrid *self, const hw_solve_desc *given, solve_call *call)
{
    hw_solve_desc *desc = &call->desc;
    if (given) HW_TRY(hwi_read_descriptor("hw_solve_desc", given, desc, sizeof *desc));
    if (desc->flags & ~HW_SOLVE_FROM_GUESS)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_solve_desc.flags = %" PRId64 " has an unknown flag.", desc->flags);
    if (desc->iterations < 0 || desc->iterations > self->desc.max_iterations)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "hw_solve_desc.iterations = %" PRId64 " is outside 0 to max_iterations, %" PRId64 ".",
                            desc->iterations, self->desc.max_iterations);
    if (!(desc->imbalance >= 0 && desc->imbalance <= 1))
        return hw_error_set(HW_ERR_ARGUMENT, "hw_solve_desc.imbalance = %g is outside 0 to 1.", desc->imbalance);
    HW_TRY(hwi_interruption_reset(desc->interruption));
    if (call->b.field) HW_TRY(hwi_multigrid_check_field(self, call->b.field, "b"));
    return hwi_multigrid_check_unknown(self, call->x.field, "x");
}

static hw_status explain_failure(hw_multigrid *self, const solve_call *call)
{
    if (call->b.field) HW_TRY(hwi_multigrid_require_finite(self, &call->b, "b"));
    if (call->desc.flags & HW_SOLVE_FROM_GUESS) HW_TRY(hwi_multigrid_require_finite(self, &call->x, "the guess"));
    return hw_error_set(HW_ERR_FAILED, "the solve did not converge: %s", hw_error_message());
}

static hw_status keep_means(hw_multigrid *self, const hwi_vector *x)
{
    if (hwi_match_means(&self->refinement.equations, &x->view, &self->x.view)) return HW_OK;
    HW_TRY(hwi_multigrid_require_finite(self, x, "x"));
    return hw_error_set(HW_ERR_FAILED, "the sum of x over a singular part has left the range of doubles.");
}

static hw_status solve(hw_multigrid *self, const solve_call *call)
{
    const hw_solve_desc *desc = &call->desc;
    const bool has_mass = self->refinement.equations.has_mass;
    hwi_solve_request request = {.interruption = desc->interruption,
                                 .guess = desc->flags & HW_SOLVE_FROM_GUESS ? &call->x.view : NULL,
                                 .iterations = (int)desc->iterations};
    hwi_refinement_shift(&self->refinement, has_mass);
    const bool floats = hwi_parts_any_within(parts_of(self), 0);
    view_copy(&self->b.view, call->b.field ? &call->b.view : NULL);
    HW_TRY(hwi_multigrid_add_load(self, desc->load, desc->context, &(hw_interval){.length = 1, .parts = 1}));
    if (desc->imbalance < 1 && hwi_report_loaded_cell(parts_of(self), &self->b.view, call->report))
        return refuse_net_input(call->report, true, desc->imbalance);
    hwi_copy_live_cells(parts_of(self), &self->b.view, &self->b.view, true);
    if (floats) HW_TRY(balance(self, desc->imbalance, call->report, &request.has_floating_input));

    if (has_mass) view_copy(&self->x.view, NULL);
    const hw_status status = hwi_multigrid_run(self, &request);
    call->report->iterations = request.iterations;
    call->report->residual = request.residual;
    HW_TRY(status == HW_ERR_FAILED ? explain_failure(self, call) : status);
    if (floats) HW_TRY(keep_means(self, &call->x));
    memcpy(call->report->flows, request.flows, sizeof request.flows);
    hwi_copy_live_cells(parts_of(self), &call->x.view, &self->x.view, false);
    return HW_OK;
}

hw_status hw_multigrid_solve(hw_multigrid *self, hw_field *b, hw_field *x, const hw_solve_desc *desc,
                             hw_solve_report *report)
{
    hw_solve_report unwanted;
    solve_call call = {.b.field = b, .x.field = x, .report = report ? report : &unwanted};
    *call.report = (hw_solve_report){0};
    HW_TRY(hw_error_agree(hw_grid_comm(self->grid), read_call(self, desc, &call)));
    if (b) hw_field_map(b, HW_READ, &call.b.view);
    hw_field_map(x, HW_READ_WRITE, &call.x.view);
    hwi_multigrid_enter(self, true);
    const hw_status status = solve(self, &call);
    hwi_multigrid_leave(self);
    hw_field_unmap(x);
    if (b) hw_field_unmap(b);
    return status;
}
