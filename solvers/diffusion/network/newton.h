/* Solving a network for an implicit stage or for its steady state.
 *
 * Each iteration corrects u by the multigrid solver. The walls, the source and the enthalpy are linearised as in
 * Newton's method, and the conductances are taken as they stand, as in Picard's, so the matrix stays symmetric.
 * Aitken's relaxation speeds up what that leaves out. All calls are collective. */
#ifndef SOLVERS_DIFFUSION_NETWORK_NEWTON_H
#define SOLVERS_DIFFUSION_NETWORK_NEWTON_H

#include "diffusion/network/law_watch.h"
#include "diffusion/network/linearise.h"

#include <halowave/multigrid.h>

/** Set the first three members, and leave the others 0. */
typedef struct {
    network *net;
    law_watch *laws;
    heat_totals *totals; /**< For the count of iterations. */
    hw_multigrid *solver;
    hw_field *faces[3]; /* where the links' own will not do */
    hw_field *correction, *last_correction;
    hw_field *base; /**< For the caller: see implicit_stage. */
} newton_solver;

hw_status newton_start(newton_solver *self);
void newton_release(newton_solver *self);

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

/** The parts of an iteration, for steady.c. */
hw_status newton_update_matrix(newton_solver *self, hw_index substep);
hw_status newton_correct(newton_solver *self, hw_field *b, hw_correction_desc desc, hw_solve_report *report);

/** Whether the corrections have ceased to shrink. Call it once an iteration with a memory that starts as zeros. */
typedef struct {
    double least;
    int since;
} stall_memory;
bool newton_has_stalled(stall_memory *memory, double size, int patience);

typedef struct {
    double factor, size; /**< The factor to apply to a correction, or 0 before the first; and its greatest value. */
    bool turns;          /**< Whether it points against the one before, and has not shrunk much. */
} relaxing;

/** Go on from the last correction's values to this one's. */
hw_status newton_relax(newton_solver *self, relaxing *state);

/** How far a cell may move, given the last limit and the last move. It starts infinite, and closes in on a kink that
 *  the iterations leap to and fro across. */
double newton_reach(const relaxing *state, double reach, double moved);

#endif
