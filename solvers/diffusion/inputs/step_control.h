/* Step-size control from the time-dependent inputs: where they jump, and how fast they change. All calls
 * are local. */
#ifndef SOLVERS_DIFFUSION_INPUTS_STEP_CONTROL_H
#define SOLVERS_DIFFUSION_INPUTS_STEP_CONTROL_H

#include "diffusion/problem/problem.h"
#include "program/pulses/pulse_watch.h"

typedef struct step_control step_control;

/** In one explicit step an input may change by this share of its range: a sine takes 63 steps. */
static const double step_share = 0.05;

/** The result is NULL if nothing changes with time. The problem and its pulses, which may be NULL, must outlive it.
 *  Destroy it after a failure too. */
hw_status step_control_create(const heat_problem *problem, pulse_watch *pulses, step_control **result);
void step_control_destroy(step_control *self);

/** Extend each input's known range by its values from `start` to `end`. Changes are measured against that range. */
hw_status step_control_extend_range(step_control *self, double start, double end);

/** For a run with no known end: take the ranges from 0 to the first power of 2 beyond a time. They then do not depend
 * on earlier calls, so a resumed run has the same. */
hw_status step_control_look_ahead(step_control *self, double time);

/** The times between `start` and `end` at which an input jumps or kinks, in rising order, and then `end`. If there are
 * too many, the list stops early: call again from its last time. It is not empty, and lasts until the next call. */
hw_status step_control_breakpoints(step_control *self, double start, double end, const double **times, int *count);

/** A step of at most `longest` that resolves every input between two breakpoints. A result below `shortest` only shows
 * that no step of that length does. 0 means that the interval is too long to decide: try a shorter one. */
hw_status step_control_choose(step_control *self, double start, double end, double shortest, double longest,
                              double *step);

typedef struct {
    double start, end, step;
    bool is_break; /**< Whether an input jumps or kinks at the end. */
} step_window;

/** For steps that are chosen one after another: shorten a window and its step until no input jumps inside it, and none
 *  changes by more than `share` of its range in a step. If the inputs set the step, there are at most `most_steps`. */
hw_status step_control_follow(step_control *self, double share, int most_steps, step_window *window);

/** Follow the terms that mix t with u at this range of u, from now on. */
void step_control_set_state(step_control *self, const double range[2]);

/** Whether steps that were chosen with that share have let u move to a range at which they are far too long. */
bool step_control_outruns(step_control *self, double share, const step_window *taken, const double range[2]);

/** How many times wider the inputs' ranges are from 0 to `later` than from 0 to `now`: the least, over those that have
 *  begun to change. */
hw_status step_control_growth(step_control *self, double now, double later, double *growth);

/** Whether an input jumps at or after `start` and before `end`, or changes too abruptly for one step to follow. */
hw_status step_control_is_abrupt(step_control *self, double start, double end, bool *abrupt);

/** The key of the input that last shortened a step or had too many breakpoints. */
const char *step_control_fastest(const step_control *self);

/** After a step of 0 was chosen: refuse the input if that was for a value that is not finite. */
hw_status step_control_check_finite(const step_control *self);

#endif
