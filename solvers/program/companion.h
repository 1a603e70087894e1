/* Files that a run writes beside its output, such as a picture or a table. */
#ifndef SOLVERS_PROGRAM_COMPANION_H
#define SOLVERS_PROGRAM_COMPANION_H

#include "program/solver.h"

/** The output's path with `ending` in place of .h5, for free(). */
char *companion_path(const char *output, const char *ending);

/** Refuse a companion that is one of the run's inputs, or that exists and may not be replaced. Collective. */
hw_status companion_check(const solver_job *job, const char *path);

#endif
