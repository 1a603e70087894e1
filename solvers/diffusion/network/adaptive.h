/* scheme = adaptive: steps as long as their estimated error allows, each by the cheaper of RKL2 and TR-BDF2. The choice
 * goes by a count of the work, and never by the clock. */
#ifndef SOLVERS_DIFFUSION_NETWORK_ADAPTIVE_H
#define SOLVERS_DIFFUSION_NETWORK_ADAPTIVE_H

#include "diffusion/inputs/step_control.h"
#include "diffusion/network/tr_bdf2.h"
#include "diffusion/scheme.h"

/** Set the first five members, and leave the others 0. */
typedef struct {
    newton_solver *solver;
    saved_state *saved;
    step_control *inputs; /**< NULL if none changes with time. */
    step_limits limits;   /**< Of the present state. */
    double initial_range[2];
    tr_bdf2 implicit;
} adaptive_stepper;

/** Take one step, not past `until`, and set the saved time. An interrupted one leaves no trace. Collective. */
hw_status adaptive_step(adaptive_stepper *self, double until, hw_interruption *stop);

#endif
