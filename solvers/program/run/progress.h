/* Progress on standard error: a bar with rate and time left on a terminal, a plain line now and then in a log. */
#ifndef SOLVERS_PROGRAM_RUN_PROGRESS_H
#define SOLVERS_PROGRAM_RUN_PROGRESS_H

#include "program/solver.h"

typedef struct {
    bool silent, drawn;
    int columns; /* of the terminal, or 0 for a log */
    const char *unit;
    double first, total, started, due;
} progress;

/** Start timing work that stands at `done` of `total`, counted in `unit`, a plural such as "cell updates".
 *
 *  Local, like the rest. Only rank 0 prints, and not under --quiet. */
progress progress_start(const solver_job *job, double done, double total, const char *unit);

/** Cheap enough to call thousands of times a second: it prints only when it is time to. */
void progress_update(progress *bar, double done);

/** Take the bar off the screen. Call it after a failure too. */
void progress_finish(progress *bar);

#endif
