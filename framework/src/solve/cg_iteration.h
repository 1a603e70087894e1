/* The parts of an iteration of conjugate gradients. All are collective. */
#ifndef HWI_SOLVE_CG_ITERATION_H
#define HWI_SOLVE_CG_ITERATION_H

#include "solve/conjugate_gradients.h"

typedef struct {
    const hwi_cg *method;
    const hw_view *x, *b; /**< b is what the residual starts as. */
    bool starts_at_zero, measures_steps;
    double norm; /**< The residual is divided by this, so that no product overflows or underflows whatever the units. */

    bool projects; /**< Whether a singular part has a residual. */
    double alpha, beta, rho, energy;
    double length; /**< Of the direction, if steps are measured. */
} hwi_cg_iteration;

/** Set the residual, and solve for the lone cells. Returns the norm of what is left. */
double hwi_cg_load(hwi_cg_iteration *job);

/** Set the method's preconditioned residual. */
hw_status hwi_cg_precondition(const hwi_cg *self);

/** Find the next direction and alpha. There is no step to take unless the energy is then above 0. */
hw_status hwi_cg_find_step(hwi_cg_iteration *job, bool is_first);

/** Take that step, and return the residual's norm; or take it as the last, and leave the residual. */
double hwi_cg_advance(hwi_cg_iteration *job);
void hwi_cg_finish(const hwi_cg_iteration *job);

/** `interruption` may be NULL. */
bool hwi_cg_is_interrupted(hw_interruption *interruption);

#endif
