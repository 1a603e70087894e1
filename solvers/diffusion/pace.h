/* Step-size control from the time-dependent sources and walls: where they jump, and how fast they change. All calls
 * are local. */
#ifndef SOLVERS_DIFFUSION_PACE_H
#define SOLVERS_DIFFUSION_PACE_H

#include "diffusion/problem.h"

typedef struct pace pace;

/** The result is NULL if nothing changes with time. The problem must outlive it. Destroy it after a failure too. */
hw_status pace_create(const problem *task, pace **result);
void pace_destroy(pace *self);

/** Extend each input's known range by its values from `start` to `end`. Changes are measured against that range. */
hw_status pace_survey(pace *self, double start, double end);

/** The times between `start` and `end` at which an input jumps or kinks, in rising order, and then `end`. If there are
 * too many, the list stops early: call again from its last time. It is not empty, and lasts until the next call. */
hw_status pace_breaks(pace *self, double start, double end, const double **times, int *count);

/** A step of at most `longest` that resolves every input between two breakpoints. A result below `shortest` only shows
 * that no step of that length does. 0 means that the interval is too long to decide: try a shorter one. */
hw_status pace_step(pace *self, double start, double end, double shortest, double longest, double *step);

/** Whether an input jumps at or after `start` and before `end`, or changes too abruptly for one step to follow. */
hw_status pace_is_sudden(pace *self, double start, double end, bool *sudden);

/** The key of the input that last shortened a step or had too many breakpoints. */
const char *pace_fastest(const pace *self);

#endif
