/* The direct solution of a 1D matrix, periodic or not, on any number of ranks. */
#ifndef HWI_SOLVE_TRIDIAGONAL_H
#define HWI_SOLVE_TRIDIAGONAL_H

#include "solve/matrix.h"

typedef struct hwi_tridiagonal hwi_tridiagonal;

/** All are collective. The matrix must outlive the solver, which is to be destroyed after a failure too. */
hw_status hwi_tridiagonal_create(const hwi_matrix *matrix, hwi_tridiagonal **result);
void hwi_tridiagonal_destroy(hwi_tridiagonal *self);

/** As hwi_cycle_shift. */
void hwi_tridiagonal_shift(hwi_tridiagonal *self, double negligible);

void hwi_tridiagonal_solve(hwi_tridiagonal *self, const hw_view *b, const hw_view *x);

#endif
