/* Steps whose error is estimated in every cell, each by the explicit method that gets furthest for its work.
 *
 * Runge-Kutta-Legendre (RKL2) crosses the stiffness of diffusion in the root of the work, but is stable only near the
 * real axis. Classical Runge-Kutta (RK4) suits waves and reactions. Advection takes the four-stage method of third
 * order that preserves strong stability (SSPRK), and so makes no new extremes. */
#include "equations/engine/cells.h"
#include "equations/time/evolution.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_STAGES = 201, MOST_SINGLE_STAGES = 33 };

/* The estimates of the error: every method has the first, and RK4 the second too. */
enum { SECOND_ORDER, FOURTH_ORDER };

typedef struct {
    enum { RKL2, RK4, SSPRK } method;
    double length;
} step_choice;

/* An odd count damps the shortest waves best. */
static int legendre_stages(double length, double radius)
{
    const int least = (int)ceil((sqrt(9 + 8 * 1.05 * length * radius) - 1) / 2);
    return least <= 2 ? 2 : least | 1;
}

static int estimate_of(step_choice step)
{
    return step.method == RK4 ? FOURTH_ORDER : SECOND_ORDER;
}

/* Neither estimate sees every jump that RK4's stages can straddle, and none sees two that undo each other. */
static step_choice choose_method(const evolution *self, double longest)
{
    const spectrum_bounds *bounds = &self->found.bounds;
    const double *proposals = self->now.proposals,
                 most = self->system->type == HW_F32 ? MOST_SINGLE_STAGES : MOST_STAGES;
    if (self->model.uses & USES_JUMP_IN_FIELD) longest = fmin(longest, self->horizon / 200);
    const double wanted = fmin(longest, proposals[SECOND_ORDER]);
    if (self->model.uses & USES_ADVECTION) return (step_choice){SSPRK, fmin(wanted, 1.9 / bounds->radius)};
    const step_choice classical =
        self->model.uses & USES_JUMP_IN_FIELD
            ? (step_choice){SSPRK, fmin(wanted, 1 / (bounds->real / 4.6 + bounds->imaginary / 1.9))}
            : (step_choice){RK4, fmin(fmin(longest, proposals[FOURTH_ORDER]), 2.5 / bounds->radius)};
    const double legendre =
        fmin(fmin(wanted, 0.5 / bounds->imaginary), (most * most + most - 3) / 2.1 / bounds->radius);
    const bool is_cheaper =
        (legendre_stages(legendre, bounds->radius) + 2) / legendre < 0.65 * (4 + 2) / classical.length;
    return is_cheaper ? (step_choice){RKL2, legendre} : classical;
}

static void set_stage(const evolution *self, int substep, double length, double fraction, const double weights[5])
{
    const double start = self->now.time;
    scalars_set_time(&self->work.scalars, substep,
                     fmin(start + fraction * length, time_just_before(start + length, length)));
    for (int i = 0; i < 5; i++) scalars_table(&self->work.scalars, SCALAR_WEIGHTS + i)[substep] = weights[i];
}

static double legendre_b(double j)
{
    return j < 2 ? 1.0 / 3 : (j * j + j - 2) / (2 * j * (j + 1));
}

static hw_status run_legendre(evolution *self, double length)
{
    const int stages = legendre_stages(length, self->found.bounds.radius);
    const double unit = 4.0 / (stages * stages + stages - 2);
    set_stage(self, 0, length, 0, (double[5]){length * unit / 3});
    HW_TRY(pass_run(&self->opening, 1));
    for (int j = 2; j <= stages; j++) {
        const double mu = (2.0 * j - 1) / j * legendre_b(j) / legendre_b(j - 1), gain = mu * unit * length;
        const double nu = -(j - 1.0) / j * legendre_b(j) / legendre_b(j - 2);
        set_stage(self, j - 2, length, j == 2 ? unit / 3 : (j * j - j - 2) * unit / 4,
                  (double[5]){mu, gain, nu, -(1 - legendre_b(j - 1)) * gain});
    }
    return pass_run(&self->step, stages - 1);
}

static hw_status run_stages(evolution *self, step_choice step)
{
    const double length = step.length;
    if (step.method == RKL2) return run_legendre(self, length);
    set_stage(self, 0, length, 0, (double[5]){length / 2});
    HW_TRY(pass_run(&self->opening, 1));
    if (step.method == SSPRK) {
        set_stage(self, 0, length, 0.5, (double[5]){1, length / 2});
        set_stage(self, 1, length, 1, (double[5]){1.0 / 3, length / 6});
        set_stage(self, 2, length, 0.5, (double[5]){1, length / 2});
    } else {
        set_stage(self, 0, length, 0.5, (double[5]){0, length / 2});
        set_stage(self, 1, length, 0.5, (double[5]){0, length});
        set_stage(self, 2, length, 1, (double[5]){1.0 / 3, length / 6, 2.0 / 3, length / 6, 1});
    }
    return pass_run(&self->step, 3);
}

/* Leaves the rates in `slopes`, and the errors in the reductions. */
static hw_status close_step(evolution *self, double time, double length)
{
    self->work.scalars.fixed[SCALAR_LENGTH] = length;
    scalars_set_time(&self->work.scalars, 0, time);
    return pass_run(&self->closing, 1);
}

/* Of the run's error, that one step may make. A jump or a limiter makes errors in single cells, which do not add up,
 * and diffusion damps them unless something grows or turns. */
static double least_share(const evolution *self)
{
    const spectrum_bounds *bounds = &self->found.bounds;
    if (self->model.uses & (USES_JUMP_IN_FIELD | USES_ADVECTION)) return 0.05;
    const bool is_damped = !bounds->roughens && (bounds->growth + bounds->imaginary) * self->horizon <= 2;
    return sqrt(self->system->accuracy) / (is_damped ? 1 : 100);
}

/* The run's error is shared out over its time, and over the widening of a field's range, so that a field which starts
 * from nothing is followed by its relative change. Growth magnifies those early errors. Where the couplings
 * change, a field that has died away may grow again, so it is held to its present size. */
static double tolerance_of(const evolution *self, int number, double length, double noise)
{
    const double *before = self->now.ranges[number], *now = self->found.extremes[number];
    const double accuracy = self->system->accuracy, old = before[1] - before[0];
    const double range = fmax(before[1], now[1]) - fmin(before[0], now[0]);
    const double least = least_share(self);
    const double growth = self->found.bounds.growth * self->horizon, widening = fmax(0.02, 0.25 / (1 + growth));
    const double share = 0.4 * fmax(length / self->horizon, least) / fmin(4, 1 + growth / 10);
    const double negligible = sqrt(accuracy) / 10 * fmin(self->first_length, 1 / self->found.bounds.radius);
    if (old == 0 && length <= negligible) return INFINITY;
    const double size = fmax(survey_size(self, number), self->start_sizes[number]);
    const double scale = self->model.is_steady ? range : fmin(range, fmax(size, 1e-30 * range));
    return accuracy * (share * scale + widening * (range - old)) + noise;
}

/* The largest error over its tolerance, or NaN. Rounding sets a floor, in a field and in the terms of its equation. */
static double measure_error(const evolution *self, int estimate, double length, int *worst)
{
    const double rounding = 8 * (self->system->type == HW_F32 ? FLT_EPSILON : DBL_EPSILON);
    const double smallest = self->system->type == HW_F32 ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
    double sizes[MOST_UNKNOWNS], terms[MOST_UNKNOWNS], greatest = 0;
    for (int i = 0; i < self->model.rate_count; i++) sizes[i] = survey_size(self, i);
    const int each = self->closing.reduction_count / self->model.rate_count;
    spectrum_bound_terms(self->system, &self->model.couplings, sizes, terms);
    for (int i = 0; i < self->model.rate_count; i++) {
        const hw_reduced *errors = hw_reduction_read(self->closing.reductions[i * each + estimate]);
        const bool is_forced =
            self->forcing && self->system->unknowns[i].initial == ZERO; /* by the far tail of a pulse */
        const double noise = rounding * (sizes[i] + length * terms[i] / 4) + fmax(smallest, is_forced ? 1e-40 : 0);
        const double error = fmax(-errors->min, errors->max) / tolerance_of(self, i, length, noise);
        if (!isnan(greatest) && !(error <= greatest)) {
            greatest = error;
            *worst = i;
        }
    }
    return self->found.is_finite ? greatest : NAN;
}

/* An input may have jumped since the last step's rates. */
static hw_status open_step(evolution *self)
{
    const double time = self->forcing ? time_just_after(self->now.time, self->now.proposals[0]) : self->now.time;
    if (self->has_slopes && !self->forcing) return HW_OK;
    if (!self->has_slopes || self->model.is_timed) HW_TRY(survey_take(self, time));
    survey_widen_ranges(self);
    self->has_slopes = true;
    return close_step(self, time, 0);
}

/* Of its range, that an input may change by in a step. */
static double input_share(const evolution *self)
{
    return fmin(0.2, sqrt(sqrt(self->system->accuracy)));
}

/* A length that reaches into a pulse is halved, rather than cut to the pulse's own step. */
static double within_pulses(const evolution *self, double length)
{
    const double start = self->now.time;
    for (;;) {
        const double allowed = pulse_watch_step(self->pulses.watch, start, start + length, input_share(self));
        if (allowed >= length / 2) return fmin(length, allowed);
        length /= 2;
    }
}

/* Two even steps are better than a long one and a sliver. No estimate sees what an input does between the stages, so
 * the inputs limit the step. */
static step_choice fit_step(const evolution *self, double until, double *end)
{
    const double start = self->now.time, longest = choose_method(self, until - start).length;
    const double jump = pulse_watch_next_jump(self->pulses.watch, start * (1 + 1e-10));
    const double farthest = fmin(jump < until * (1 - 1e-10) ? jump : until, start + 2 * longest);
    const double stop = forcing_watch_next_break(self->forcing, start, farthest), share = input_share(self);
    const double last = fmax(start - self->now.origin, 1e-6 * longest);
    double length =
        forcing_watch_reach(self->forcing, start, fmin(longest, stop - start), start > 0 ? last : longest, share);
    length = within_pulses(self, length);
    if (length < (stop - start) * (1 - 1e-9)) length = fmin(length, (stop - start) / 2);
    const step_choice step = choose_method(self, fmin(length, stop - start));
    *end = step.length < (stop - start) * (1 - 1e-9) ? start + step.length : stop;
    return (step_choice){step.method, *end - start};
}

/* A step that something else has cut short does not lower the proposal. */
static void propose(evolution *self, int estimate, double length, double error, double most_growth)
{
    const double root = estimate == SECOND_ORDER ? sqrt(error) : sqrt(sqrt(error) * sqrt(sqrt(sqrt(error))));
    const double factor = isnan(error) ? 0.1 : fmax(0.1, fmin(most_growth, 0.85 / root));
    double *proposal = &self->now.proposals[estimate];
    *proposal = factor < 1 ? factor * length : fmax(factor * length, *proposal);
}

/* Returns the step's error over its tolerance. RK4's own estimate is blind to an error in integrating an input, so the
 * other sets a floor. While RK4 rests, its proposal creeps up, so that it is tried again. */
static double judge_step(evolution *self, step_choice step, bool is_retry, int *worst)
{
    double *proposals = self->now.proposals, error = 0;
    for (int estimate = SECOND_ORDER; estimate <= estimate_of(step); estimate++) {
        const double floor = self->forcing ? error * sqrt(self->system->accuracy) / 2 : 0;
        error = measure_error(self, estimate, step.length, worst);
        if (error < floor) error = floor;
        propose(self, estimate, step.length, error, is_retry ? 1 : 4);
    }
    if (estimate_of(step) == FOURTH_ORDER)
        proposals[SECOND_ORDER] = fmin(proposals[SECOND_ORDER], error <= 1 ? INFINITY : proposals[FOURTH_ORDER]);
    else
        proposals[FOURTH_ORDER] =
            fmax(proposals[SECOND_ORDER], fmin(1.1 * proposals[FOURTH_ORDER], 8 * proposals[SECOND_ORDER]));
    return error;
}

/* Many short steps are in order while a flame, say, crosses the grid. */
static hw_status confirm_standstill(evolution *self, bool *is_stuck)
{
    for (int i = 0; i < self->model.rate_count; i++) {
        hw_summary rates;
        HW_TRY(hw_field_summarise(self->work.fields[self->slopes[i]], &rates));
        const double change = fmax(-rates.min, rates.max) * (self->now.time - self->crawl_start);
        *is_stuck &= change <= 0.01 * (self->now.ranges[i][1] - self->now.ranges[i][0]);
    }
    self->crawl_steps = 0;
    return HW_OK;
}

/* A rate with no value shows the place better than the field does. */
static hw_status report_stall(evolution *self, int worst, double error)
{
    if (isnan(error) && self->found.is_finite) HW_TRY(cells_copy(&self->work, worst, self->slopes[worst]));
    return survey_report_blow_up(self, worst, "No step is short enough to follow it. " USUAL_CAUSES);
}

hw_status adaptive_take(evolution *self, double until)
{
    evolution_clock *now = &self->now;
    if (now->steps == 0) now->proposals[SECOND_ORDER] = now->proposals[FOURTH_ORDER] = self->first_length;
    for (bool is_retry = false;; is_retry = true) {
        double end;
        int worst = 0;
        bool is_hasty;
        HW_TRY(open_step(self));
        for (int i = 0; i < self->model.rate_count; i++) self->start_sizes[i] = survey_size(self, i);
        const step_choice step = fit_step(self, until, &end);
        HW_TRY(run_stages(self, step));
        const double time = self->forcing ? time_just_before(end, step.length) : end;
        HW_TRY(close_step(self, time, step.length));
        HW_TRY(survey_take(self, time));
        HW_TRY(guards_check(self, &is_hasty));
        is_hasty |= step.length > 2 * within_pulses(self, step.length); /* at the state that it has led to */
        double error = judge_step(self, step, is_retry, &worst);
        if (is_hasty && !isnan(error)) {
            error = INFINITY;
            for (int i = 0; i < 2; i++) now->proposals[i] = fmin(now->proposals[i], step.length / 3);
        }
        bool is_stuck = (isnan(error) || step.length < 1e-3 * now->length) && survey_is_stuck(self, isnan(error));
        if (is_stuck) HW_TRY(confirm_standstill(self, &is_stuck));
        if (is_stuck) return report_stall(self, worst, error);
        const double shortest = SHORTEST_STEP * fmax(now->time, 1e-9 * self->first_length);
        if (step.length < shortest && (!(error <= 1) || choose_method(self, INFINITY).length < shortest))
            return report_stall(self, worst, error);
        if (error <= 1) {
            now->origin = now->time;
            now->time = end;
            now->steps++;
            now->length = fmax(now->length, step.length);
            now->is_framed = false;
            survey_widen_ranges(self);
            HW_TRY(survey_check_roughening(self));
            return samples_take(self, self->samples);
        }
        for (int i = 0; i < self->model.rate_count; i++) HW_TRY(cells_copy(&self->work, i, self->copies[i]));
        self->has_slopes = false;
    }
}
