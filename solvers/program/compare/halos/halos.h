/* halowave compare for solvers on a grid: blocking against overlapped against deep halos, and scaling over the ranks.
 *
 * A *trial* sets the user's problem up on some of the ranks, with no output, and times its first steps. */
#ifndef SOLVERS_PROGRAM_COMPARE_HALOS_HALOS_H
#define SOLVERS_PROGRAM_COMPARE_HALOS_HALOS_H

#include "program/compare/rounds.h"
#include "program/solver.h"

#include <halowave/field.h>

// clang-format off
#define HALO_COMPARE_KEYS                                                                                             \
    ROUNDS_KEY,                                                                                                       \
    {"compare.steps", NULL, "steps that a trial times (default: about 0.1 s of them)", KEY_PLAIN},                    \
    {"compare.ranks", NULL, "rank counts for scaling (default: halves of all, as far down as is quick)", KEY_PLAIN}
// clang-format on

typedef enum {
    STEPS_OF_OWN_LENGTH, /**< Updates and implicit steps, which suit any grid. */
    STEPS_WITH_A_LIMIT,  /**< Explicit ones, whose stable length shrinks with the cells. */
    STEPS_ADAPTIVE,      /**< Their work depends on the grid and on the solution. */
    STEPS_OF_A_SOLVE     /**< The iterations of a steady solve. */
} step_kind;

/** Where a trial stands. The same on all its ranks. */
typedef struct {
    step_kind kind;
    int dimensions;
    hw_index cells[3];
    hw_index steps;      /**< So far. */
    hw_index iterations; /**< Of linear solves. */
    hw_index depth;      /**< The steps between halo exchanges. */
    double time;
    bool is_iterative; /**< Otherwise no bit of the fields may depend on ranks or options. */
    bool finished;
} trial_state;

/** All get `bytes` of the solver's own, which start as zeros and do not move. The first two are collective. */
struct trial_methods {
    size_t bytes;

    /** Create the problem, without frames. Unless `steps` is 0, no more will be asked for, and the run has that many.
     */
    hw_status (*set_up)(void *self, solver_job *job, hw_index steps);

    /** Take about so many steps of an unfinished run. How many it takes never depends on the clock. */
    hw_status (*advance)(void *self, hw_index steps);

    trial_state (*state)(const void *self);

    /** The field of the solution at `position`; NULL past the last. */
    hw_field *(*field)(const void *self, int position);

    /** Called after a failure too. */
    void (*release)(void *self);
};

/** A solver's `compare`, if it has `trial`. */
hw_status halos_compare(solver_job *job);

/** Refuse a mistake in [compare]. Local, like the rest. */
hw_status halos_check(const run_file *file);

/** Whether a file is the output of such a comparison, and its picture. */
bool halos_are_in(const hw_reader *file);
hw_status halos_plot(const hw_reader *file, const char *path);

#endif
