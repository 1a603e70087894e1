/* What the sources and walls ask of the steps: where they jump, and how fast they change. All calls are local. */
#ifndef SOLVERS_DIFFUSION_PACE_H
#define SOLVERS_DIFFUSION_PACE_H

#include "diffusion/problem.h"

typedef struct pace pace;

/** The result is NULL if nothing changes with time. The problem must outlive it. Destroy it after a failure too. */
hw_status pace_create(const problem *task, pace **result);
void pace_destroy(pace *self);

/** Take in the values that the inputs have from `start` to `end`. Changes are measured against all taken in so far. */
hw_status pace_survey(pace *self, double start, double end);

/** The first of the times between `start` and `end` at which an input jumps or kinks, in rising order, and then `end`
 *  if there are no more. There is at least one. They are valid until the next call. */
hw_status pace_breaks(pace *self, double start, double end, const double **times, int *count);

/** A step of at most `longest` that follows every input between two breaks, or else one shorter than `shortest` that
 *  shows that there is none so long. It is 0 if less time has to be looked at to tell. */
hw_status pace_step(pace *self, double start, double end, double shortest, double longest, double *step);

/** Whether an input jumps at or after `start` and before `end`, or changes too abruptly for one step to follow. */
hw_status pace_is_sudden(pace *self, double start, double end, bool *sudden);

/** The key of the input that last shortened a step or gave the most breaks. */
const char *pace_fastest(const pace *self);

#endif
