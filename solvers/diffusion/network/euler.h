/* Forward Euler on a network, in time-tiled runs of equal steps.
 *
 * Where the stable limit changes, it is found again after each run. A run whose steps were beyond it, that met a
 * value that is not allowed, or in which a law may have peaked unseen, is taken again with fewer or shorter steps. None
 * of this depends on ranks, threads or the clock. All calls are collective. */
#ifndef SOLVERS_DIFFUSION_NETWORK_EULER_H
#define SOLVERS_DIFFUSION_NETWORK_EULER_H

#include "diffusion/inputs/step_control.h"
#include "diffusion/network/law_watch.h"
#include "diffusion/network/linearise.h"
#include "diffusion/scheme.h"

typedef struct {
    network *net;
    const scheme_context *run;
    step_control *inputs; /**< Where steps are chosen, if any changes with time. */
    law_watch *laws;
    step_limits limits; /**< Of the present state. */
    hw_field *kept_peak;
} euler_stepper;

/** Set the first five members first, and the last to NULL. */
hw_status euler_start(euler_stepper *self);
void euler_release(euler_stepper *self);

/** Take some of the steps that are asked for: at least one. */
hw_status euler_advance(euler_stepper *self, stepping *request);

#endif
