/* Iterating on one implicit stage of a step. All calls are collective. */
#ifndef SOLVERS_DIFFUSION_NETWORK_IMPLICIT_STAGE_H
#define SOLVERS_DIFFUSION_NETWORK_IMPLICIT_STAGE_H

#include "diffusion/network/newton.h"

/** The heat from WORK_START to u equals base + rate(u) * length. */
typedef struct {
    hw_index substep;
    double length, middle; /**< The second is the time halfway from the start to this stage. */
    bool has_base;
    double tolerance, share; /**< The error in u may be the first, or this share of its change, whichever is more. */
    double expected;         /**< About how far off u is at first; it becomes how far off it was. 0 if unknown. */
    double chatter; /**< Where a law jumps in u there may be no root. u may then be off by this share of its range, */
    const double *seen;            /**< which includes this one. */
    int most_iterations, patience; /**< The second is how many in a row may make no headway. */
    hw_interruption *stop;
    double flows[MOST_ACCOUNTS]; /**< Set to the rate's parts. */
} implicit_stage;

/** u is the first guess. Fails with HW_ERR_FAILED if it does not converge, or meets a value that is not allowed. */
hw_status newton_solve_stage(newton_solver *self, implicit_stage *equations);

/** End a step that took in `flows` by account: give the cells what the solves have left of that heat, in proportion to
 *  what each has taken, and add it all to the totals. */
hw_status newton_close_step(newton_solver *self, const double flows[MOST_ACCOUNTS], double middle);

#endif
