/* The times of all steps and frames, as pure functions of the step's number, counted from 0.
 *
 * Time is divided into periods of one frame, and those into *segments* of equal steps. Where a given step does not
 * divide a period or the run, the last step before that frame is shorter. With step = auto, a segment ends wherever an
 * input jumps, and steps are shorter while an input changes fast.
 *
 * Where a scheme chooses its own steps, the plan has one step a frame, and only the frames' times count. */
#ifndef SOLVERS_DIFFUSION_INPUTS_PLAN_H
#define SOLVERS_DIFFUSION_INPUTS_PLAN_H

#include "diffusion/problem/problem.h"
#include "program/pulses/pulse_watch.h"

/** Times within this relative distance differ by rounding alone. */
#define PLAN_ROUNDING 1e-13

typedef struct {
    hw_index first;
    double start, length;
} time_segment;

typedef struct {
    double step;   /**< The given one, or the longest automatic one. */
    double period; /**< The time between frames. */
    double end;
    hw_index steps;
    hw_index frames;     /**< Including the initial state. */
    hw_index split_step; /**< The step that plan_resume_at cut short, or -1, and the time at which it starts. */
    double split_time;

    time_segment *segments;
    hw_index segment_count, *frame_steps;
} time_plan;

/** Step `number` of `count` equal steps, the first of which starts at `origin`. */
typedef struct {
    double origin, length;
    hw_index number, count;
    const double *blend; /**< Optional. Inputs are then these weights times their means over all `count` steps. */
} time_span;

static inline double time_span_start(time_span when)
{
    return when.origin + (double)when.number * when.length;
}

/** A step of length 1, for inputs that do not depend on time. */
#define ANY_TIME ((time_span){.length = 1, .count = 1})

/** Refuses an explicit step above `limit`, which may be infinite if the problem gives a step. Local, like the rest.
 *  `pulses` may be NULL. Release the plan after a failure too. */
hw_status plan_create(const heat_problem *problem, pulse_watch *pulses, double limit, time_plan *plan);
void plan_release(time_plan *plan);

/** Find the `step` that starts at `time`, for a resumed run; false if that is past the end.
 *
 *  A run that had another end or other frames may have stopped inside a step of this plan, which is then cut short. */
bool plan_resume_at(time_plan *plan, double time, hw_index *step);

/** The time after `steps` steps. */
double plan_time(const time_plan *plan, hw_index steps);

/** `step` must be less than plan->steps. Its segment ends at the next frame or sooner. */
time_span plan_span(const time_plan *plan, hw_index step);

/** How many steps are done when a frame is written, and the time that labels it. */
hw_index plan_frame_step(const time_plan *plan, hw_index frame);
double plan_frame_time(const time_plan *plan, hw_index frame);

#endif
