/* From the repeated times of each trial to what can be said of them. Pure functions. */
#ifndef SOLVERS_WAVEFRONT_COMPARE_SPREAD_H
#define SOLVERS_WAVEFRONT_COMPARE_SPREAD_H

#include "program/compare/rounds.h"
#include "wavefront/compare/tables.h"

/** Set a trial's best time and its spread. Sorts the times. */
void spread_summarise(trial_times *times, double *trial);

/** Whether the ranges of two trials' times overlap. */
bool spread_ties(const double *a, const double *b);

/** Set each trial's speed-up over the first, and whether it ties with the fastest on the same workers. */
void spread_judge(findings *found);

#endif
