/* The mean of a conductivity over the values of u that a link spans, for one that jumps or ramps steeply in u.
 *
 * With the mean of its two ends, the flow would jump as a cell crosses over, and might fall as the difference grows.
 * An implicit equation then has no root. This mean is Kirchhoff's, and exact for straight pieces. */
#ifndef SOLVERS_DIFFUSION_NETWORK_SHARP_LAWS_H
#define SOLVERS_DIFFUSION_NETWORK_SHARP_LAWS_H

#include "diffusion/problem/formula.h"

/** The two values of u are the first two variables of `mean`. It is NULL unless the law is a sharp one of u alone.
 *  Local. */
hw_status sharp_law_mean(expression law, formula_pool *pool, expression *mean);

/** Whether an expression of one variable jumps, and does not just kink, at a value of it. `scale` is a typical size. */
bool sharp_law_jumps(expression law, double variables[VARIABLES], int variable, double scale);

#endif
