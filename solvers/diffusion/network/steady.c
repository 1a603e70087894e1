#include "diffusion/network/steady.h"

#include "diffusion/network/stage.h"
#include "program/allocate.h"

#include <float.h>
#include <stdlib.h>

enum { MOST_ITERATIONS = 400, MOST_HALVINGS = 12 };

/* Inputs that balance as integrals may miss by this share of their size once they are integrated over cells. */
static const double integration_slack = 1e-4;

typedef struct {
    newton_solver *solver;
    network *net;
    double flows[MOST_ACCOUNTS];
    double size, range, magnitude; /* of the last correction, and of u */
    double factor, trust;          /* u gains the correction times the first, but no more than the second */
} steady_search;

enum { HIGHEST, MINUS_LOWEST, SIZE };

/* The fields are u, the start, the correction and the body's fractions. */
static void apply_correction(const void *context, const row *next)
{
    const steady_search *self = context;
    const double *start = next->values[1], *correction = next->values[2], *fractions = next->values[3];
    double *u = next->values[0];
    for (int i = 0; i < next->cells.count; i++) {
        if (fractions && fractions[i] == 0) continue;
        u[i] = start[i] + self->factor * fmin(fmax(correction[i], -self->trust), self->trust);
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
    self->range = found.greatest[HIGHEST] + found.greatest[MINUS_LOWEST];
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

typedef struct {
    const network *net;
    hw_view correction;
    double *changes; /* by thread: by account, and then the sum of their sizes */
} flow_change;

static void add_flow_changes(void *context, int thread, const surface *on, const facet_batch *batch)
{
    const flow_change *job = context;
    double *changes = job->changes + thread * (MOST_ACCOUNTS + 1);
    for (int i = 0; i < batch->count; i++) {
        const double change = -batch->sink[i] * *view_at(&job->correction, batch_facet(on, batch, i)->cell);
        changes[on->account] += change;
        changes[MOST_ACCOUNTS] += fabs(change);
    }
}

/* The flows gain what the correction would change, which keeps digits that u cannot hold. Returns their gross change.
 */
static hw_status correct_flows(steady_search *self, double *gross)
{
    const network *net = self->net;
    const int threads = omp_get_max_threads();
    flow_change job = {net, .changes = allocate(threads * (MOST_ACCOUNTS + 1), sizeof(double))};
    hw_status status = axis_order_map(net->order, self->solver->correction, HW_READ, &job.correction);
    if (status == HW_OK) status = network_each_facet(net, 0, add_flow_changes, &job);
    hw_field_unmap(self->solver->correction);
    for (int place = MOST_ACCOUNTS + 1; place < threads * (MOST_ACCOUNTS + 1); place++)
        job.changes[place % (MOST_ACCOUNTS + 1)] += job.changes[place];
    MPI_Allreduce(MPI_IN_PLACE, job.changes, MOST_ACCOUNTS + 1, MPI_DOUBLE, MPI_SUM, network_comm(net));
    for (int account = 0; account < net->account_count; account++) self->flows[account] += job.changes[account];
    *gross = job.changes[MOST_ACCOUNTS];
    free(job.changes);
    return status;
}

/* A move to where a law has no allowed value is halved, some times. */
static hw_status linearise(steady_search *self, bool may_retreat)
{
    for (int halvings = 0;; halvings++) {
        const hw_status status = newton_update_matrix(self->solver, 0);
        if (status != HW_ERR_FAILED || !may_retreat || halvings == MOST_HALVINGS) return status;
        self->factor /= 2;
        HW_TRY(move(self));
    }
}

static hw_status fail_to_converge(const steady_search *self, int iterations)
{
    return hw_error_set(
        HW_ERR_FAILED,
        "the steady solve did not converge: after %d iterations u still changes by %.2g in each, and has "
        "reached %.3g. %s",
        iterations, self->size, self->magnitude,
        network_is_nonlinear(self->net)
            ? "There may be no steady state, as in a runaway. Start nearer to it with initial.u, or watch "
              "it develop with scheme = adaptive."
            : "Lower the material's contrast or the cells' stretch, or raise time.tolerance.");
}

static hw_status iterate(steady_search *self, hw_interruption *stop)
{
    network *net = self->net;
    heat_totals *totals = self->solver->totals;
    const bool is_nonlinear = network_is_nonlinear(net);
    const double tolerance = fmax(net->problem->tolerance, 1e-15);
    const double vanished = DBL_EPSILON * self->magnitude; /* a solution of 0 has no size of its own to go by */
    double relaxation = 0, reduction = is_nonlinear ? 1e-2 : fmax(tolerance, 1e-10);
    for (int iteration = 0;
         iteration < (is_nonlinear ? MOST_ITERATIONS : 20) && self->magnitude < 1e60 * (is_nonlinear ? 1 : INFINITY);
         iteration++) {
        HW_TRY(linearise(self, iteration > 0));
        HW_TRY(rows_copy(net->order, net->fields[WORK_START], net->fields[WORK_U]));
        if (iteration == 0) HW_TRY(check_parts(self));
        HW_TRY(network_rate(net, 0, self->flows));
        hw_solve_report report;
        const hw_status status =
            newton_correct(self->solver, net->fields[WORK_RATE], (hw_correction_desc){0, 0, reduction, stop}, &report);
        if (status == HW_ERR_ARGUMENT) return fail_to_converge(self, iteration);
        HW_TRY(status);
        double flow_change_size, largest = 0, before = self->size;
        HW_TRY(correct_flows(self, &flow_change_size));
        if (is_nonlinear) HW_TRY(newton_relax(self->solver, &relaxation, &(double){before}));
        self->factor = is_nonlinear ? relaxation : 1;
        self->trust = is_nonlinear ? 1 / net->per_trust : INFINITY;
        HW_TRY(move(self));
        if (stop->happened) return HW_OK;
        for (int account = 0; account < net->account_count; account++)
            largest = fmax(largest, fabs(self->flows[account]));
        const double left = is_nonlinear ? fmax(relaxation, 1) : iteration > 0 ? fmax(report.residual, reduction) : 1;
        const bool is_rounding = self->size <= 16 * DBL_EPSILON * fmax(self->magnitude, vanished);
        totals->residual = self->range > 0 ? left * self->size / self->range : 0;
        if (is_rounding && reduction <= 1e-8) return HW_OK;
        if (totals->residual <= 10 * tolerance && left * flow_change_size <= 10 * tolerance * largest &&
            !(self->range == 0 && self->size > 0))
            return HW_OK;
        reduction = is_rounding ? 1e-8 : 1e-2;
    }
    return fail_to_converge(self, is_nonlinear ? MOST_ITERATIONS : 20);
}

hw_status steady_solve(newton_solver *solver, hw_interruption *stop)
{
    network *net = solver->net;
    steady_search self = {solver, .net = net};
    stop->happened = false;
    HW_TRY(newton_start(solver));
    HW_TRY(rows_copy(net->order, net->fields[WORK_START], net->fields[WORK_U]));
    HW_TRY(move(&self));
    HW_TRY(iterate(&self, stop));
    if (stop->happened) return HW_OK;
    heat_totals *totals = solver->totals;
    *totals = (heat_totals){.iterations = totals->iterations, .residual = totals->residual};
    for (int account = 0; account < net->account_count; account++)
        heat_totals_enter(totals, account, self.flows[account]);
    return network_examine(net, 0, &(step_limits){0});
}
