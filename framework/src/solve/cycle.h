/* The geometric multigrid preconditioner: a symmetric V-cycle with red-black Gauss-Seidel on ever coarser grids. */
#ifndef HWI_SOLVE_CYCLE_H
#define HWI_SOLVE_CYCLE_H

#include "solve/matrix.h"

typedef struct hwi_cycle hwi_cycle;

/** The finest level. All of it must outlive the cycle, which reads b, and overwrites x and the scratch vector. */
typedef struct {
    const hwi_matrix *matrix;
    const hwi_vector *x, *b, *scratch;
    const double *spacing;
} hwi_cycle_desc;

/** All are collective. Destroy the cycle after a failure too. */
hw_status hwi_cycle_create(const hwi_cycle_desc *desc, hwi_cycle **result);
void hwi_cycle_destroy(hwi_cycle *self);

/** Take up new values in the finest matrix: its mass and sink, and its faces if they have changed. */
hw_status hwi_cycle_update(hwi_cycle *self, bool faces_changed);

/** Follow the finest matrix's shift, before the first run and after each change or update. A part whose row sum is at
 *  most `negligible` is singular, or nearly: b will add up to 0 there, and a constant in x does not matter. */
void hwi_cycle_shift(hwi_cycle *self, double negligible);

/** Set x to about the solution of A x = b. */
hw_status hwi_cycle_run(hwi_cycle *self);

#endif
