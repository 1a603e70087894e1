/* The sum of the residuals of A x = b, which is the heat that x fails to conserve. Every call is collective. */
#ifndef HWI_SOLVE_RESIDUAL_SUM_H
#define HWI_SOLVE_RESIDUAL_SUM_H

#include "solve/assembly.h"
#include "solve/extended.h"

/** Add the constant to x that makes the residuals sum to 0. It is also the one that leaves the least error in energy.
 *  `b` and `scratch` may be NULL where b and the shift are 0. */
hw_status hwi_residual_sum_cancel(const hwi_assembly *equations, const hwi_vector *b, const hwi_extended *x,
                                  const hwi_vector *scratch);

#endif
