/* --resume for a command that keeps no restart points, and so starts again. */
#ifndef SOLVERS_PROGRAM_INSPECT_REPEAT_H
#define SOLVERS_PROGRAM_INSPECT_REPEAT_H

#include "program/solver.h"

/** Without --force, refuse to let --resume replace the output, finished or not, of another run file. Collective. */
hw_status repeat_check(const solver_job *job);

/** Whether the output at `path` records `resolved` as its run file. Local. */
bool repeat_is_same_run(const char *path, const char *resolved);

#endif
