/* How long a fixed step may be. */
#include "equations/engine/cells.h"
#include "equations/time/evolution.h"

#include <math.h>

static const double margin = 0.9;

/* Of the stability alone. Upwind flows make no new extremes up to 1/radius. */
static double stable_step(const evolution *self)
{
    const equation_system *system = self->system;
    const spectrum_bounds *bounds = &self->found.bounds;
    if (system->method == METHOD_LEAPFROG) return margin * 2 / sqrt(bounds->radius);
    const double longest = margin *
                           (self->model.uses & USES_ADVECTION ? 1
                            : system->method == METHOD_EULER  ? 2
                                                              : 2.6) /
                           bounds->radius;
    if (system->method != METHOD_EULER) return fmin(longest, 1.4 / bounds->imaginary);
    if (bounds->imaginary == 0) return longest;
    const spectrum_choice choice = {.is_weakest = true, .is_linear = true, .scale = 1};
    return fmin(longest, margin * spectrum_examine(system, &self->model.couplings, choice).longest_step);
}

/* Where every axis has a layer, a wave is gone once it has been there and back at half the greatest speed. */
static double wave_lifetime(const evolution *self)
{
    const equation_system *system = self->system;
    for (const unknown *field = system->unknowns; field < system->unknowns + system->field_count; field++)
        for (int axis = 0; axis < system->dimensions; axis++)
            if (field->edges[2 * axis].width + field->edges[2 * axis + 1].width == 0) return self->horizon;
    return fmin(self->horizon, 4 * spectrum_crossing_time(system, &self->found.bounds) / system->dimensions);
}

/* Leapfrog speeds a wave up by the share (frequency * step)^2 / 24. Over its life that may shift its phase by the
 * accuracy, or by as much as the grid does anyway. */
static double step_for_wave(const evolution *self, double frequency)
{
    if (!(frequency > 0 && frequency < INFINITY)) return INFINITY;
    const double share = fmax(self->system->accuracy / fmax(1, frequency * wave_lifetime(self)),
                              spectrum_dispersion(self->system, &self->found.bounds, frequency));
    return sqrt(24 * share) / frequency;
}

/* The share of its time scale that a step may take of a reaction or an input. */
static double accurate_share(const equation_system *system)
{
    return system->method == METHOD_EULER ? 2 * system->accuracy : 0.8 * sqrt(sqrt(system->accuracy));
}

/* The couplings at the ends of a step say little about a function of the fields in between, and nothing about a jump.
 * So such steps start short, and stay a small part of the run. */
static double exploring_step(const evolution *self)
{
    const double horizon = self->horizon, share = self->system->accuracy;
    if (self->system->end < 0) return INFINITY;
    if (self->model.uses & USES_JUMP_IN_FIELD) return share / 10 * horizon;
    return self->guard_count > 0 && !self->model.is_steady
               ? fmin(share * horizon, (self->now.time + 1e-4 * horizon) / 4)
               : INFINITY;
}

/* The shares are those of limit_by_inputs. */
static double step_for_pulses(const evolution *self)
{
    const equation_system *system = self->system;
    const double share = system->method == METHOD_LEAPFROG ? 0.05 : accurate_share(system) / 2;
    return pulse_watch_even_step(self->pulses.watch, share, system->accuracy / 2);
}

double step_length_now(const evolution *self)
{
    const spectrum_bounds *bounds = &self->found.bounds;
    if (self->system->step > 0) return self->system->step;
    const double accurate =
        self->system->method == METHOD_LEAPFROG
            ? fmin(step_for_wave(self, sqrt(bounds->reaction)), 3 * sqrt(self->system->accuracy) / bounds->friction)
            : accurate_share(self->system) / bounds->reaction;
    const double by_inputs = fmin(self->longest_step, step_for_pulses(self));
    const double longest = fmin(fmin(by_inputs, exploring_step(self)), fmin(stable_step(self), accurate));
    return longest == INFINITY && self->system->end < 0 ? self->horizon / (double)self->system->steps : longest;
}

/* The frequency of the fields' present shapes, from their second derivatives. It errs on the high side. */
static hw_status limit_by_shapes(evolution *self)
{
    HW_TRY(survey_take(self, 0));
    HW_TRY(pass_run(&self->forces, 1));
    for (int i = 0; i < self->model.rate_count; i++) {
        const hw_reduced *force = hw_reduction_read(self->forces.reductions[i]);
        const double *range = self->found.extremes[i];
        const double frequency = sqrt((force->max - force->min) / (range[1] - range[0]));
        self->longest_step =
            fmin(self->longest_step, fmin(step_for_wave(self, frequency), step_for_wave(self, frequency / 2)));
    }
    return HW_OK;
}

static hw_status limit_by_initial_state(evolution *self)
{
    const equation_system *system = self->system;
    bool is_given[2] = {false, false};
    for (int i = 0; i < system->unknown_count; i++)
        is_given[i >= system->field_count] |= system->unknowns[i].initial != ZERO;
    if (is_given[0]) HW_TRY(limit_by_shapes(self));
    for (int round = 0; round < 2 && is_given[1]; round++) {
        for (int i = 0; i < system->field_count; i++) HW_TRY(cells_swap(&self->work, i, self->previous[i]));
        HW_TRY(round == 0 ? limit_by_shapes(self) : survey_take(self, 0));
    }
    pass_unload(&self->forces);
    return HW_OK;
}

static hw_status limit_by_inputs(evolution *self)
{
    const equation_system *system = self->system;
    const double end = fmin(self->horizon, 0.99 * self->pole);
    const bool is_leapfrog = system->method == METHOD_LEAPFROG;
    const double pace = forcing_watch_pace(self->forcing, end, is_leapfrog ? 0.05 : accurate_share(system) / 2);
    self->longest_step =
        fmin(system->accuracy / 2 * forcing_watch_briefest(self->forcing), is_leapfrog ? 5 * pace : pace);
    if (!is_leapfrog) return HW_OK;
    self->longest_step =
        fmin(self->longest_step, step_for_wave(self, 0.1 / pace)); /* a sine turns by 0.1 in that time */
    return limit_by_initial_state(self);
}

static hw_status watch_pulses(evolution *self, steady_terms *maps)
{
    const equation_system *system = self->system;
    if (!self->forcing || (system->step > 0 && system->method != METHOD_ADAPTIVE)) return HW_OK;
    self->pulses.system = system;
    const hw_status status = equation_pulses_find(&self->pulses, maps);
    steady_release(maps);
    equation_pulses_set_state(&self->pulses, self->found.extremes);
    pulse_watch_look_ahead(self->pulses.watch, self->horizon);
    return status;
}

static bool varies(const jacobian *couplings)
{
    for (const coupling *next = couplings->list; next < couplings->list + couplings->count; next++)
        if (next->least != next->most && next->role != COUPLING_FRICTION) return true;
    return false;
}

hw_status step_length_choose(evolution *self, steady_terms *maps)
{
    const equation_system *system = self->system;
    if (!(self->found.bounds.radius < INFINITY))
        return run_file_error(system->file, system->unknowns[self->found.bounds.stiffest].key,
                              "has rates that overflow on this grid. Check its units, and those of grid.size.");
    self->longest_step = INFINITY;
    self->horizon = system->end;
    if (system->end < 0) self->horizon = (double)system->steps * (system->step > 0 ? system->step : stable_step(self));
    if (system->steps > 0 && !(self->horizon < INFINITY))
        return run_file_error(system->file, "time.steps",
                              "needs a time.step, since nothing in the initial state limits one. Or give time.end.");
    if (system->steps == 0) self->horizon = 0;
    if (self->model.is_linear && self->model.is_steady && (system->field_count == 1 || !varies(&self->model.couplings)))
        self->roughening =
            spectrum_examine(system, &self->model.couplings, (spectrum_choice){.is_weakest = true, .scale = 1})
                .roughening;
    if (system->method != METHOD_UPDATES) self->forcing = forcing_watch_create(system, self->horizon);
    HW_TRY(watch_pulses(self, maps));
    self->pole = forcing_watch_pole(self->forcing, &self->pole_field);
    self->first_length = fmin(1e-3 * self->horizon, 1 / self->found.bounds.radius);
    if (system->step == 0 && system->method != METHOD_ADAPTIVE && self->horizon > 0) HW_TRY(limit_by_inputs(self));
    if (!evolution_chooses_steps(self)) self->longest_step = step_length_now(self);
    return HW_OK;
}

static hw_status refuse_step(evolution *self, double limit)
{
    const equation_system *system = self->system;
    const char *cure = system->method == METHOD_EULER && limit * self->found.bounds.radius < 0.5
                           ? "Forward Euler amplifies waves: use scheme = rk4, or adaptive"
                           : "Use step = auto, or a shorter one";
    if (self->now.steps == 0)
        return run_file_error(system->file, "time.step",
                              "is unstable: the limit for these equations on this grid is %.4g. %s.", limit, cure);
    char cause[200];
    snprintf(cause, sizeof cause, "There time.step = %g has become unstable: the limit has fallen to %.4g. %s.",
             system->step, limit, cure);
    return survey_report_blow_up(self, self->found.bounds.stiffest, cause);
}

/* The analysis is exact where the coefficients are uniform. Otherwise it errs on the safe side, so before a step is
 * refused the power method measures by how much. That converges from below, to within 1%. */
hw_status step_length_check(evolution *self)
{
    const equation_system *system = self->system;
    const jacobian *couplings = &self->model.couplings;
    if (system->step == 0 || system->method == METHOD_UPDATES) return HW_OK;
    if (self->cleared_radius > 0 && self->found.bounds.radius <= 1.005 * self->cleared_radius) return HW_OK;
    spectrum_choice choice = {.is_linear = self->model.is_linear, .scale = 1};
    spectrum_limits limits = spectrum_examine(system, couplings, choice);
    if (system->step > limits.longest_step * (1 + 1e-9) && varies(couplings)) {
        double radius;
        HW_TRY(power_method_measure(self, &radius));
        choice.scale = fmin(1, 1.01 * radius / limits.radius);
        limits = spectrum_examine(system, couplings, choice);
    }
    self->cleared_radius = self->found.bounds.radius;
    return system->step > limits.longest_step * (1 + 1e-9) ? refuse_step(self, limits.longest_step) : HW_OK;
}

/* The count of steps, if a span is a whole number of them but for rounding; otherwise 0. */
static double whole_steps(double start, double goal, double length)
{
    const double count = round((goal - start) / length);
    return count >= 1 && fabs(start + count * length - goal) <= 1e-13 * goal ? count : 0;
}

/* Leapfrog's steps are all alike even where one is given, since a short step at each frame could resonate. */
step_series step_length_divide(const evolution *self, const evolution_clock *clock, double longest, double goal)
{
    const equation_system *system = self->system;
    const bool chooses = evolution_chooses_steps(self), is_given = system->step > 0;
    const double present = clock->length, span = goal - clock->time, least = (chooses ? 0.8 : 0.5) * longest;
    const bool may_stay = present > 0 && present <= longest * (1 + 1e-6);
    if (!chooses && clock->goal == goal && (double)clock->steps < clock->last)
        return (step_series){present, clock->last - (double)clock->steps, clock->reaches_goal};
    if (goal == INFINITY)
        return (step_series){may_stay && present > least && !is_given ? present : longest, INFINITY, false};
    if (system->method == METHOD_UPDATES || (is_given && whole_steps(clock->time, goal, longest) > 0))
        return (step_series){longest, fmax(1, round(span / longest)), true};
    if (is_given && system->method != METHOD_LEAPFROG)
        return span < longest ? (step_series){span, 1, true} : (step_series){longest, floor(span / longest), false};
    const double count = fmax(1, ceil(span / longest - 1e-9)),
                 kept = may_stay ? whole_steps(clock->time, goal, present) : 0;
    const bool keeps = kept > 0 && (present > least || kept == count);
    return (step_series){keeps ? present : span / count, keeps ? kept : count, true};
}
