/* A network's steady state. */
#ifndef SOLVERS_DIFFUSION_NETWORK_STEADY_H
#define SOLVERS_DIFFUSION_NETWORK_STEADY_H

#include "diffusion/network/newton.h"

/** Improve u until it is steady, and set the totals to its flows. An interruption leaves it part of the way there.
 *  Collective. */
hw_status steady_solve(newton_solver *solver, hw_interruption *stop);

#endif
