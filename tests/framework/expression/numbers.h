/* Awkward numbers, and what it means for two results to be the same. */
#ifndef TESTS_EXPRESSION_NUMBERS_H
#define TESTS_EXPRESSION_NUMBERS_H

#include "../support.h"

#include <float.h>
#include <math.h>

/* No operation looks at the sign or the payload of a NaN. */
static inline bool same_bits(double a, double b)
{
    return (a == b && signbit(a) == signbit(b)) || (isnan(a) && isnan(b));
}

/* Neighbours in a block differ wildly, so they need different branches of a function. */
static inline double awkward_number(uint64_t *seed)
{
    static const double edges[] = {
        0,     0.5,    0.49999999999999994, 1,     1.5,      2,  2.5, 3, 15, 1e14, 0x1p52, 0x1p52 - 0.5, 710.2,
        1e200, 1e-310, DBL_TRUE_MIN,        1e308, INFINITY, NAN};
    const uint64_t bits = random_bits(seed);
    const double sign = random_between(seed, 0, 1) ? 1 : -1, unit = sign * random_unit(seed);
    double any;
    memcpy(&any, &bits, sizeof any);
    switch (random_between(seed, 0, 5)) {
    case 0: return isnan(any) ? NAN : any;
    case 1: return sign * edges[bits % (sizeof edges / sizeof *edges)];
    case 2: return unit;
    case 3: return 30 * unit;
    case 4: return 760 * unit;
    default: return ldexp(unit, (int)random_between(seed, -60, 60));
    }
}

#endif
