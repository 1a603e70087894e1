/* Arithmetic on arrays of doubles, on the calling thread. Every processor gives the same bits. */
#ifndef HWI_SOLVE_ARRAYS_H
#define HWI_SOLVE_ARRAYS_H

/** Several partial sums fill the vector units, which a single one would leave waiting. */
static inline double hwi_dot(int count, const double *x, const double *y)
{
    enum { PARTS = 8 };
    double parts[PARTS] = {0}, rest = 0;
    const int whole = count - count % PARTS;
    for (int i = 0; i < whole; i += PARTS)
#pragma omp simd
        for (int part = 0; part < PARTS; part++) parts[part] += x[i + part] * y[i + part];
    for (int i = whole; i < count; i++) rest += x[i] * y[i];
    return ((parts[0] + parts[4]) + (parts[2] + parts[6])) + ((parts[1] + parts[5]) + (parts[3] + parts[7])) + rest;
}

/** y += factor * x. */
static inline void hwi_axpy(int count, double factor, const double *restrict x, double *restrict y)
{
    for (int i = 0; i < count; i++) y[i] += factor * x[i];
}

#endif
