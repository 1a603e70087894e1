#include "diffusion/network/steady.h"

#include "diffusion/network/flow_change.h"
#include "diffusion/network/stage.h"

#include <float.h>

enum { MOST_ITERATIONS = 4000, MOST_HALVINGS = 12 };

/* After so many iterations without headway: a jump is looked for, u may go where a law is not allowed, and it fails. */
enum { JUMP_PATIENCE = 20, HOLDING_PATIENCE = 100, PATIENCE = 300 };

/* Inputs that balance as integrals may miss by this share of their size once they are integrated over cells. */
static const double integration_slack = 1e-4;

typedef struct {
    newton_solver *solver;
    network *net;
    double flows[MOST_ACCOUNTS];
    int iteration;
    stall_memory stall;
    double size, range[2], magnitude; /* of the last correction, and of u */
    double factor, trust;             /* u gains the correction times the first, but no more than the second */
} steady_search;

enum { HIGHEST, MINUS_LOWEST, SIZE };

/* The fields are u, the start, the correction and the body's fractions. */
static void apply_correction(const void *context, const row *next)
{
    const steady_search *self = context;
    const double *start = next->values[1], *correction = next->values[2], *fractions = next->values[3];
    double *u = next->values[0], reached[SPAN_CELLS];
    for (int i = 0; i < next->cells.count; i++)
        reached[i] = start[i] + fmin(fmax(self->factor * correction[i], -self->trust), self->trust);
    /* If it is the steady state itself that is not allowed, that shows at last. */
    if (self->stall.since < HOLDING_PATIENCE) law_watch_hold_back(self->solver->laws, &next->cells, 0, start, reached);
    for (int i = 0; i < next->cells.count; i++) {
        if (fractions && fractions[i] == 0) continue;
        u[i] = reached[i];
        next->greatest[HIGHEST] = greater(u[i], next->greatest[HIGHEST]);
        next->greatest[MINUS_LOWEST] = greater(-u[i], next->greatest[MINUS_LOWEST]);
        next->greatest[SIZE] = greater(fabs(correction[i]), next->greatest[SIZE]);
    }
}

/* A nonlinear problem's u may triple in an iteration, at most. */
static hw_status move(steady_search *self)
{
    network *net = self->net;
    row_totals found;
    HW_TRY(rows_each(
        &(row_pass){net->order,
                    apply_correction,
                    self,
                    1,
                    {net->fields[WORK_U], net->fields[WORK_START], self->solver->correction, net->site.fractions}},
        &found));
    self->size = found.greatest[SIZE];
    self->range[0] = -found.greatest[MINUS_LOWEST];
    self->range[1] = found.greatest[HIGHEST];
    self->magnitude = fmax(fabs(found.greatest[HIGHEST]), fabs(found.greatest[MINUS_LOWEST]));
    if (network_is_nonlinear(net)) net->per_trust = 1 / (2 * self->magnitude + 1);
    return HW_OK;
}

static void fill_row(const void *context, const row *next)
{
    for (int i = 0; i < next->cells.count; i++) next->values[0][i] = *(const double *)context;
}

/* At a uniform u nothing is conducted, so the rate is that of the inputs alone. */
static hw_status check_parts(steady_search *self)
{
    network *net = self->net;
    hw_field *u = net->fields[WORK_U];
    hw_solve_report report;
    HW_TRY(rows_each(&(row_pass){net->order, fill_row, &net->body->filler, 1, {u}}, NULL));
    HW_TRY(network_rate(net, 0, self->flows));
    HW_TRY(rows_copy(net->order, u, net->fields[WORK_START]));
    const hw_status status =
        newton_correct(self->solver, net->fields[WORK_RATE], (hw_correction_desc){.reduction = 0.9}, &report);
    if (status == HW_ERR_ARGUMENT) return HW_OK; /* a law has no value there, so the part that has it is anchored */
    HW_TRY(status);
    const double allowed = fmax(integration_slack, net->problem->tolerance / 2);
    return fabs(report.net_input) <= allowed * report.gross_input
               ? HW_OK
               : balance_refuse_net_inflow(net->problem, &report, true);
}

/* A move to where a law has no allowed value is halved, some times. */
static hw_status linearise(steady_search *self)
{
    for (int halvings = 0;; halvings++) {
        const hw_status status = newton_update_matrix(self->solver, 0);
        if (status != HW_ERR_FAILED) return status;
        if (self->iteration == 0)
            return hw_error_set(status, "%s The solve starts from initial.u.", hw_error_message());
        if (halvings == MOST_HALVINGS)
            return hw_error_set(
                status,
                "the steady solve did not converge: there may be no steady state, as in a runaway. It got to where %s",
                hw_error_message());
        self->factor /= 2;
        self->trust /= 2;
        HW_TRY(move(self));
    }
}

static hw_status fail_to_converge(const steady_search *self)
{
    return hw_error_set(
        HW_ERR_FAILED,
        "the steady solve did not converge: after %d iterations u still changes by %.2g in each, and has "
        "reached %.3g. %s",
        self->iteration, self->size, self->magnitude,
        network_is_nonlinear(self->net)
            ? "There may be no steady state, as in a runaway. Start nearer to it with initial.u, or watch "
              "it develop with scheme = adaptive."
            : "Lower the material's contrast or the cells' stretch, or raise time.tolerance.");
}

/* The flows gain what the correction would change, which keeps digits that u cannot hold. */
static hw_status correct(steady_search *self, hw_correction_desc desc, hw_solve_report *report, double *flow_change)
{
    network *net = self->net;
    HW_TRY(linearise(self));
    HW_TRY(rows_copy(net->order, net->fields[WORK_START], net->fields[WORK_U]));
    if (self->iteration == 0) HW_TRY(check_parts(self));
    HW_TRY(network_rate(net, 0, self->flows));
    const hw_status solved = newton_correct(self->solver, net->fields[WORK_RATE], desc, report);
    if (solved == HW_ERR_ARGUMENT) return fail_to_converge(self);
    HW_TRY(solved);
    return flow_change_add(net, 0, self->solver->correction, self->flows, flow_change);
}

/* Where a conductivity jumps, the cells along that isotherm may find no side to stay on. They keep their present one.
 */
static hw_status finish_across_jump(steady_search *self, law_jump jump, hw_interruption *stop)
{
    if (!jump.conducts) {
        run_file_error(self->net->problem->file, jump.given->key,
                       "jumps at u = %.6g, and the steady solve keeps switching across that. "
                       "Spread the jump over a range of u, as with a table, or use scheme = adaptive.",
                       jump.u);
        return hw_error_set(HW_ERR_FAILED, "%s", hw_error_message());
    }
    hw_solve_report report;
    self->net->per_trust = DBL_MIN;
    HW_TRY(correct(self, (hw_correction_desc){0, 0, 1e-10, stop}, &report, &(double){0}));
    self->factor = 1;
    self->trust = INFINITY;
    return move(self);
}

static hw_status iterate(steady_search *self, hw_interruption *stop)
{
    network *net = self->net;
    heat_totals *totals = self->solver->totals;
    const bool is_nonlinear = network_is_nonlinear(net);
    const double tolerance = fmax(net->problem->tolerance, 1e-15);
    const double vanished = DBL_EPSILON * self->magnitude; /* a solution of 0 has no size of its own to go by */
    double relaxation = 0, reduction = is_nonlinear ? 1e-2 : fmax(tolerance, 1e-10), reach = INFINITY;
    for (; self->iteration < (is_nonlinear ? MOST_ITERATIONS : 20) && self->stall.since < PATIENCE &&
           !(is_nonlinear && self->magnitude > 1e60);
         self->iteration++) {
        hw_solve_report report;
        double flow_change, largest = 0, before = self->size;
        HW_TRY(correct(self, (hw_correction_desc){0, 0, reduction, stop}, &report, &flow_change));
        relaxing made = {relaxation, before, false};
        if (is_nonlinear) HW_TRY(newton_relax(self->solver, &made));
        /* Extrapolation needs the last move to have been made in full. Otherwise it may leap to a far root. */
        relaxation = made.factor = self->factor * before > self->trust ? fmin(made.factor, 1) : made.factor;
        reach = newton_reach(&made, reach, fmin(self->factor * before, self->trust));
        self->factor = is_nonlinear ? relaxation : 1;
        self->trust = is_nonlinear ? fmin(1 / net->per_trust, reach) : INFINITY;
        HW_TRY(move(self));
        if (stop->happened) return HW_OK;
        for (int account = 0; account < net->account_count; account++)
            largest = fmax(largest, fabs(self->flows[account]));
        const double left = is_nonlinear          ? fmax(relaxation, 1)
                            : self->iteration > 0 ? fmax(report.residual, reduction)
                                                  : 1;
        const double width = self->range[1] - self->range[0];
        const bool is_rounding = self->size <= 16 * DBL_EPSILON * fmax(self->magnitude, vanished);
        totals->residual = width > 0 ? left * self->size / width : 0;
        if (is_rounding && reduction <= 1e-8) return HW_OK;
        if (totals->residual <= 10 * tolerance && left * flow_change <= 10 * tolerance * largest &&
            !(width == 0 && self->size > 0))
            return HW_OK;
        /* A direct solve never asks. */
        if (is_nonlinear && (stop->happened = stop->is_wanted(stop->context))) return HW_OK;
        reduction = is_rounding ? 1e-8 : 1e-2;
        if (!newton_has_stalled(&self->stall, self->size, JUMP_PATIENCE) || isinf(reach)) continue;
        const law_jump jump =
            law_watch_find_jump(self->solver->laws, (double[]){self->range[0] - reach, self->range[1] + reach}, 0);
        if (jump.given && width < 1e6 * (1 + fabs(jump.u))) return finish_across_jump(self, jump, stop);
    }
    return fail_to_converge(self);
}

static hw_status search(steady_search *self, hw_interruption *stop)
{
    network *net = self->net;
    HW_TRY(rows_copy(net->order, net->fields[WORK_START], net->fields[WORK_U]));
    HW_TRY(move(self));
    return iterate(self, stop);
}

/* Where no front has come, the help that it would have needed has moved cells that no heat reaches, and may
 * have kept the others from settling. `first` is how the search with it ended. */
static hw_status search_again_if_misled(steady_search *self, hw_status first, hw_interruption *stop)
{
    newton_solver *solver = self->solver;
    network *net = self->net;
    if (!net->form.conducts_by_law || stop->happened || (first != HW_OK && first != HW_ERR_FAILED)) return first;
    bool is_misled;
    HW_TRY(newton_stop_helping(solver, &is_misled));
    if (!is_misled) return first;
    *self = (steady_search){solver, .net = net};
    HW_TRY(rows_copy(net->order, net->fields[WORK_U], solver->base));
    return search(self, stop);
}

hw_status steady_solve(newton_solver *solver, hw_interruption *stop)
{
    network *net = solver->net;
    steady_search self = {solver, .net = net};
    stop->happened = false;
    HW_TRY(newton_start(solver));
    if (net->form.conducts_by_law) HW_TRY(rows_copy(net->order, solver->base, net->fields[WORK_U]));
    HW_TRY(search_again_if_misled(&self, search(&self, stop), stop));
    if (stop->happened) return HW_OK;
    heat_totals *totals = solver->totals;
    *totals = (heat_totals){.iterations = totals->iterations, .residual = totals->residual};
    for (int account = 0; account < net->account_count; account++)
        heat_totals_enter(totals, account, self.flows[account]);
    return network_examine(net, 0, &(step_limits){0});
}
