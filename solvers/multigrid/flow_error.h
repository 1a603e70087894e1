/* How far the flows through the walls may be from those of the exact solution.
 *
 * A cell's residual acts as a source there, and each wall takes a share of it between 0 and 1. So no flow is out by
 * more than the sum of the positive residuals, or of the negative ones, whatever the conductances. */
#ifndef SOLVERS_MULTIGRID_FLOW_ERROR_H
#define SOLVERS_MULTIGRID_FLOW_ERROR_H

#include "multigrid/residual.h"

typedef struct {
    double bound, allowed;
    double largest; /**< The flow that they are relative to. */
    bool is_met;
    bool lacks_digits; /**< x needs another term to get there. */
} flow_error;

/** The error that a tolerance allows, over the largest flow. */
double flow_error_share(double tolerance);

/** `terms` is the number that x has. Local. */
flow_error flow_error_judge(const assembly *equations, const residual_sizes *sizes, const wall_flows *flows, int terms,
                            double tolerance);

#endif
