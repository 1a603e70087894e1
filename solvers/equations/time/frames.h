/* When the frames of a run are due. All calls are local. */
#ifndef SOLVERS_EQUATIONS_TIME_FRAMES_H
#define SOLVERS_EQUATIONS_TIME_FRAMES_H

#include "equations/time/evolution.h"

/** The time of the first frame after `time`. It is infinite if only the count of steps says when that is. */
double frames_next_time(const equation_system *system, double time);

static inline bool frames_is_end(const equation_system *system, double time, int64_t steps)
{
    return system->steps >= 0 ? steps >= system->steps : time >= system->end * (1 - 1e-13);
}

/** What is left of a run, from the present state on. */
typedef struct {
    hw_index frames;
    hw_index steps; /**< -1 if that is unknown. */
    double end;     /**< The time, or a guess at it. */
} run_remainder;

/** It refuses too many of either. */
hw_status frames_count(const evolution *given, run_remainder *left);

#endif
