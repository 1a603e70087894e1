#include "diffusion/network/implicit_stage.h"

#include "diffusion/network/flow_change.h"

#include <float.h>

typedef struct {
    const network *net;
    const implicit_stage *equations;
    double factor, lean;   /* u gains factor * correction + lean * |correction| */
    const law_watch *laws; /* NULL if u may go anywhere */
} stage_work;

enum { CHANGE, HIGHEST, MINUS_LOWEST };
enum { NET, TAKEN };

/* The fields are the rate, which becomes the residual, u, the start and the base. */
static void find_residual(const void *context, const row *next)
{
    const stage_work *job = context;
    const double *u = next->values[1], *start = next->values[2], *base = next->values[3],
                 shift = 1 / job->equations->length;
    double *residual = next->values[0], heat[SPAN_CELLS], net = 0, taken = 0, change = 0, highest = -INFINITY,
           minus_lowest = -INFINITY;
    storage_heat(&job->net->stored, &next->cells, job->equations->middle, start, u, heat);
#pragma omp simd reduction(+ : net, taken) reduction(max : change, highest, minus_lowest)
    for (int i = 0; i < next->cells.count; i++) {
        residual[i] -= (heat[i] - (base ? base[i] : 0)) * shift;
        net += residual[i];
        taken += fabs(heat[i]) * shift;
        change = greater(fabs(u[i] - start[i]), change);
        highest = greater(u[i], highest);
        minus_lowest = greater(-u[i], minus_lowest);
    }
    next->sums[NET] += net;
    next->sums[TAKEN] += taken;
    next->greatest[CHANGE] = greater(change, next->greatest[CHANGE]);
    next->greatest[HIGHEST] = greater(highest, next->greatest[HIGHEST]);
    next->greatest[MINUS_LOWEST] = greater(minus_lowest, next->greatest[MINUS_LOWEST]);
}

/* The fields are the correction, the capacity and the sink. */
static void weigh_correction(const void *context, const row *next)
{
    const double shift = *(const double *)context, *correction = next->values[0], *capacity = next->values[1],
                 *sink = next->values[2];
    double net = 0, gross = 0, size = 0;
#pragma omp simd reduction(+ : net, gross) reduction(max : size)
    for (int i = 0; i < next->cells.count; i++) {
        net += (shift * capacity[i] + sink[i]) * correction[i];
        gross += (shift * capacity[i] + sink[i]) * fabs(correction[i]);
        size = greater(fabs(correction[i]), size);
    }
    next->sums[0] += net;
    next->sums[1] += gross;
    *next->greatest = greater(size, *next->greatest);
}

/* The fields are u, the correction and the capacity. With an enthalpy the correction is one of heat, so it cannot jump
 * over a melting range. The greatest is how far u has moved. */
static void apply_correction(const void *context, const row *next)
{
    const stage_work *job = context;
    double *u = next->values[0], change[SPAN_CELLS], reached[SPAN_CELLS];
    const double *correction = next->values[1], *capacity = next->values[2];
    const int count = next->cells.count;
    for (int i = 0; i < count; i++) change[i] = job->factor * correction[i] + job->lean * fabs(correction[i]);
    if (job->net->form.has_enthalpy) {
        for (int i = 0; i < count; i++) change[i] *= capacity[i];
        storage_advance(&job->net->stored, &next->cells, job->equations->middle, u, change, reached);
    } else {
        for (int i = 0; i < count; i++) reached[i] = u[i] + change[i];
    }
    if (job->laws) law_watch_hold_back(job->laws, &next->cells, job->equations->middle, u, reached);
    for (int i = 0; job->net->form.has_enthalpy && i < count; i++)
        *next->greatest = greater(fabs(reached[i] - u[i]), *next->greatest);
    memcpy(u, reached, count * sizeof *u);
}

static hw_status move(const newton_solver *self, const stage_work *job, row_totals *found)
{
    const network *net = self->net;
    return rows_each(
        &(row_pass){
            net->order, apply_correction, job, 1, {net->fields[WORK_U], self->correction, net->fields[WORK_CAPACITY]}},
        found);
}

typedef struct {
    int count;
    double error, size; /* of u as it stands, and of the last correction */
    relaxing relaxed;
    stall_memory stall;
} progress;

/* Leaning the correction a little makes the residuals add up to 0, and leaves alone the cells that it does not touch.
 */
static hw_status correct_stage(newton_solver *self, implicit_stage *equations, double net_residual, double goal,
                               progress *state)
{
    network *net = self->net;
    const bool is_nonlinear = network_is_nonlinear(net);
    const double shift = 1 / equations->length, expected = state->count ? state->error : equations->expected;
    const double reduction =
        fmin(fmax(expected > 0 ? 0.3 * goal / expected : 0.3 * equations->share, is_nonlinear ? 1e-3 : 1e-10), 0.1);
    hw_solve_report report;
    HW_TRY(newton_update_matrix(self, equations->substep));
    HW_TRY(newton_correct(self, net->fields[WORK_RATE], (hw_correction_desc){0, shift, reduction, equations->stop},
                          &report));
    row_totals found;
    HW_TRY(rows_each(&(row_pass){net->order,
                                 weigh_correction,
                                 &shift,
                                 0,
                                 {self->correction, net->fields[WORK_CAPACITY], net->fields[WORK_SINK]}},
                     &found));
    const double lean = found.sums[1] > 0 ? fmin(fmax((net_residual - found.sums[0]) / found.sums[1], -0.3), 0.3) : 0;
    double size = *found.greatest;
    if (is_nonlinear) HW_TRY(newton_relax(self, &state->relaxed));
    /* A rough correction may undershoot ahead of a front. If it is the root that is not allowed, that shows at last. */
    const bool holds_back =
        state->count < equations->most_iterations - 2 && state->stall.since < equations->patience - 2;
    const stage_work job = {net, equations, is_nonlinear ? state->relaxed.factor : 1, lean,
                            holds_back ? self->laws : NULL};
    HW_TRY(move(self, &job, &found));
    size = fmax(size, *found.greatest);
    if (state->count++ == 0) equations->expected = size;
    const double ratio = !is_nonlinear                                 ? 0
                         : state->count == 1 || net->stored.has_latent ? 0.5
                                                                       : fmin(size / state->size, 0.9);
    state->error = size * fmax(ratio / (1 - ratio), fmax(report.residual, fabs(lean)));
    state->size = size;
    return HW_OK;
}

/* Solve with the laws as they stand, each cell on its present side of a jump. */
static hw_status finish_across_jump(newton_solver *self, implicit_stage *equations)
{
    network *net = self->net;
    hw_solve_report report;
    HW_TRY(newton_update_matrix(self, equations->substep));
    HW_TRY(newton_correct(self, net->fields[WORK_RATE],
                          (hw_correction_desc){0, 1 / equations->length, 1e-8, equations->stop}, &report));
    HW_TRY(flow_change_add(net, equations->substep, self->correction, equations->flows, &(double){0}));
    return move(self, &(stage_work){net, equations, 1, 0, self->laws}, &(row_totals){0});
}

static hw_status fail_to_converge(const implicit_stage *equations, const progress *state)
{
    return hw_error_set(
        HW_ERR_FAILED,
        "the implicit solve did not converge near t = %.9g: after %d iterations u still changes by %.2g "
        "in each, even with a stage of only %.2g. The solution may be running away there; if not, "
        "use a shorter time.step or scheme = adaptive.",
        equations->middle, state->count, state->size, equations->length);
}

static double gross_flow(const network *net, const double flows[MOST_ACCOUNTS])
{
    double gross = 0;
    for (int account = 0; account < net->account_count; account++) gross += fabs(flows[account]);
    return gross;
}

hw_status newton_solve_stage(newton_solver *self, implicit_stage *equations)
{
    network *net = self->net;
    hw_field *const *fields = net->fields;
    const stage_work job = {.net = net, .equations = equations};
    for (progress state = {.error = INFINITY};;) {
        HW_TRY(network_rate(net, equations->substep, equations->flows));
        row_totals found;
        HW_TRY(rows_each(&(row_pass){net->order,
                                     find_residual,
                                     &job,
                                     1,
                                     {fields[WORK_RATE], fields[WORK_U], fields[WORK_START],
                                      equations->has_base ? self->base : NULL}},
                         &found));
        const double range[2] = {-found.greatest[MINUS_LOWEST], found.greatest[HIGHEST]}, *seen = equations->seen;
        const double residual = found.sums[NET], rounding = 8 * DBL_EPSILON * fmax(-range[0], range[1]);
        if (!isfinite(residual)) {
            const hw_status status =
                network_linearise(net, (linearisation){.substep = equations->substep}, &(step_limits){0});
            if (status != HW_OK)
                return hw_error_set(status, "%s The solution may be running away.", hw_error_message());
            return hw_error_set(HW_ERR_FAILED, "the heat flows are beyond the range of doubles.");
        }
        const double goal = fmax(equations->tolerance, equations->share * found.greatest[CHANGE]);
        const bool conserves =
            fabs(residual) <= fmax(equations->share * found.sums[TAKEN], 1e-11 * gross_flow(net, equations->flows));
        if ((state.error <= goal && conserves) || (state.count > 0 && state.size <= rounding)) return HW_OK;
        const law_jump jump =
            state.count > 0 && newton_has_stalled(&state.stall, state.size, 4)
                ? law_watch_find_jump(self->laws, (double[]){range[0] - state.size, range[1] + state.size},
                                      equations->middle)
                : (law_jump){0};
        const bool is_near = state.size <= equations->chatter * (fmax(range[1], seen[1]) - fmin(range[0], seen[0]));
        /* A conductivity on the wrong side of its jump is off by about a cell, which no shorter step would mend.
         * Beside the earlier rate of a centred step, it would be unstable. */
        if (jump.given)
            return is_near || (jump.conducts && !equations->has_base) ? finish_across_jump(self, equations)
                                                                      : fail_to_converge(equations, &state);
        if (state.count == equations->most_iterations || (state.stall.since > equations->patience))
            return fail_to_converge(equations, &state);
        HW_TRY(correct_stage(self, equations, residual, goal, &state));
        if (equations->stop && equations->stop->happened) return HW_OK;
    }
}

typedef struct {
    const storage *stored;
    double middle, share;
} closing;

/* The fields are u and the start. */
static void add_up_heat(const void *context, const row *next)
{
    const closing *job = context;
    double heat[SPAN_CELLS];
    storage_heat(job->stored, &next->cells, job->middle, next->values[1], next->values[0], heat);
    for (int i = 0; i < next->cells.count; i++) {
        next->sums[NET] += heat[i];
        next->sums[TAKEN] += fabs(heat[i]);
    }
}

static void share_out(const void *context, const row *next)
{
    const closing *job = context;
    double *u = next->values[0], heat[SPAN_CELLS];
    const double *start = next->values[1];
    if (job->share != 0) {
        storage_heat(job->stored, &next->cells, job->middle, start, u, heat);
        for (int i = 0; i < next->cells.count; i++) heat[i] = job->share * fabs(heat[i]);
        storage_advance(job->stored, &next->cells, job->middle, u, heat, u);
    }
    if (job->stored->has_laws) storage_add_by_laws(job->stored, &next->cells, job->middle, start, u, next->exact);
}

/* A remainder that is large beside the heat taken is rounding in flows that nearly cancel, and is left. */
hw_status newton_close_step(newton_solver *self, const double flows[MOST_ACCOUNTS], double middle)
{
    const network *net = self->net;
    closing job = {&net->stored, .middle = middle};
    row_pass pass = {net->order, add_up_heat, &job, 1, {net->fields[WORK_U], net->fields[WORK_START]}};
    row_totals found;
    HW_TRY(rows_each(&pass, &found));
    double remainder = -found.sums[NET];
    for (int account = 0; account < net->account_count; account++) {
        remainder += flows[account];
        heat_totals_enter(self->totals, account, flows[account]);
    }
    if (fabs(remainder) < 0.01 * found.sums[TAKEN] && fabs(remainder) > 1e-14 * found.sums[TAKEN])
        job.share = remainder / found.sums[TAKEN];
    if (job.share == 0 && !net->stored.has_laws) return HW_OK;
    pass.work = share_out;
    HW_TRY(rows_each(&pass, &found));
    heat_totals_enter(self->totals, STORED_BY_STEPS, found.exact);
    return HW_OK;
}
