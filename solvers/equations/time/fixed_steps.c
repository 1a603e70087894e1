/* Forward Euler, Runge-Kutta, leapfrog and updates: many steps of one length in each run of the stencil.
 *
 * Where the length follows the solution, a *window* of steps is taken, the state is surveyed, and the window is taken
 * again if its steps have turned out too long. Otherwise the state is only audited now and then. A copy of it from the
 * last audit lets a blow-up be traced to its step and its cell. */
#include "equations/time/evolution.h"

#include <math.h>

enum { AUDIT_STEPS = 256, FIRST_WINDOW = 2, TRACED_STEPS = 16 };

static void set_weights(const scalar_set *scalars, hw_index substep, const double weights[3])
{
    for (int i = 0; i < 3; i++) scalars_table(scalars, SCALAR_WEIGHTS + i)[substep] = weights[i];
}

static void set_substeps(const evolution *self, hw_index step)
{
    static const double nodes[] = {0, 0.5, 0.5, 1}, sixths[] = {1, 2, 2, 1};
    const scalar_set *scalars = &self->work.scalars;
    const double length = self->now.length, number = (double)(self->now.steps + step);
    if (self->system->method != METHOD_RK4) {
        scalars_set_time(scalars, step, clock_time_of(&self->now, number));
        scalars_table(scalars, SCALAR_STEP)[step] = number;
        set_weights(scalars, step, (double[]){length > 0, length > 0 ? 1 / length : -1, length / 2});
        return;
    }
    for (int i = 0; i < 4; i++) {
        scalars_set_time(scalars, 4 * step + i, clock_time_of(&self->now, number + nodes[i]));
        set_weights(scalars, 4 * step + i,
                    (double[]){i == 0, sixths[i] * length / 6, i < 3 ? nodes[i + 1] * length : 0});
    }
}

void fixed_steps_set_scalars(evolution *self, hw_index steps)
{
    const scalar_set *scalars = &self->work.scalars;
    const hw_index substeps = evolution_substeps(self);
    const double first = (double)self->now.steps - (self->system->method == METHOD_LEAPFROG ? 0.5 : 0);
    self->work.scalars.fixed[SCALAR_LENGTH] = self->now.length;
    self->source_factor = self->now.length * self->now.length;
    for (hw_index step = 0; step < steps; step++) set_substeps(self, step);
    if (self->system->method == METHOD_UPDATES || self->now.length == 0 ||
        !scalars_may_jump(scalars, clock_time_of(&self->now, first - 1),
                          clock_time_of(&self->now, first + (double)steps + 1)))
        return;
    for (hw_index step = 0; step < steps; step++)
        scalars_spread_jumps(scalars, step * substeps, substeps,
                             fmax(0, clock_time_of(&self->now, first + (double)step)),
                             clock_time_of(&self->now, first + (double)step + 1));
}

static hw_status set_length(evolution *self, double length)
{
    const double old = self->now.length;
    clock_set_length(&self->now, length);
    if (self->system->method != METHOD_LEAPFROG || length == old) return HW_OK;
    fixed_steps_set_scalars(self, 1);
    set_weights(&self->work.scalars, 0, (double[]){old > 0, old > 0 ? 1 / old : -1, old / 2});
    self->source_factor = length * (length - old) / 2;
    return pass_run(&self->opening, 1);
}

static hw_status run_steps(evolution *self, step_series series, double goal, hw_index steps)
{
    fixed_steps_set_scalars(self, steps);
    HW_TRY(pass_run(&self->step, steps * evolution_substeps(self)));
    clock_advance(&self->now, series, goal, steps);
    return HW_OK;
}

/* Take at most `*steps` of a series, and their samples. */
static hw_status run_series(evolution *self, step_series series, double until, hw_index *steps)
{
    const equation_system *system = self->system;
    double times[MOST_SUBSTEPS];
    if (system->steps >= 0 && *steps > system->steps - self->now.steps) *steps = system->steps - self->now.steps;
    *steps = (hw_index)fmin(series.count, (double)(*steps < self->most_steps ? *steps : self->most_steps));
    HW_TRY(set_length(self, series.length));
    for (hw_index step = 0; step < *steps; step++)
        times[step] = clock_time_of(&self->now, (double)(self->now.steps + step + 1));
    HW_TRY(run_steps(self, series, until, *steps));
    times[*steps - 1] = self->now.time;
    return samples_gather(self, *steps, times);
}

/* Go back to the copy, and on until the first step that is not finite. */
static hw_status trace_blow_up(evolution *self)
{
    const int64_t last = self->now.steps;
    char cause[240];
    snprintf(cause, sizeof cause, "It was finite at step %lld. %s", (long long)self->surveyed_steps, USUAL_CAUSES);
    if (!self->is_kept) return survey_report_blow_up(self, 0, cause);
    HW_TRY(evolution_go_back(self));
    for (hw_index stride = self->most_steps < TRACED_STEPS ? 1 : TRACED_STEPS; self->now.steps < last;) {
        HW_TRY(evolution_keep(self));
        HW_TRY(run_steps(self, (step_series){self->now.length, INFINITY, false}, INFINITY, stride));
        HW_TRY(survey_take(self, self->now.time));
        if (self->found.is_finite) continue;
        if (stride == 1) break;
        HW_TRY(evolution_go_back(self));
        stride = 1;
    }
    return survey_report_blow_up(self, 0, USUAL_CAUSES);
}

hw_status fixed_steps_audit(evolution *self)
{
    if (self->surveyed_steps == self->now.steps) return HW_OK;
    HW_TRY(survey_take(self, self->now.time));
    if (!self->found.is_finite) return trace_blow_up(self);
    self->surveyed_steps = self->now.steps;
    self->is_kept = false;
    survey_widen_ranges(self);
    HW_TRY(survey_check_roughening(self));
    return step_length_check(self);
}

/* Until when, up to `end`, couplings that depend on the time change little. It is infinite if they do until then. */
static double calm_until(const evolution *self, double end, double step)
{
    const double start = self->now.time;
    if (!self->model.is_timed || !(end > start)) return INFINITY;
    const double soonest = forcing_watch_next_break(self->forcing, start, end);
    const double paced = start + fmax(step, forcing_watch_reach(self->forcing, start, soonest - start, 32 * step, 0.1));
    return paced + step < soonest ? paced : soonest < end ? soonest : INFINITY;
}

static hw_status take_planned(evolution *self, double until, hw_index *steps)
{
    const step_series series = step_length_divide(self, &self->now, self->longest_step, until);
    if (series.length != self->now.length) HW_TRY(fixed_steps_audit(self));
    HW_TRY(set_length(self, series.length));
    if (self->keeps && !self->is_kept) HW_TRY(evolution_keep(self));
    const double planned = fmin((double)*steps, fmin(series.count, (double)self->most_steps));
    const double calm =
        (calm_until(self, self->now.time + planned * series.length, series.length) - self->now.time) / series.length;
    *steps = (hw_index)fmin(planned, floor(calm) + 1);
    HW_TRY(run_series(self, series, until, steps));
    return self->model.is_timed || self->now.steps - self->surveyed_steps >= AUDIT_STEPS ? fixed_steps_audit(self)
                                                                                         : HW_OK;
}

/* A window is as long as the limit stays about the same. Its length may depend on the grid, but not on the workers. */
static void resize_window(evolution *self, double before, double after)
{
    const double most = fmax(16, fmin(AUDIT_STEPS, 0x1p32 / system_cell_count(self->system)));
    const double change = before == after ? 0 : fabs(after - before) / fmin(before, after),
                 window = (double)self->now.window;
    self->now.window = (int64_t)fmax(1, fmin(most, change < 0.03 ? 2 * window : change > 0.1 ? window / 2 : window));
}

static hw_status take_window(evolution *self, double until, hw_index *steps)
{
    if (self->model.is_timed) HW_TRY(survey_take(self, time_just_after(self->now.time, self->now.length)));
    const double limit = step_length_now(self);
    if (self->now.window == 0) self->now.window = FIRST_WINDOW;
    HW_TRY(evolution_keep(self));
    for (double longest = limit;;) {
        const double reach = fmin(fmin(until, self->horizon), self->now.time + (double)self->now.window * longest);
        const double end = fmin(until, calm_until(self, reach, longest));
        bool is_hasty;
        const step_series series = step_length_divide(self, &self->now, longest, end);
        *steps = self->now.window;
        HW_TRY(run_series(self, series, end, steps));
        HW_TRY(survey_take(self, time_just_before(self->now.time, series.length)));
        HW_TRY(guards_check(self, &is_hasty));
        const double next =
            !self->found.is_finite ? 0 : fmin(step_length_now(self), is_hasty ? series.length / 3 : INFINITY);
        if (series.length * 0.9 <= next) {
            resize_window(self, limit, next);
            break;
        }
        const bool is_stuck = !self->found.is_finite && survey_is_stuck(self, true);
        if (*steps == 1 && (is_stuck || series.length < SHORTEST_STEP * fmax(self->now.time, 1e-9 * self->horizon)))
            return survey_report_blow_up(self, self->found.bounds.stiffest, USUAL_CAUSES);
        HW_TRY(evolution_go_back(self));
        if (*steps == 1) longest = fmax(fmin(next, series.length / 2), series.length / 16);
        self->kept_clock.window = self->now.window = (*steps + 3) / 4;
    }
    self->surveyed_steps = self->now.steps;
    survey_widen_ranges(self);
    if (self->now.time == until || limit >= SHORTEST_STEP * self->now.time) return HW_OK;
    return survey_report_blow_up(self, self->found.bounds.stiffest, USUAL_CAUSES);
}

hw_status fixed_steps_take(evolution *self, double until, hw_index *steps)
{
    return evolution_chooses_steps(self) ? take_window(self, until, steps) : take_planned(self, until, steps);
}

hw_status fixed_steps_begin(evolution *self, double until)
{
    if (evolution_chooses_steps(self) || !(until > 0) || self->system->steps == 0) return HW_OK;
    HW_TRY(set_length(self, step_length_divide(self, &self->now, self->longest_step, until).length));
    return self->keeps ? evolution_keep(self) : HW_OK;
}
