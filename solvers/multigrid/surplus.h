/* The sum of the residuals of A x = b, which is the heat that x fails to conserve. Every call is collective. */
#ifndef SOLVERS_MULTIGRID_SURPLUS_H
#define SOLVERS_MULTIGRID_SURPLUS_H

#include "multigrid/assembly.h"
#include "multigrid/expansion.h"

/** Add the constant to x that makes the residuals sum to 0. It is also the one that leaves the least error in energy.
 *  `b` and `scratch` may be NULL where b and the shift are 0. */
hw_status surplus_absorb(const assembly *equations, const vector *b, const expansion *x, const vector *scratch);

#endif
