/** Sums without rounding error, so that neither order nor grouping matters. */
#ifndef HALOWAVE_SUM_H
#define HALOWAVE_SUM_H

#include <halowave/base.h>

/** Start from all zeros: `hw_sum sum = {0};`. Plain data, which may be copied and stored. */
typedef struct hw_sum {
    int64_t words[72];
} hw_sum;

/** These are local, and threads may call them on sums of their own. A thread that flushes subnormal numbers adds 0 for
 * them. */
HW_API void hw_sum_add(hw_sum *sum, const double *values, hw_index count);
HW_API void hw_sum_merge(hw_sum *sum, const hw_sum *other);

/** The double nearest to the sum. Infinities and NaN among the values act as in ordinary addition. */
HW_API double hw_sum_value(const hw_sum *sum);

/** Replace each of `count` sums with its total over the ranks. Collective. */
HW_API void hw_sum_reduce(MPI_Comm comm, hw_sum *sums, int count);

#endif
