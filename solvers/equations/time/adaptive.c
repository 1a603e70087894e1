/* Steps whose error is estimated in every cell, each by the cheaper of two explicit methods.
 *
 * Runge-Kutta-Legendre (RKL2) crosses the stiffness of diffusion in the root of the work, but is stable only near the
 * real axis. The four-stage method of third order that preserves strong stability (SSPRK) suits waves, and keeps upwind
 * flows free of new extremes. */
#include "equations/engine/cells.h"
#include "equations/time/evolution.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_STAGES = 201, MOST_SINGLE_STAGES = 33, SSP = 0 };

typedef struct {
    double length;
    int stages; /* of RKL2, or SSP */
} step_choice;

/* An odd count damps the shortest waves best. */
static int legendre_stages(double length, double radius)
{
    const int least = (int)ceil((sqrt(9 + 8 * 1.05 * length * radius) - 1) / 2);
    return least <= 2 ? 2 : least | 1;
}

static step_choice choose_method(const evolution *self, double wanted)
{
    const spectrum_bounds *bounds = &self->found.bounds;
    if (self->model.uses & USES_ADVECTION) return (step_choice){fmin(wanted, 1.9 / bounds->radius), SSP};
    const double most = self->system->type == HW_F32 ? MOST_SINGLE_STAGES : MOST_STAGES;
    const double strong = fmin(wanted, 1 / (bounds->real / 4.6 + bounds->imaginary / 1.9));
    const double legendre =
        fmin(fmin(wanted, 0.5 / bounds->imaginary), (most * most + most - 3) / 2.1 / bounds->radius);
    const int stages = legendre_stages(legendre, bounds->radius);
    return stages / legendre < 0.7 * 4 / strong ? (step_choice){legendre, stages} : (step_choice){strong, SSP};
}

static void set_stage(const evolution *self, int substep, double length, double fraction, const double weights[4])
{
    const double start = self->now.time;
    scalars_set_time(&self->work.scalars, substep,
                     fmin(start + fraction * length, time_just_before(start + length, length)));
    for (int i = 0; i < 4; i++) scalars_table(&self->work.scalars, SCALAR_WEIGHTS + i)[substep] = weights[i];
}

static double legendre_b(double j)
{
    return j < 2 ? 1.0 / 3 : (j * j + j - 2) / (2 * j * (j + 1));
}

static hw_status run_stages(evolution *self, step_choice step)
{
    const double length = step.length, unit = 4.0 / (step.stages * step.stages + step.stages - 2);
    set_stage(self, 0, length, 0, (double[4]){step.stages == SSP ? length / 2 : length * unit / 3});
    HW_TRY(pass_run(&self->opening, 1));
    if (step.stages == SSP) {
        set_stage(self, 0, length, 0.5, (double[4]){1, length / 2});
        set_stage(self, 1, length, 1, (double[4]){1.0 / 3, length / 6});
        set_stage(self, 2, length, 0.5, (double[4]){1, length / 2});
        return pass_run(&self->step, 3);
    }
    for (int j = 2; j <= step.stages; j++) {
        const double mu = (2.0 * j - 1) / j * legendre_b(j) / legendre_b(j - 1), gain = mu * unit * length;
        const double nu = -(j - 1.0) / j * legendre_b(j) / legendre_b(j - 2);
        set_stage(self, j - 2, length, j == 2 ? unit / 3 : (j * j - j - 2) * unit / 4,
                  (double[]){mu, gain, nu, -(1 - legendre_b(j - 1)) * gain});
    }
    return pass_run(&self->step, step.stages - 1);
}

/* Leaves the rates in `slopes`, and the errors in the reductions. */
static hw_status close_step(evolution *self, double time, double length)
{
    self->work.scalars.fixed[SCALAR_LENGTH] = length;
    scalars_set_time(&self->work.scalars, 0, time);
    return pass_run(&self->closing, 1);
}

/* The run's error is shared out over its time, and over the widening of a field's range, so that a field which starts
 * from nothing is followed by its relative change. Growth magnifies those early errors. A jump or a limiter makes
 * errors in single cells, which do not add up. */
static double tolerance_of(const evolution *self, int number, double length, double noise)
{
    const double *before = self->now.ranges[number], *now = self->found.extremes[number];
    const double accuracy = self->system->accuracy, old = before[1] - before[0];
    const double range = fmax(before[1], now[1]) - fmin(before[0], now[0]);
    const double least = self->model.uses & (USES_JUMP_IN_FIELD | USES_ADVECTION) ? 0.05 : sqrt(accuracy) / 100;
    const double widening = fmax(0.02, 0.25 / (1 + self->found.bounds.growth * self->horizon));
    if (old == 0 && length <= 1e-6 * self->first_length) return INFINITY;
    return accuracy * (0.4 * range * fmax(length / self->horizon, least) + widening * (range - old)) + noise;
}

/* The largest error over its tolerance, or NaN. Rounding sets a floor, in a field and in the terms of its equation. */
static double measure_error(const evolution *self, double length, int *worst)
{
    const double rounding = 8 * (self->system->type == HW_F32 ? FLT_EPSILON : DBL_EPSILON);
    const double smallest = self->system->type == HW_F32 ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
    double sizes[MOST_UNKNOWNS], terms[MOST_UNKNOWNS], greatest = 0;
    for (int i = 0; i < self->model.rate_count; i++)
        sizes[i] = fmax(-self->found.extremes[i][0], self->found.extremes[i][1]);
    spectrum_bound_terms(self->system, &self->model.couplings, sizes, terms);
    for (int i = 0; i < self->model.rate_count; i++) {
        const hw_reduced *errors = hw_reduction_read(self->closing.reductions[i]);
        const double noise = rounding * (sizes[i] + length * terms[i] / 4) + smallest;
        const double error = fmax(-errors->min, errors->max) / tolerance_of(self, i, length, noise);
        if (!isnan(greatest) && !(error <= greatest)) {
            greatest = error;
            *worst = i;
        }
    }
    return self->found.is_finite ? greatest : NAN;
}

static void widen_ranges(evolution *self)
{
    for (int i = 0; i < self->model.rate_count; i++) {
        self->now.ranges[i][0] = fmin(self->now.ranges[i][0], self->found.extremes[i][0]);
        self->now.ranges[i][1] = fmax(self->now.ranges[i][1], self->found.extremes[i][1]);
    }
}

/* An input may have jumped since the last step's rates. */
static hw_status open_step(evolution *self)
{
    const double time = self->forcing ? time_just_after(self->now.time, self->now.proposal) : self->now.time;
    if (self->has_slopes && !self->forcing) return HW_OK;
    if (!self->has_slopes || self->model.is_timed) HW_TRY(survey_take(self, time));
    widen_ranges(self);
    self->has_slopes = true;
    return close_step(self, time, 0);
}

/* Two even steps are better than a long one and a sliver. */
static step_choice fit_step(const evolution *self, double until, double *end)
{
    const double start = self->now.time, longest = choose_method(self, fmin(self->now.proposal, until - start)).length;
    const double stop = forcing_watch_next_break(self->forcing, start, fmin(until, start + 2 * longest));
    double length = fmin(longest, forcing_watch_pace(self->forcing, start, fmin(stop, start + longest), 0.2));
    if (length < (stop - start) * (1 - 1e-9)) length = fmin(length, (stop - start) / 2);
    const step_choice step = choose_method(self, fmin(length, stop - start));
    *end = step.length < (stop - start) * (1 - 1e-9) ? start + step.length : stop;
    return (step_choice){*end - start, step.stages};
}

hw_status adaptive_take(evolution *self, double until)
{
    evolution_clock *now = &self->now;
    if (now->proposal == 0) now->proposal = self->first_length;
    for (bool is_retry = false;; is_retry = true) {
        double end;
        int worst = 0;
        HW_TRY(open_step(self));
        const step_choice step = fit_step(self, until, &end);
        HW_TRY(run_stages(self, step));
        const double time = self->forcing ? time_just_before(end, step.length) : end;
        HW_TRY(close_step(self, time, step.length));
        HW_TRY(survey_take(self, time));
        const double error = measure_error(self, step.length, &worst);
        const double factor = isnan(error) ? 0.1 : fmax(0.1, fmin(is_retry ? 1 : 4, 0.85 / sqrt(error)));
        const bool has_stalled =
            step.length < SHORTEST_STEP * fmax(now->time, 1e-9 * self->first_length) && end < until;
        now->proposal = factor < 1 ? factor * step.length : fmax(factor * step.length, now->proposal);
        if (has_stalled &&
            (!(error <= 1) || now->proposal < SHORTEST_STEP * now->time || step.length * self->found.bounds.radius > 1))
            return survey_report_blow_up(self, worst,
                                         "No step is short enough to follow it. Either it grows without bound, or the "
                                         "equations have no value there, as with sqrt(-1) or 0/0.");
        if (error <= 1) {
            now->time = end;
            now->steps++;
            now->length = fmax(now->length, step.length);
            now->is_framed = false;
            widen_ranges(self);
            HW_TRY(survey_check_roughening(self));
            return samples_take(self, self->samples);
        }
        for (int i = 0; i < self->model.rate_count; i++) HW_TRY(cells_copy(&self->work, i, self->copies[i]));
        self->has_slopes = false;
    }
}
