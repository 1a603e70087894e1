/* Closed intervals. Ends round to nearest, so an interval encloses what the same operation computes in doubles. */
#ifndef HWI_INTERVAL_H
#define HWI_INTERVAL_H

#include <math.h>
#include <stdbool.h>

typedef struct {
    double lo, hi;
} hwi_interval;

#define HWI_EVERYTHING ((hwi_interval){-INFINITY, INFINITY})

static inline double hwi_lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double hwi_greater(double a, double b)
{
    return a > b ? a : b;
}

/* 0 times infinity is 0: an infinite end is never attained. */
static inline double hwi_times(double a, double b)
{
    const double product = a * b;
    return isnan(product) ? 0 : product;
}

static inline hwi_interval hwi_between(double a, double b)
{
    return (hwi_interval){hwi_lesser(a, b), hwi_greater(a, b)};
}

static inline hwi_interval hwi_hull(hwi_interval a, hwi_interval b)
{
    return (hwi_interval){hwi_lesser(a.lo, b.lo), hwi_greater(a.hi, b.hi)};
}

static inline double hwi_width(hwi_interval a)
{
    return a.lo == a.hi ? 0 : a.hi - a.lo;
}

/* The greatest and the least absolute value. */
static inline double hwi_magnitude(hwi_interval a)
{
    return hwi_greater(-a.lo, a.hi);
}

static inline double hwi_mignitude(hwi_interval a)
{
    return hwi_greater(0, hwi_greater(a.lo, -a.hi));
}

static inline bool hwi_holds_zero(hwi_interval a)
{
    return a.lo <= 0 && a.hi >= 0;
}

static inline hwi_interval hwi_negated(hwi_interval a)
{
    return (hwi_interval){-a.hi, -a.lo};
}

static inline hwi_interval hwi_sum(hwi_interval a, hwi_interval b)
{
    return (hwi_interval){hwi_greater(a.lo + b.lo, -INFINITY), hwi_lesser(a.hi + b.hi, INFINITY)};
}

static inline hwi_interval hwi_difference(hwi_interval a, hwi_interval b)
{
    return hwi_sum(a, hwi_negated(b));
}

static inline hwi_interval hwi_scaled(hwi_interval a, double factor)
{
    return hwi_between(hwi_times(a.lo, factor), hwi_times(a.hi, factor));
}

static inline hwi_interval hwi_product(hwi_interval a, hwi_interval b)
{
    return hwi_hull(hwi_scaled(a, b.lo), hwi_scaled(a, b.hi));
}

static inline hwi_interval hwi_square(hwi_interval a)
{
    const double least = hwi_mignitude(a), most = hwi_magnitude(a);
    return (hwi_interval){least * least, most * most};
}

static inline hwi_interval hwi_reciprocal(hwi_interval a)
{
    if (a.lo < 0 && a.hi > 0) return HWI_EVERYTHING;
    return (hwi_interval){a.hi == 0 ? -INFINITY : 1 / a.hi, a.lo == 0 ? INFINITY : 1 / a.lo};
}

static inline hwi_interval hwi_quotient(hwi_interval a, hwi_interval b)
{
    if (hwi_holds_zero(b) || isinf(hwi_magnitude(b))) return hwi_product(a, hwi_reciprocal(b));
    return hwi_hull(hwi_between(a.lo / b.lo, a.hi / b.lo), hwi_between(a.lo / b.hi, a.hi / b.hi));
}

#endif
