/* The spectra of small matrices, with the same bits on any processor. */
#ifndef SOLVERS_EQUATIONS_STABILITY_EIGENVALUES_H
#define SOLVERS_EQUATIONS_STABILITY_EIGENVALUES_H

#include <complex.h>
#include <math.h>

enum { LARGEST_MATRIX = 32 };

/** Both take the rows one after another, and overwrite them. */
void eigenvalues_find(int size, double complex *matrix, double complex *values);

/** The largest eigenvalue of a matrix with no negative entry, from above and to about 1e-4. */
double eigenvalues_perron_root(int size, double *matrix);

static inline double squared_size(double complex value)
{
    return creal(value) * creal(value) + cimag(value) * cimag(value);
}

#endif
