#include "diffusion/network/newton.h"

#include "diffusion/network/stage.h"

#include <float.h>

/* In the matrix a law is at least this share of its typical value, so that a front can enter a conductivity of 0. */
static const double least_law = 1e-8;

static hw_status create_field(const newton_solver *self, const char *name, hw_field **field)
{
    return hw_field_create(self->net->grid, name, HW_F64, 0, field);
}

hw_status newton_start(newton_solver *self)
{
    network *net = self->net;
    if (self->correction) return HW_OK;
    HW_TRY(create_field(self, "correction", &self->correction));
    if (network_is_nonlinear(net)) HW_TRY(create_field(self, "last correction", &self->last_correction));
    if (net->problem->scheme != SCHEME_STEADY) HW_TRY(create_field(self, "base", &self->base));
    for (int axis = 0; axis < 3; axis++)
        for (int law = 0; law < MOST_LAWS; law++)
            net->least_laws[axis][law] = least_law * net->links[axis].typical[law];
    for (int stored = 0; stored < net->order->dimensions; stored++)
        if (net->form.axes[net->order->user[stored]].law_count > 0)
            HW_TRY(links_create_field(net->grid, stored, &self->faces[stored]));
    HW_TRY(network_need(net, WORK_RATE));
    return network_need(net, WORK_START);
}

void newton_release(newton_solver *self)
{
    hw_multigrid_destroy(self->solver);
    for (int stored = 0; stored < 3; stored++) hw_field_destroy(self->faces[stored]);
    hw_field_destroy(self->correction);
    hw_field_destroy(self->last_correction);
    hw_field_destroy(self->base);
}

static hw_status create_solver(newton_solver *self)
{
    const network *net = self->net;
    const bool is_steady = net->problem->scheme == SCHEME_STEADY;
    hw_multigrid_desc desc = {.size = sizeof desc,
                              .diagonal.field = is_steady ? NULL : net->fields[WORK_CAPACITY],
                              .sink.field = net->fields[WORK_SINK],
                              .volumes = is_steady ? net->site.volumes : NULL};
    for (int stored = 0; stored < net->order->dimensions; stored++)
        desc.faces[stored] = self->faces[stored] ? self->faces[stored] : *net->links[net->order->user[stored]].fields;
    if (!*desc.faces) desc.conductivity.value = net->form.axes->phases.list->profile.value;
    return hw_multigrid_create(net->grid, &desc, &self->solver);
}

hw_status newton_update_matrix(newton_solver *self, hw_index substep)
{
    network *net = self->net;
    if (self->solver && !net->problem->limit_changes && !net->stored.has_latent) return HW_OK;
    step_limits unused;
    HW_TRY(network_linearise(
        net, (linearisation){substep, .trend = net->problem->scheme == SCHEME_STEADY ? NULL : net->fields[WORK_RATE]},
        &unused));
    for (int stored = 0; stored < net->order->dimensions; stored++) {
        if (!self->faces[stored]) continue;
        HW_TRY(stage_run(net, STAGE_FACES + stored, substep, 1));
        HW_TRY(rows_copy(net->order, self->faces[stored], net->fields[WORK_SCRATCH]));
    }
    if (!self->solver) return create_solver(self);
    return hw_multigrid_update(self->solver, net->form.conducts_by_law ? HW_UPDATE_FACES : HW_UPDATE_DIAGONALS);
}

hw_status newton_correct(newton_solver *self, hw_field *b, hw_correction_desc desc, hw_solve_report *report)
{
    desc.size = sizeof desc;
    HW_TRY(hw_multigrid_correct(self->solver, b, self->correction, &desc, report));
    self->totals->iterations += report->iterations;
    return HW_OK;
}

static void compare_corrections(const void *context, const row *next)
{
    const double per_size = *(const double *)context, *latest = next->values[1];
    double *last = next->values[0], along = 0, square = 0, size = 0;
#pragma omp simd reduction(+ : along, square) reduction(max : size)
    for (int i = 0; i < next->cells.count; i++) {
        const double change = (latest[i] - last[i]) * per_size;
        along += last[i] * per_size * change;
        square += change * change;
        size = greater(fabs(latest[i]), size);
        last[i] = latest[i];
    }
    next->sums[0] += along;
    next->sums[1] += square;
    *next->greatest = greater(size, *next->greatest);
}

hw_status newton_relax(newton_solver *self, double *relaxation, double *size)
{
    const double per_size = *size > 1e-290 ? 1 / *size : 1;
    row_totals found;
    HW_TRY(rows_each(
        &(row_pass){self->net->order, compare_corrections, &per_size, 1, {self->last_correction, self->correction}},
        &found));
    const double factor = -*relaxation * found.sums[0] / found.sums[1];
    *relaxation = *relaxation > 0 && factor > 0 ? fmin(fmax(factor, 0.1), self->net->stored.has_latent ? 1 : 4) : 1;
    *size = *found.greatest;
    return HW_OK;
}

/* Implicit stages */

typedef struct {
    const network *net;
    const implicit_stage *equations;
    double factor, lean; /* u gains factor * correction + lean * |correction| */
} stage_work;

enum { CHANGE, MAGNITUDE };
enum { NET, TAKEN };

/* The fields are the rate, which becomes the residual, u, the start and the base. */
static void find_residual(const void *context, const row *next)
{
    const stage_work *job = context;
    const double *u = next->values[1], *start = next->values[2], *base = next->values[3],
                 shift = 1 / job->equations->length;
    double *residual = next->values[0], heat[SPAN_CELLS], net = 0, taken = 0, change = 0, magnitude = 0;
    storage_heat(&job->net->stored, &next->cells, job->equations->middle, start, u, heat);
#pragma omp simd reduction(+ : net, taken) reduction(max : change, magnitude)
    for (int i = 0; i < next->cells.count; i++) {
        residual[i] -= (heat[i] - (base ? base[i] : 0)) * shift;
        net += residual[i];
        taken += fabs(heat[i]) * shift;
        change = greater(fabs(u[i] - start[i]), change);
        magnitude = greater(fabs(u[i]), magnitude);
    }
    next->sums[NET] += net;
    next->sums[TAKEN] += taken;
    next->greatest[CHANGE] = greater(change, next->greatest[CHANGE]);
    next->greatest[MAGNITUDE] = greater(magnitude, next->greatest[MAGNITUDE]);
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
    if (!job->net->form.has_enthalpy) {
        for (int i = 0; i < count; i++) u[i] += job->factor * correction[i] + job->lean * fabs(correction[i]);
        return;
    }
    memcpy(change, capacity, count * sizeof *change);
    for (int i = 0; i < count; i++) change[i] *= job->factor * correction[i] + job->lean * fabs(correction[i]);
    storage_advance(&job->net->stored, &next->cells, job->equations->middle, u, change, reached);
    for (int i = 0; i < count; i++) {
        *next->greatest = greater(fabs(reached[i] - u[i]), *next->greatest);
        u[i] = reached[i];
    }
}

typedef struct {
    int count;
    double error, size, relaxation; /* of u as it stands; of the last correction; and its factor */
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
    if (is_nonlinear) HW_TRY(newton_relax(self, &state->relaxation, &(double){size}));
    const stage_work job = {net, equations, is_nonlinear ? state->relaxation : 1, lean};
    HW_TRY(rows_each(
        &(row_pass){
            net->order, apply_correction, &job, 1, {net->fields[WORK_U], self->correction, net->fields[WORK_CAPACITY]}},
        &found));
    size = fmax(size, *found.greatest);
    if (state->count++ == 0) equations->expected = size;
    const double ratio = !is_nonlinear                                 ? 0
                         : state->count == 1 || net->stored.has_latent ? 0.5
                                                                       : fmin(size / state->size, 0.9);
    state->error = size * fmax(ratio / (1 - ratio), fmax(report.residual, fabs(lean)));
    state->size = size;
    return HW_OK;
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
        const double residual = found.sums[NET], rounding = 8 * DBL_EPSILON * found.greatest[MAGNITUDE];
        if (!isfinite(residual)) {
            HW_TRY(network_linearise(net, (linearisation){.substep = equations->substep}, &(step_limits){0}));
            return hw_error_set(HW_ERR_FAILED, "the heat flows are beyond the range of doubles.");
        }
        const double goal = fmax(equations->tolerance, equations->share * found.greatest[CHANGE]);
        const bool conserves =
            fabs(residual) <= fmax(equations->share * found.sums[TAKEN], 1e-11 * gross_flow(net, equations->flows));
        if ((state.error <= goal && conserves) || (state.count > 0 && state.size <= rounding)) return HW_OK;
        if (state.count == equations->most_iterations)
            return hw_error_set(HW_ERR_FAILED,
                                "the implicit solve did not converge near t = %.9g: after %d iterations u still "
                                "changes by %.2g in each, even with a stage of only %.2g. The solution may be running "
                                "away there, or a law may jump in u: smooth it, as with a table.",
                                equations->middle, state.count, state.size, equations->length);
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
