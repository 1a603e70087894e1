/* Iterative refinement of (shift * capacity + conduction) x = b: rounds of conjugate gradients, each on the true
 * residual, until the tolerance is met. Every call is collective. */
#ifndef HWI_SOLVE_REFINEMENT_H
#define HWI_SOLVE_REFINEMENT_H

#include "solve/assembly.h"
#include "solve/conjugate_gradients.h"
#include "solve/extended.h"

enum { HWI_DEFAULT_ITERATIONS = 500 };

typedef struct {
    hwi_assembly equations;
    hwi_cg method;
    hwi_extended x;
    uint16_t *record; /* of the faces that the parts and aggregates were made for, if there are either */
} hwi_refinement;

/** Start from zeros, and release after a failure too, which leaves zeros. The equations are left unmapped. */
hw_status hwi_refinement_create(const hwi_coefficients *system, hwi_refinement *self);
void hwi_refinement_release(hwi_refinement *self);

/** Take up new values, unless the levels must be built anew for them. The equations are unmapped before and after. */
hw_status hwi_refinement_update(hwi_refinement *self, const hwi_coefficients *system, bool faces_changed,
                                bool *is_kept);

/** Set the shift, before the first solve and after an update. It costs nothing if that is the same as before. */
void hwi_refinement_shift(hwi_refinement *self, double shift);

typedef struct {
    double tolerance;
    const char *tolerance_name;
    const hw_view *sides;          /**< By hw_face, the value on each side wall that conducts. Any other has no data. */
    hw_interruption *interruption; /**< Or NULL. Leaves x part of the way there. */
    const hw_view *guess;          /**< If set, replaces the first guess once that has given the tolerance its scale. */
    bool has_floating_input;       /**< b must add up to 0 in each floating part. */
    int max_iterations;
    int iterations; /**< Those of an interrupted solve. This solve adds its own. */

    /* Set by the solve. */
    double residual; /**< Over |b|, and computed afresh. */
    double flows[6]; /**< What is conducted in through each hw_face, over all ranks. */
} hwi_solve_request;

/** Improve x until |b - A x| <= tolerance * |b| in the 2-norm, and the flows are within 100 * tolerance of the largest.
 *  The ghost cells of x hold the values on the walls, and what those bring in counts as part of b. The first guess is
 *  x, or without a shift, the mean of those values. Its residual takes the place of |b| where it is less, so that a
 *  small change is not taken to be solved by none at all.
 *
 *  Rounding x to doubles may alone leave a larger residual, which is then accepted. The flows may depend on digits that
 *  x cannot hold, so take them from the request and not from x. The residuals add up to 0, so heat is conserved
 *  whatever the tolerance. Fails with HW_ERR_FAILED and a clause that says why. */
hw_status hwi_refinement_solve(hwi_refinement *self, const hwi_vector *b, const hwi_vector *x,
                               hwi_solve_request *request);

#endif
