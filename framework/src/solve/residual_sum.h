/* The sum of the residuals of A x = b over each part, which is the heat that x fails to conserve there. */
#ifndef HWI_SOLVE_RESIDUAL_SUM_H
#define HWI_SOLVE_RESIDUAL_SUM_H

#include "solve/extended.h"
#include "solve/parts.h"

/** Add the constant to each part of x that makes its residuals sum to 0, unless the part floats. It is also the one
 *  that leaves the least error in energy. `b` may be NULL for 0. Collective. */
void hwi_residual_sum_cancel(const hwi_parts *parts, const hw_view *b, const hwi_extended *x);

#endif
