/* Backward Euler and Crank-Nicolson on a network, with the steps of a plan. */
#ifndef SOLVERS_DIFFUSION_NETWORK_THETA_H
#define SOLVERS_DIFFUSION_NETWORK_THETA_H

#include "diffusion/inputs/step_control.h"
#include "diffusion/network/implicit_stage.h"
#include "diffusion/scheme.h"

/** Take one step, with the inputs' means over it. One whose iteration fails is taken in halves. An interrupted one
 *  leaves no trace. `inputs` is NULL if none changes with time. Collective. */
hw_status theta_step(newton_solver *solver, const scheme_context *run, step_control *inputs, hw_index step,
                     hw_interruption *stop);

#endif
