/* Sums in twice the precision. */
#ifndef HWI_SOLVE_DOUBLE_DOUBLE_H
#define HWI_SOLVE_DOUBLE_DOUBLE_H

#include <halowave/base.h>

/** A number, and what rounding it has left out. */
typedef struct {
    double high, low;
} double_double;

HW_INLINE double_double hwi_two_sum(double a, double b)
{
    const double sum = a + b, from_b = sum - a;
    return (double_double){sum, (a - (sum - from_b)) + (b - from_b)};
}

HW_INLINE double_double hwi_wide_add(double_double a, double_double b)
{
    const double_double sum = hwi_two_sum(a.high, b.high);
    return (double_double){sum.high, sum.low + (a.low + b.low)};
}

/** The sum of at least one number, which overwrites them. Adding the second half to the first, over and over, keeps the
 *  vector units busy. */
static inline double_double hwi_wide_fold(double *high, double *low, int count)
{
    for (int half; (half = count / 2) > 0; count -= half) {
        const int far = count - half;
#pragma omp simd
        for (int i = 0; i < half; i++) {
            const double_double sum =
                hwi_wide_add((double_double){high[i], low[i]}, (double_double){high[far + i], low[far + i]});
            high[i] = sum.high;
            low[i] = sum.low;
        }
    }
    return (double_double){high[0], low[0]};
}

#endif
