/* The problems of weak scaling: the user's, on a finer grid.
 *
 * The domain stays, so regions, sources, walls and probes keep their meaning and their share of the cells. */
#ifndef SOLVERS_PROGRAM_COMPARE_HALOS_REFINE_H
#define SOLVERS_PROGRAM_COMPARE_HALOS_REFINE_H

#include "program/compare/halos/halos.h"

/** Why the problem cannot be refined, as the end of a sentence; NULL if it can. Local, like the next. */
const char *refine_obstacle(const run_file *file, const trial_state *state);

/** A checked run file with `factor` times the cells, and a step that is still stable. Destroy it after a failure too.
 */
hw_status refine_problem(const run_file *file, const trial_state *state, int factor, run_file **refined);

#endif
