/* The steady state. */
#ifndef SOLVERS_DIFFUSION_STEADY_H
#define SOLVERS_DIFFUSION_STEADY_H

#include "diffusion/load.h"
#include "multigrid/linear.h"

/** Replace u with the steady state, and the accounts with its flows. Collective. An interruption leaves u part of the
 *  way there, and a later call with the same ledger goes on from that. */
hw_status steady_solve(linear_solver *solver, load *given, const vector *u, ledger *books, interruption *pause);

#endif
