/* What batches add up to. Neither order nor grouping changes a bit of it. */
#ifndef HWI_INTEGRAL_TOTALS_H
#define HWI_INTEGRAL_TOTALS_H

#include <halowave/sum.h>

/* Squares need twice the exponent range of doubles, so those of tiny and huge deviations are scaled and kept apart. */
enum { HWI_TINY, HWI_MEDIUM, HWI_HUGE, HWI_RANGES };

/* Start from all zeros. */
typedef struct {
    hw_sum values[2]; /* Of ordinary cells, and of those with one sample more. */
    hw_sum variances[HWI_RANGES];
    double largest; /* The most that one sample adds to the variance, as a root. */
} hwi_totals;

/* A batch's part of the variance, summed in the order of its cells. Start from all zeros. */
typedef struct {
    double variances[HWI_RANGES], largest;
} hwi_batch_variance;

/* For each of `cells` runs of `count` finite values, add `factor` times their squared deviations from the run's mean.
 * `roots`, if given, receives the root of each run's sum of them. */
void hwi_batch_variance_add(hwi_batch_variance *variance, const double *values, hw_index cells, hw_index count,
                            double factor, double *roots);

/* The same for one run of `count` values of which `hits` equal `hit` and the rest are zero. */
void hwi_batch_variance_add_hits(hwi_batch_variance *variance, double hit, hw_index hits, hw_index count,
                                 double factor);

void hwi_totals_add_variance(hwi_totals *totals, const hwi_batch_variance *variance);
void hwi_totals_merge(hwi_totals *totals, const hwi_totals *other);

/* Collective. */
void hwi_totals_reduce(MPI_Comm comm, hwi_totals *totals);

/* hypot(a, b) for a, b >= 0, with the same bits on every processor, which the C library's lacks. */
double hwi_hypot(double a, double b);

/* The root of the variance. */
double hwi_totals_deviation(const hwi_totals *totals);

#endif
