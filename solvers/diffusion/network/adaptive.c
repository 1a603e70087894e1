#include "diffusion/network/adaptive.h"

#include "diffusion/network/legendre.h"

#include <float.h>

/* A step's error may be the accuracy times these shares of its greatest change and of the range of u. So the errors of
 * all the steps that a change takes add up to a share of it, however many they are. */
static const double change_share = 2, range_share = 0.15;

/* Where nothing drives the body, earlier errors fade with the changes that made them, and the second share is more. */
static const double relaxing_gain = 3;

/* The solves' errors, beside that. */
static const double solve_share = 0.2;

/* In one step an input may change by this share of its range, so that the samples miss none of its features. */
static const double input_share = 0.4;

/* Beyond this many stages, two implicit solves cost less. In 1D they are direct. */
static double most_stages(const network *net)
{
    return (const double[]){15, 401, 255}[net->order->dimensions - 1];
}

/* Below rounding, a range means nothing. */
static double width_of(const double range[2])
{
    return fmax(range[1] - range[0], 1e-9 * fmax(fabs(range[0]), fabs(range[1])));
}

typedef struct {
    step_window window;
    bool is_implicit;
    double flows[MOST_ACCOUNTS];
    double range[2];
    double excess; /* its error over what is allowed */
    step_limits limits;
} attempt;

/* While u starts to move under an input that is still in its tail, the range that counts is the one to come. It grows
 * e-fold in the time `pace`. An input is followed only as far as it grows smoothly, and about as u does. */
static hw_status anticipate(const adaptive_stepper *self, const attempt *made, double *growth)
{
    const double before = width_of(self->saved->memory.range), after = width_of(made->range), now = made->window.end;
    const double pace = made->window.step * (after + before) / (2 * (after - before));
    *growth = 1;
    if (!self->inputs || !(pace < 0.7 * now)) return HW_OK;
    double most = 16, ahead = 0;
    for (int reach = 1; reach <= 64; reach *= 8, most = ahead * ahead * ahead * ahead) {
        HW_TRY(
            step_control_growth(self->inputs, now, fmin(self->solver->net->problem->end, now + reach * pace), &ahead));
        ahead = fmin(ahead, most);
    }
    *growth = fmax(1, ahead / 4);
    return HW_OK;
}

/* A brief peak, as under a flash, must not set the scale for what comes long after it. */
static double relevant_width(const adaptive_stepper *self, const double present[2], const double ever[2])
{
    const double *initial = self->initial_range, whole = width_of(ever);
    return fmin(whole, fmax(whole / 256, 4 * (fmax(present[1], initial[1]) - fmin(present[0], initial[0]))));
}

/* A source that rises with u multiplies the errors of earlier steps, where conduction would damp them. */
static double local_accuracy(const adaptive_stepper *self)
{
    const heat_problem *problem = self->solver->net->problem;
    return problem->accuracy / fmin(1 + 6 * self->limits.growth * problem->end, 600);
}

/* Errors of a fixed size add up to their power 2/3, as smaller ones take more steps. */
static double range_tolerance(double accuracy)
{
    return range_share * accuracy * sqrt(fmin(accuracy / 1e-3, 1));
}

/* No stage need land on a narrow feature of a law, and the error estimate is then blind to it. The cells between the
 * least and the greatest u sample the rest. */
static bool skips_feature(const adaptive_stepper *self, const attempt *made)
{
    for (int side = 0; side < 2; side++) {
        const double from = self->limits.range[side], to = made->limits.range[side];
        if (fabs(to - from) > self->solver->net->problem->accuracy * width_of(made->range) &&
            law_watch_has_feature(self->solver->laws, (double[]){fmin(from, to), fmax(from, to)}, made->window.end))
            return true;
    }
    return false;
}

typedef struct {
    const storage *stored;
    double middle, reach; /* the second is a little under half the step, as the capacity may jump at its ends */
} step_storage;

/* A capacity with no enthalpy is taken at the middle of a step, which the methods' own estimates know nothing of. That
 * is off by its curvature, and by its slope times that of the rate. */
static void measure_curvature(const void *context, const row *next)
{
    const step_storage *job = context;
    const double *u = next->values[0], *start = next->values[1];
    double halfway[SPAN_CELLS], first[SPAN_CELLS], middle[SPAN_CELLS], last[SPAN_CELLS];
    for (int i = 0; i < next->cells.count; i++) halfway[i] = (start[i] + u[i]) / 2;
    storage_capacity(job->stored, &next->cells, job->middle - job->reach, start, NULL, first);
    storage_capacity(job->stored, &next->cells, job->middle, halfway, NULL, middle);
    storage_capacity(job->stored, &next->cells, job->middle + job->reach, u, NULL, last);
    for (int i = 0; i < next->cells.count; i++) {
        if (!(last[i] > 0 && middle[i] > 0)) continue;
        const double rise = last[i] - first[i], bend = first[i] - 2 * middle[i] + last[i];
        const double heat = (fabs(bend) + rise * rise / middle[i]) * fabs(u[i] - start[i]);
        next->greatest[0] = greater(heat / last[i], next->greatest[0]);
        next->greatest[1] = greater(fabs(rise) / middle[i], next->greatest[1]);
    }
}

static hw_status add_storage_error(const network *net, time_span when, step_measures *step)
{
    row_totals found;
    if (!net->stored.has_laws) return HW_OK;
    const step_storage job = {&net->stored, when.origin + when.length / 2, 0.499 * when.length};
    HW_TRY(rows_each(
        &(row_pass){net->order, measure_curvature, &job, .fields = {net->fields[WORK_U], net->fields[WORK_START]}},
        &found));
    const double rate_change = sqrt(step->error * step->change); /* roughly, as a change of u */
    step->error = fmax(step->error, fmax(found.greatest[0], 4 * fmax(found.greatest[1], 0) * rate_change));
    return HW_OK;
}

static hw_status try_step(adaptive_stepper *self, hw_interruption *stop, attempt *made)
{
    network *net = self->solver->net;
    const double accuracy = local_accuracy(self), *seen = self->saved->memory.range;
    const time_span when = {made->window.start, made->window.step, .count = 1};
    const double stages =
        legendre_stages(when.length / self->limits.stable / (net->problem->limit_changes ? 0.8 : 0.95));
    made->is_implicit = stages > most_stages(net);
    self->implicit.when = when;
    self->implicit.tolerance = solve_share * range_tolerance(accuracy) * width_of(seen);
    self->implicit.share = solve_share * accuracy * change_share;
    self->implicit.chatter = accuracy;
    self->implicit.seen = seen;
    self->implicit.stop = stop;
    step_measures found;
    HW_TRY(made->is_implicit ? tr_bdf2_step(self->solver, &self->implicit, made->flows)
                             : legendre_step(net, when, (int)stages, made->flows, &found));
    if (stop->happened) return HW_OK;
    if (made->is_implicit) HW_TRY(step_measures_find(net, self->solver->correction, &found));
    HW_TRY(add_storage_error(net, when, &found));
    made->range[0] = fmin(seen[0], found.range[0]);
    made->range[1] = fmax(seen[1], found.range[1]);
    double growth;
    HW_TRY(anticipate(self, made, &growth));
    const double magnitude = fmax(fabs(made->range[0]), fabs(made->range[1]));
    const double by_change = accuracy * change_share * found.change,
                 by_range = range_tolerance(accuracy) * growth * relevant_width(self, found.range, made->range);
    const bool relaxes = !self->inputs && !net->form.heats_by_state;
    const double allowed = fmax(by_change + by_range, relaxes ? relaxing_gain * by_range : 0) +
                           64 * DBL_EPSILON * magnitude * (made->is_implicit ? 16 : stages * stages);
    made->excess = found.error == 0 ? 0 : isinf(found.error) ? INFINITY : found.error / allowed;
    made->limits = self->limits;
    if ((made->excess <= 1 && net->problem->limit_changes) || isinf(found.error))
        HW_TRY(network_examine(net, made->window.end, &made->limits));
    if (made->excess <= 1 && skips_feature(self, made)) made->excess = 3;
    if (made->excess <= 1 && self->inputs &&
        step_control_outruns(self->inputs, input_share, &made->window, made->limits.range))
        made->excess = 3;
    return HW_OK;
}

static void add_by_laws(const void *context, const row *next)
{
    const step_storage *job = context;
    storage_add_by_laws(job->stored, &next->cells, job->middle, next->values[1], next->values[0], next->exact);
}

static hw_status accept(adaptive_stepper *self, attempt *made)
{
    const network *net = self->solver->net;
    saved_state *saved = self->saved;
    const double middle = made->window.start + made->window.step / 2;
    saved->time = made->window.end;
    saved->memory.longest = fmax(saved->memory.longest, made->window.step);
    memcpy(saved->memory.range, made->range, sizeof made->range);
    self->limits = made->limits;
    if (made->is_implicit) return newton_close_step(self->solver, made->flows, middle);
    row_totals found = {0};
    if (net->stored.has_laws)
        HW_TRY(rows_each(&(row_pass){net->order, add_by_laws, &(step_storage){&net->stored, middle, 0},
                                     .fields = {net->fields[WORK_U], net->fields[WORK_START]}},
                         &found));
    made->flows[STORED_BY_STEPS] = found.exact;
    for (int account = 0; account < net->account_count; account++)
        heat_totals_enter(&saved->totals, account, made->flows[account]);
    return HW_OK;
}

/* One step of about `length`. Two halves are better than a step and a scrap. */
static hw_status fit_step(const adaptive_stepper *self, double length, double until, step_window *window)
{
    const double start = self->saved->time;
    *window = (step_window){start, fmin(until, start + 2 * length), .step = 1.05 * length};
    if (self->inputs) step_control_set_state(self->inputs, self->limits.range);
    if (self->inputs) HW_TRY(step_control_follow(self->inputs, input_share, 8, window));
    const double steps = ceil((window->end - start) / window->step * (1 - PLAN_ROUNDING));
    if (steps > 1) *window = (step_window){start, .end = start + (window->end - start) / steps};
    window->step = window->end - start;
    return HW_OK;
}

/* The error over the change grows with the square of the step. Square roots have the same bits on any processor. */
static double step_factor(double excess)
{
    return fmin(fmax(0.85 / sqrt(excess), 0.02), 4);
}

static hw_status fail_short_step(const adaptive_stepper *self, double length)
{
    const double *range = self->saved->memory.range;
    return hw_error_set(
        HW_ERR_FAILED,
        "the step has fallen to %.2g at t = %.9g, which is too short to go on, and u has ranged from %.3g "
        "to %.3g. The solution may be running away there, or a law may jump in u: smooth it, as with a table.",
        length, self->saved->time, range[0], range[1]);
}

hw_status adaptive_step(adaptive_stepper *self, double until, hw_interruption *stop)
{
    network *net = self->solver->net;
    step_memory *memory = &self->saved->memory;
    HW_TRY(network_need(net, WORK_START));
    HW_TRY(rows_copy(net->order, net->fields[WORK_START], net->fields[WORK_U]));
    if (memory->step == 0) memory->step = fmin(fmin(self->limits.stable / 8, 8 * self->limits.accurate), 1e-3 * until);
    const bool is_at_rest = memory->range[0] == memory->range[1], is_at_break = self->saved->flags & SAVED_AT_BREAK;
    double length =
        is_at_break && memory->step_after_break > 0 ? fmin(memory->step, memory->step_after_break) : memory->step;
    for (int failures = 0;; failures++) {
        attempt made;
        HW_TRY(fit_step(self, length, until, &made.window));
        const double taken = made.window.step, shortest = 0x1p-36 * made.window.start;
        const hw_status status = try_step(self, stop, &made);
        if (status != HW_OK && status != HW_ERR_FAILED) return status;
        if (stop->happened) return rows_copy(net->order, net->fields[WORK_U], net->fields[WORK_START]);
        /* From rest, a short step's error is as large beside its change as a long one's, but both are soon nothing. */
        const bool is_negligible = isfinite(made.excess) && ((is_at_rest && failures >= 3) ||
                                                             ((is_at_rest || is_at_break) && taken < 64 * shortest));
        if (status == HW_OK && (made.excess <= 1 || is_negligible)) {
            const double factor = made.excess > 1 ? 1 : step_factor(made.excess),
                         next = taken * (failures ? fmin(factor, 1.5) : factor);
            memory->step = factor >= 1 && !failures ? fmax(next, fmin(length, 0.85 * taken / sqrt(made.excess))) : next;
            if (is_at_break) memory->step_after_break = memory->step;
            self->saved->flags = (self->saved->flags & ~SAVED_AT_BREAK) | (made.window.is_break ? SAVED_AT_BREAK : 0);
            return accept(self, &made);
        }
        const bool is_hopeless = status != HW_OK && taken < 1e-7 * made.window.start;
        if (is_hopeless || taken < shortest || failures == 200)
            return status != HW_OK ? status : fail_short_step(self, taken);
        length = taken * (status == HW_OK && isfinite(made.excess) ? fmin(step_factor(made.excess), 0.8) : 0.25);
        HW_TRY(rows_copy(net->order, net->fields[WORK_U], net->fields[WORK_START]));
    }
}
