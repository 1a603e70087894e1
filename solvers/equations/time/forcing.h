/* When and how fast the parts of the equations and walls that depend on t change. All calls are local. */
#ifndef SOLVERS_EQUATIONS_TIME_FORCING_H
#define SOLVERS_EQUATIONS_TIME_FORCING_H

#include "equations/problem/problem.h"

typedef struct forcing_watch forcing_watch;

/** For a run from 0 to `end`. NULL if nothing depends on t; the other calls take that too. */
forcing_watch *forcing_watch_create(const equation_system *system, double end);
void forcing_watch_destroy(forcing_watch *self);

/** The first time after `start` at which one of them jumps or kinks, or else `end`. */
double forcing_watch_next_break(const forcing_watch *self, double start, double end);

/** About the longest step in which none changes by more than a share of its range, at any time up to `end`. It is
 *  infinite if none does in the whole of that time. */
double forcing_watch_pace(const forcing_watch *self, double end, double share);

/** Likewise for one step from `start`, of at most `longest`. Unless they are quiet, it is at most 8 `usual` ones. */
double forcing_watch_reach(const forcing_watch *self, double start, double longest, double usual, double share);

/** The shortest time between the jumps that fixed steps do not average, such as those of a choice between two fields.
 */
double forcing_watch_briefest(const forcing_watch *self);

/** The first time at which one of them is infinite, and the field that it drives; or else infinity. */
double forcing_watch_pole(const forcing_watch *self, int *field);

#endif
