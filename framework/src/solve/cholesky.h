/* The direct solve of a small level that is whole on every rank. Its nodes are its first rows. Local. */
#ifndef HWI_SOLVE_CHOLESKY_H
#define HWI_SOLVE_CHOLESKY_H

#include "solve/sparse_level.h"

typedef struct {
    int order;
    double *factor; /**< order * order numbers. */
} hwi_cholesky;

/** After hwi_sparse_level_shift, with the same `negligible`. */
void hwi_cholesky_factorise(const hwi_cholesky *self, const hwi_sparse_level *level, double negligible);

/** x = A^-1 b. */
void hwi_cholesky_solve(const hwi_cholesky *self, const double *b, double *x);

#endif
