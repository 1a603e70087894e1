/* The parts of an iteration towards an implicit stage of a network, or its steady state.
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
    hw_field *base; /**< For the caller: see implicit_stage and steady_solve. */
} newton_solver;

hw_status newton_start(newton_solver *self);
void newton_release(newton_solver *self);

hw_status newton_update_matrix(newton_solver *self, hw_index substep);
hw_status newton_correct(newton_solver *self, hw_field *b, hw_correction_desc desc, hw_solve_report *report);

/** Take away the little conduction that lets a front enter a law of 0. `mattered` is whether any link has no other. */
hw_status newton_stop_helping(newton_solver *self, bool *mattered);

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
