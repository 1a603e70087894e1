/* Solving (shift * capacity + conduction) x = b on a distributed grid. Every call is collective. */
#ifndef SOLVERS_MULTIGRID_LINEAR_H
#define SOLVERS_MULTIGRID_LINEAR_H

#include "multigrid/assembly.h"
#include "multigrid/interruption.h"

typedef struct linear_solver linear_solver;

/** About how many fields' worth of memory a solver takes. */
enum { LINEAR_FIELDS = 6 };

/** Destroy the solver after a failure too. */
hw_status linear_create(const linear_system *system, linear_solver **result);
void linear_destroy(linear_solver *self);

/** Local. */
const lattice *linear_matrix(const linear_solver *self);

/** Whether nothing but a shift ties x down. Without one, b must add up to 0, and x is free by a constant. Local. */
bool linear_is_sealed(const linear_solver *self);

typedef struct {
    double shift, tolerance;
    const hw_view *sides;   /**< By hw_face, the value on each side wall that conducts. Any other has no data. */
    interruption *pause;    /**< Leaves x part of the way there. */
    const hw_view *resumed; /**< If not NULL, what a paused solve reached, to go on from. */
    int iterations;         /**< Those of the paused solve. This solve adds its own. */

    /* Set by the solve. */
    double residual; /**< Over |b|, and computed afresh. */
    double flows[6]; /**< What is conducted in through each hw_face, over all ranks. */
} linear_request;

/** Improve x until |b - A x| <= tolerance * |b| in the 2-norm, and the flows are within 100 * tolerance of the largest.
 *  The ghost cells of x hold the values on the walls, and what those bring in counts as part of b. The first guess is
 *  x, or without a shift, the mean of those values. Its residual takes the place of |b| where it is less, so that a
 *  small change is not taken to be solved by none at all.
 *
 *  Rounding x to doubles may alone leave a larger residual, which is then accepted. The flows may hang on digits that
 *  x cannot hold, so take them from the request and not from x. The residuals add up to 0, so heat is conserved
 *  whatever the tolerance. Fails with HW_ERR_FAILED and a clause that says why. */
hw_status linear_solve(linear_solver *self, const vector *b, const vector *x, linear_request *request);

#endif
