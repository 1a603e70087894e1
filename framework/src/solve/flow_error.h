/* How far the flows through the walls may be from those of the exact solution.
 *
 * A cell's residual acts as a source there, and each wall takes a share of it between 0 and 1. So no flow is out by
 * more than the sum of the positive residuals, or of the negative ones, whatever the conductances. */
#ifndef HWI_SOLVE_FLOW_ERROR_H
#define HWI_SOLVE_FLOW_ERROR_H

#include "solve/residual.h"

typedef struct {
    double bound, allowed;
    double largest; /**< The flow that they are relative to. */
    bool is_met;
    bool lacks_digits; /**< x needs another term to get there. */
} hwi_flow_error;

/** The error that a tolerance allows, over the largest flow. */
double hwi_flow_error_share(double tolerance);

/** `terms` is the number that x has, and `floating_input` the largest gross input of a floating part. Local. */
hwi_flow_error hwi_flow_error_judge(const hwi_assembly *equations, const hwi_residual_sizes *sizes,
                                    const hwi_wall_flows *flows, int terms, double floating_input, double tolerance);

#endif
