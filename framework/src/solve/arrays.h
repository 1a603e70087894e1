/* Arithmetic on arrays of doubles, on the calling thread. Every processor gives the same bits. */
#ifndef HWI_SOLVE_ARRAYS_H
#define HWI_SOLVE_ARRAYS_H

/** Several partial sums fill the vector units, which a single one would leave waiting. */
static inline double hwi_dot(int count, const double *x, const double *y)
{
    enum { PARTS = 16 };
    double parts[PARTS] = {0}, sum = 0;
    const int whole = count - count % PARTS;
    for (int i = 0; i < whole; i += PARTS)
#pragma omp simd
        for (int part = 0; part < PARTS; part++) parts[part] += x[i + part] * y[i + part];
    for (int i = whole; i < count; i++) sum += x[i] * y[i];
    for (int part = 0; whole > 0 && part < PARTS; part++) sum += parts[part];
    return sum;
}

/** y += factor * x. */
static inline void hwi_axpy(int count, double factor, const double *restrict x, double *restrict y)
{
    for (int i = 0; i < count; i++) y[i] += factor * x[i];
}

#endif
