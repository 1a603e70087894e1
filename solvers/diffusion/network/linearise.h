/* A network's derivatives at its present u: what Newton's method solves with, and what limits an explicit step. */
#ifndef SOLVERS_DIFFUSION_NETWORK_LINEARISE_H
#define SOLVERS_DIFFUSION_NETWORK_LINEARISE_H

#include "diffusion/network/network.h"

typedef struct {
    double stable;   /**< The longest stable step of forward Euler, by Gershgorin's bound. It may be infinite. */
    double accurate; /**< The longest that follows a source in u closely. */
    double growth;   /**< The fastest rate at which such a source makes a change of u grow. */
    double range[2]; /**< Of u in the body. */
} step_limits;

typedef struct {
    hw_index substep;
    bool is_exact;   /**< Whether the inputs have their true values, so that a negative film is an error. */
    hw_field *trend; /**< If given, WORK_CAPACITY is set too. Its signs say which way each cell's heat is going. */
} linearisation;

/** Set WORK_SINK to how fast the walls and the source give less heat as u rises, where they do. In a steady run, one
 *  that depends on u has at least its own size times `per_trust`, and is never 0, so that it always anchors its part of
 * the body.
 *
 *  Fails with HW_ERR_FAILED, and names the place, the time and u, if a conductivity is negative, a capacity is not
 *  above 0, or anything is not finite. The limits have the same bits on any ranks and threads. Collective. */
hw_status network_linearise(network *self, linearisation request, step_limits *limits);

/** The same for the inputs as they are at a time, just before any jump. */
hw_status network_examine(network *self, double time, step_limits *limits);

/** Whether the heat in a cell or its rate is not linear in u. Local. */
bool network_is_nonlinear(const network *self);

#endif
