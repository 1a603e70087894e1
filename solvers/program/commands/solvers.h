/* The table of solvers, and the step from a run file's text to the solver that it names. Local; MPI is not needed. */
#ifndef SOLVERS_PROGRAM_COMMANDS_SOLVERS_H
#define SOLVERS_PROGRAM_COMMANDS_SOLVERS_H

#include "program/solver.h"

/** Ends with NULL. */
extern const solver *const solver_table[];

/** The keys that every solver has. */
extern const run_key solver_common_keys[];

/** The solver of that name, in any letter case, or NULL. */
const solver *solver_find(const char *name);

/** Parse `text` as the run file `path`, apply `count` overrides, and resolve it against the keys of its solver.
 *  Opens no file and checks no value. The caller destroys `*file`, after a failure too. */
hw_status solver_load(const char *path, const char *text, int count, char *const *overrides, run_file **file,
                      const solver **chosen);

/** Refuse a mistake in the parameters, or one that the solver's `check` finds. Call it after solver_tune. */
hw_status solver_check(const run_file *file, const solver *chosen);

/** Refuse a solver that has no `compare`. */
hw_status solver_check_comparable(const run_file *file, const solver *chosen);

/** Set `options` from the file's [tuning] section. */
hw_status solver_tune(const run_file *file, hw_options *options);

/** The threads that the file asks for, or 0. `options` has been through solver_tune. */
int solver_tuned_threads(const run_file *file, const hw_options *options);

#endif
