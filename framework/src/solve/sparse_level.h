/* One level of a hierarchy of sparse matrices, and the arithmetic on it. */
#ifndef HWI_SOLVE_SPARSE_LEVEL_H
#define HWI_SOLVE_SPARSE_LEVEL_H

#include "solve/sparse.h"

typedef struct {
    hwi_sparse graph;
    int parts;       /**< Runs of nodes that threads sweep side by side. */
    double *row_sum; /**< to_walls + shift * mass. */
    double *inverse; /**< Of the smoother's diagonal. */
    double *factor;  /**< Cholesky's, for a level that is solved directly. */
} hwi_sparse_level;

/** Complete a level that has its matrix, as by hwi_allocate. A `dense` one must be whole on every rank. Local, like all
 * but hwi_sparse_level_apply. */
void hwi_sparse_level_allocate(hw_status *status, hwi_sparse_level *self, bool dense);
void hwi_sparse_level_release(hwi_sparse_level *self);
void hwi_sparse_level_shift(hwi_sparse_level *self, double shift, double negligible);

/** x = A^-1 b, on a dense level. */
void hwi_sparse_level_solve(const hwi_sparse_level *self, const double *b, double *x);

/** Gauss-Seidel: upwards from zero, and downwards from `old`, whose ghosts must be filled. */
void hwi_sparse_level_sweep_up(const hwi_sparse_level *self, const double *b, double *x);
void hwi_sparse_level_sweep_down(const hwi_sparse_level *self, const double *b, const double *old, double *x);

/** product = A x, after filling the ghosts of x. Collective. */
void hwi_sparse_level_apply(const hwi_sparse_level *self, double *x, double *product);

/** This rank's part of a dot product. */
double hwi_sparse_level_dot(const hwi_sparse_level *self, const double *x, const double *y);

/** out = x_factor * x + y_factor * y, where `out` may be either. */
void hwi_sparse_level_combine(const hwi_sparse_level *self, double x_factor, const double *x, double y_factor,
                              const double *y, double *out);

#endif
