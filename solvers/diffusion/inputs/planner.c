/* Builds a plan period by period. No period depends on later ones, so a longer run starts with the same steps. */
#include "diffusion/inputs/plan.h"
#include "diffusion/inputs/step_control.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FRAMES = 1000000, MOST_SEGMENTS = 8000000 };

/* An interval is bisected until its inputs need at most this many steps. */
enum { WINDOW_STEPS = 64 };

/* The fraction of the stability limit that step = auto takes. At the limit, the shortest waves are not damped. */
static const double auto_share = 0.9;

typedef struct {
    const heat_problem *problem;
    time_plan *plan;
    step_control *inputs;            /* NULL unless step = auto and an input depends on time */
    hw_index wanted;                 /* the steps after which to stop */
    hw_index reserved, period_first; /* segments allocated, and the first of this period */
    double longest;
} planner;

/* The steps that cover `duration`, and the length of the last. `scale` is the size of the times that `duration` came
 * from. */
static double count_steps(double duration, double step, double scale, double *last)
{
    const double nearest = round(duration / step);
    const bool whole = nearest >= 1 && fabs(nearest * step - duration) <= PLAN_ROUNDING * scale;
    const double count = whole ? nearest : fmax(1, ceil(duration / step));
    *last = whole ? step : duration - (count - 1) * step;
    return count;
}

static hw_status refuse_unstable(const heat_problem *problem, double limit)
{
    /* Rounded down, so that the number in the message is itself accepted. */
    const double unit = pow(10, floor(log10(limit)) - 5), shown = floor(limit * (1 + PLAN_ROUNDING / 2) / unit) * unit;
    return run_file_error(problem->file, "time.step",
                          "is unstable: the limit for this grid is %.6g. Use step = auto or scheme = adaptive.", shown);
}

static hw_status choose_step(const heat_problem *problem, double limit, double period, double *step)
{
    *step = period > 0 ? period : 1;
    if (problem->chooses_steps) return HW_OK;
    if (problem->scheme != SCHEME_EXPLICIT) limit = INFINITY;
    if (isinf(limit) && problem->step == 0)
        return period > 0 ? HW_OK
                          : run_file_error(problem->file, "time.step",
                                           "has no stable limit to follow, as nothing conducts. Give a step, or "
                                           "time.end in place of time.steps.");
    if (!(limit > 0))
        return run_file_error(problem->file, "time.step",
                              "cannot be met: conductivity / (capacity * cell size^2) is beyond the range of doubles.");
    if (problem->step > limit * (1 + PLAN_ROUNDING)) return refuse_unstable(problem, limit);
    *step = problem->step > 0 ? problem->step : auto_share * limit;
    if (problem->step == 0 && period > 0) *step = period / fmax(1, ceil(period / *step));
    return HW_OK;
}

static bool is_done(const planner *self)
{
    return self->plan->steps >= self->wanted;
}

static hw_status refuse_auto_step(const planner *self, const char *what)
{
    return run_file_error(self->problem->file, step_control_fastest(self->inputs),
                          "%s. Give a time.step, such as %.3g: inputs are averaged over it.", what,
                          0.99 * self->plan->step);
}

/* Extrapolates the count so far, to fail early if there will be too many segments. */
static hw_status grow_segments(planner *self, double start)
{
    time_plan *plan = self->plan;
    const double done =
        self->problem->end > 0 ? start / self->problem->end : (double)plan->steps / (double)self->wanted;
    if (self->inputs && self->reserved > MOST_SEGMENTS / 64 && (double)self->reserved > MOST_SEGMENTS * done)
        return refuse_auto_step(self,
                                "changes too often for step = auto, which would change its length over 8e6 times");
    self->reserved += self->reserved / 2 + 16;
    plan->segments = allocated(realloc(plan->segments, self->reserved * sizeof *plan->segments));
    return HW_OK;
}

static hw_status add_segment(planner *self, double start, double length, double count)
{
    time_plan *plan = self->plan;
    count = fmin(count, (double)(self->wanted - plan->steps));
    if (count == 0) return HW_OK;
    if ((double)plan->steps + count > (double)MOST_STEPS)
        return self->inputs
                   ? refuse_auto_step(self, "changes so fast that step = auto would take over 1e12 steps")
                   : run_file_error(self->problem->file, "time.end", "takes over 1e12 steps, which is the limit.");
    const bool extends_last = plan->segment_count > self->period_first &&
                              plan->segments[plan->segment_count - 1].length == length &&
                              fabs(plan->end - start) <= 0x1p-50 * start;
    if (!extends_last && plan->segment_count == self->reserved) HW_TRY(grow_segments(self, start));
    if (!extends_last) plan->segments[plan->segment_count++] = (time_segment){plan->steps, start, length};
    const time_segment *last = &plan->segments[plan->segment_count - 1];
    plan->steps += (hw_index)count;
    plan->end = last->start + (double)(plan->steps - last->first) * length;
    self->longest = fmax(self->longest, length);
    return HW_OK;
}

static hw_status add_equal_steps(planner *self, double start, double duration, double scale)
{
    const double step = self->plan->step;
    double last;
    const double count = count_steps(duration, step, scale, &last), whole = count - (last != step);
    HW_TRY(add_segment(self, start, step, whole));
    return add_segment(self, start + whole * step, last, last != step);
}

/* Steps between two breakpoints. Bisection stops near the rounding error of time, which a singular input reaches. */
static hw_status add_adaptive_steps(planner *self, double start, double duration)
{
    if (is_done(self)) return HW_OK;
    const double longest = fmin(self->plan->step, duration);
    double step = longest;
    if (duration > fmax(0x1p-40 * start, 0x1p-60 * self->plan->step))
        HW_TRY(step_control_choose(self->inputs, start, start + duration, fmin(duration / WINDOW_STEPS, longest),
                                   longest, &step));
    if (step == 0 && duration <= self->plan->step / WINDOW_STEPS) {
        HW_TRY(step_control_check_finite(self->inputs));
        return refuse_auto_step(self, "has too much moving detail for step = auto to follow");
    }
    if (step < longest && duration > WINDOW_STEPS * step) {
        HW_TRY(add_adaptive_steps(self, start, duration / 2));
        return add_adaptive_steps(self, start + duration / 2, duration / 2);
    }
    const double count = ceil(duration / step * (1 - PLAN_ROUNDING));
    return add_segment(self, start, duration / count, count);
}

/* Where breakpoints are far denser than the steps, as a logger's rows are, a step may span those that change little.
 * It stops short of `until` after a run of steps that span few, since those cost less to plan one by one. */
static hw_status add_steps_across_breakpoints(planner *self, double *start, double until, int breakpoints, double end)
{
    const double few = 4 * (until - *start) / breakpoints;
    for (int short_steps = 0; *start < until && short_steps < 8 && !is_done(self);) {
        step_window window = {*start, fmin(end, *start + self->plan->step), .step = self->plan->step};
        HW_TRY(step_control_follow(self->inputs, step_share, WINDOW_STEPS, &window));
        const double duration = window.end - *start, count = ceil(duration / window.step * (1 - PLAN_ROUNDING));
        HW_TRY(add_segment(self, *start, duration / count, count));
        short_steps = duration < few ? short_steps + 1 : 0;
        *start = window.end;
    }
    return HW_OK;
}

static hw_status add_steps_by_breakpoints(planner *self, double start, double duration)
{
    const double first = start, end = start + duration;
    HW_TRY(step_control_extend_range(self->inputs, start, end));
    for (bool may_span = true; start < end && !is_done(self);) {
        const double *times;
        int count;
        HW_TRY(step_control_breakpoints(self->inputs, start, end, &times, &count));
        if (may_span && count > WINDOW_STEPS && 8 * (times[count - 1] - start) < count * self->plan->step) {
            const double until = times[count - 1];
            HW_TRY(add_steps_across_breakpoints(self, &start, until, count, end));
            may_span = start >= until;
            continue;
        }
        may_span = true;
        for (int which = 0; which < count; start = times[which++])
            HW_TRY(add_adaptive_steps(self, start,
                                      start == first && times[which] == end ? duration : times[which] - start));
    }
    return HW_OK;
}

/* `scale` is as for count_steps. */
static hw_status add_period(planner *self, double start, double duration, double scale)
{
    time_plan *plan = self->plan;
    self->period_first = plan->segment_count;
    HW_TRY(self->inputs ? add_steps_by_breakpoints(self, start, duration)
                        : add_equal_steps(self, start, duration, scale));
    if (!(plan->frames & (plan->frames - 1)))
        plan->frame_steps = allocated(realloc(plan->frame_steps, 2 * plan->frames * sizeof *plan->frame_steps));
    plan->frame_steps[plan->frames++] = plan->steps;
    return HW_OK;
}

static hw_status refuse_frames(const heat_problem *problem, double frames)
{
    return run_file_error(problem->file, "output.every", "makes %.3g frames, and the limit is a million.", frames);
}

static hw_status plan_to_end(planner *self)
{
    time_plan *plan = self->plan;
    const double end = self->problem->end, period = plan->period;
    double last;
    const double periods = count_steps(end, period, end, &last);
    if (periods > MOST_FRAMES) return refuse_frames(self->problem, end / period);
    if (!(end / plan->step <= (double)MOST_STEPS))
        return run_file_error(self->problem->file, "time.end", "takes %.3g steps of %g, and the limit is 1e12 steps.",
                              end / plan->step, plan->step);
    for (hw_index number = 0; number < (hw_index)periods; number++) {
        const bool whole = number + 1 < (hw_index)periods || last == period;
        HW_TRY(add_period(self, (double)number * period, whole ? period : last, whole ? period : end));
    }
    plan->end = end;
    return HW_OK;
}

/* With neither an end nor a frame period, the inputs are examined over intervals that double in length. */
static hw_status plan_by_count_without_frames(planner *self)
{
    time_plan *plan = self->plan;
    for (double start = 0, duration = 1024 * plan->step;
         self->inputs && !is_done(self) && isfinite(start + duration);) {
        HW_TRY(add_steps_by_breakpoints(self, start, duration));
        duration = start += duration;
    }
    self->period_first = plan->segment_count;
    HW_TRY(add_segment(self, plan->end, plan->step, (double)self->wanted));
    plan->period = plan->end;
    return add_period(self, plan->end, 0, 0);
}

static hw_status plan_by_count(planner *self)
{
    time_plan *plan = self->plan;
    if (plan->period == 0) return plan_by_count_without_frames(self);
    for (hw_index number = 0; !is_done(self); number++) {
        if (number == MOST_FRAMES)
            return refuse_frames(self->problem, MOST_FRAMES * (double)self->wanted / (double)plan->steps);
        HW_TRY(add_period(self, (double)number * plan->period, plan->period, plan->period));
        const double next = (double)(number + 1) * plan->period;
        if (fabs(plan->end - next) <= PLAN_ROUNDING * next) plan->end = next;
    }
    return HW_OK;
}

hw_status plan_create(const heat_problem *problem, pulse_watch *pulses, double limit, time_plan *plan)
{
    const bool by_end = problem->end > 0;
    *plan = (time_plan){.period = by_end && (problem->every == 0 || problem->every > problem->end) ? problem->end
                                                                                                   : problem->every,
                        .frames = 1,
                        .split_step = -1,
                        .frame_steps = allocate(1, sizeof *plan->frame_steps)};
    HW_TRY(choose_step(problem, limit, plan->period, &plan->step));
    if (!by_end && problem->steps <= 0) return HW_OK;
    planner self = {problem, plan, .wanted = by_end ? INT64_MAX : problem->steps};
    hw_status status =
        problem->step == 0 && !problem->chooses_steps ? step_control_create(problem, pulses, &self.inputs) : HW_OK;
    if (status == HW_OK) status = by_end ? plan_to_end(&self) : plan_by_count(&self);
    if (self.inputs) plan->step = self.longest;
    step_control_destroy(self.inputs);
    HW_TRY(status);
    if (isfinite(plan->end)) return by_end || problem->chooses_steps ? HW_OK : problem_check_tables(problem, plan->end);
    return run_file_error(problem->file, "time.steps", "ends at a time beyond any double.");
}
