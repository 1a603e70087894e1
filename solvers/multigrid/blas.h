/* OpenBLAS, loaded on first use: linking it would cost every run its start-up time and memory.
 *
 * Vector routines are only given a span at a time, which is too short for OpenBLAS to start threads of its own. */
#ifndef SOLVERS_MULTIGRID_BLAS_H
#define SOLVERS_MULTIGRID_BLAS_H

#include <halowave/base.h>

typedef struct {
    double (*dot)(int count, const double *x, int x_step, const double *y, int y_step);
    void (*axpy)(int count, double factor, const double *x, int x_step, double *y, int y_step);
    void (*scal)(int count, double factor, double *x, int x_step);

    /* LAPACK's, as Fortran has them: the length of a string comes last. */
    void (*potrs)(const char *half, const int *order, const int *sides, const double *factor, const int *pitch,
                  double *x, const int *x_pitch, int *info, size_t length);
    void (*pttrs)(const int *order, const int *sides, const double *pivots, const double *multipliers, double *x,
                  const int *x_pitch, int *info);
} blas_routines;

/** Valid after blas_load. */
extern blas_routines blas;

/** Local. */
hw_status blas_load(void);

#endif
