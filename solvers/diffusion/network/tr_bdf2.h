/* A step of TR-BDF2: the trapezoidal rule, and then the second-order backward difference formula.
 *
 * It is L-stable, and its two implicit stages have the same matrix. The error estimate is Hosea and Shampine's. */
#ifndef SOLVERS_DIFFUSION_NETWORK_TR_BDF2_H
#define SOLVERS_DIFFUSION_NETWORK_TR_BDF2_H

#include "diffusion/network/implicit_stage.h"

typedef struct {
    time_span when;
    double tolerance, share, chatter; /**< Of each solve, as in implicit_stage, like the next. */
    const double *seen;
    double expected[2]; /**< Likewise, for each stage. Keep them from step to step. */
    hw_interruption *stop;
} tr_bdf2;

/** Step u, which WORK_START holds too. `flows` become the heat by account, and the solver's correction an estimate of
 *  the step's error in u. Fails like newton_solve_stage. Collective. */
hw_status tr_bdf2_step(newton_solver *solver, tr_bdf2 *step, double flows[MOST_ACCOUNTS]);

#endif
