/* Where a run stands in time. All of it is local. */
#ifndef SOLVERS_EQUATIONS_TIME_CLOCK_H
#define SOLVERS_EQUATIONS_TIME_CLOCK_H

#include "equations/problem/problem.h"

#include <math.h>

enum { MOST_GUARDS = 32 };

/** Times inside a step that lie beside its ends, and so on its own side of a jump there. */
static inline double time_just_after(double time, double step)
{
    return time + (1e-13 * time + 1e-12 * step);
}

static inline double time_just_before(double time, double step)
{
    return time - (1e-13 * time + 1e-12 * step);
}

/** What a restart point keeps beside the arrays. */
typedef struct {
    double time;
    int64_t steps;
    int64_t is_framed; /**< The present state is in a frame. */

    /* The steps from number `first` on have one length, and that one starts at `origin`. With a length of 0, leapfrog's
     * previous level still holds the initial rate. Adaptive steps keep the start of the last, and the longest length.
     */
    double origin, length;
    int64_t first;

    /* They go on to step number `last`, on their way to the time `goal`. */
    double goal, last;
    int64_t reaches_goal;

    int64_t window;                  /**< Steps between surveys, where their length follows the solution. */
    double proposals[2];             /**< The next adaptive step, by a method of second order and by one of fourth. */
    double ranges[MOST_UNKNOWNS][2]; /**< Of each unknown, as surveyed so far. */
    double guard_sizes[MOST_GUARDS];
} evolution_clock;

/** Steps of one length. */
typedef struct {
    double length, count;
    bool reaches_goal;
} step_series;

/** The time after so many steps, which need not be whole. */
static inline double clock_time_of(const evolution_clock *self, double steps)
{
    return self->origin + (steps - (double)self->first) * self->length;
}

/** The origin stays where it can, so that frames and restarts leave no trace in the times of the steps. */
static inline void clock_set_length(evolution_clock *self, double length)
{
    if (length == self->length && fabs(clock_time_of(self, (double)self->steps) - self->time) <= 1e-13 * self->time)
        return;
    self->origin = self->time;
    self->first = self->steps;
    self->length = length;
}

/** Count the first `steps` of a series, whose length has been set. */
static inline void clock_advance(evolution_clock *self, step_series series, double goal, hw_index steps)
{
    self->goal = goal;
    self->last = (double)self->steps + series.count;
    self->reaches_goal = series.reaches_goal;
    self->steps += steps;
    self->time = series.reaches_goal && (double)steps == series.count ? goal : clock_time_of(self, (double)self->steps);
    self->is_framed = false;
}

#endif
