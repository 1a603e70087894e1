/* A mean of squares that is good to three digits, small enough to keep for every bin of a VEGAS map, and like hw_sum
 * independent of order and grouping.
 *
 * Magnitudes fall into levels a factor of 256 apart. Each level has an integer sum of its own, and the three highest
 * are kept, so what is lost does not depend on when the highest came. */
#ifndef HWI_INTEGRAL_MEAN_SQUARE_H
#define HWI_INTEGRAL_MEAN_SQUARE_H

#include <halowave/base.h>
#include <string.h>

enum { HWI_MEAN_SQUARE_LEVELS = 3 };

/* Start from all zeros. */
typedef struct {
    uint64_t top, count, sums[HWI_MEAN_SQUARE_LEVELS];
} hwi_mean_square;

typedef struct {
    uint64_t level, square;
} hwi_square_term;

static inline hwi_square_term hwi_square_term_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t exponent = bits >> 52 & 0x7ff, leading = ((bits >> 41 & 0x7ff) | 0x800) << exponent % 8;
    return (hwi_square_term){exponent / 8, exponent ? leading * leading >> 12 : 0};
}

/* Make `top`, which is no lower than the present one, the highest level. */
void hwi_mean_square_raise(hwi_mean_square *mean, uint64_t top);

static inline void hwi_mean_square_add(hwi_mean_square *mean, hwi_square_term term)
{
    if (term.level > mean->top) hwi_mean_square_raise(mean, term.level);
    if (mean->top - term.level < HWI_MEAN_SQUARE_LEVELS) mean->sums[mean->top - term.level] += term.square;
    mean->count++;
}

void hwi_mean_square_merge(hwi_mean_square *mean, hwi_mean_square other);

/* Replace each of `count` means, at most HWI_MOST_BINS, with its total over the ranks. Collective. */
void hwi_mean_square_reduce(MPI_Comm comm, hwi_mean_square *means, int count);

/* The root mean squares of `count` means, in a unit that they share. An empty one gets -1. */
void hwi_mean_square_roots(const hwi_mean_square *means, int count, double *roots);

#endif
