#include "expression/bounds_functions.h"

static double call(hwi_operation operation, double argument)
{
    return hwi_operation_value(operation, argument, 0, 0);
}

static hwi_interval at_ends(hwi_operation operation, hwi_interval a)
{
    return hwi_between(call(operation, a.lo), call(operation, a.hi));
}

static hwi_function_bound bounded(hwi_interval value, hwi_interval slope, double second, double third, double fourth)
{
    return (hwi_function_bound){value, false, 1, slope, {second, third, fourth}};
}

/* Whether the interval holds `first` plus some multiple of `period`. */
static bool holds_periodic_point(hwi_interval a, double first, double period)
{
    return !(hwi_width(a) < period) || floor((a.hi - first) / period) >= ceil((a.lo - first) / period);
}

static hwi_interval sinusoid_range(hwi_operation operation, hwi_interval a)
{
    const double peak = operation == HWI_SIN ? M_PI / 2 : 0;
    const bool high = holds_periodic_point(a, peak, 2 * M_PI), low = holds_periodic_point(a, peak + M_PI, 2 * M_PI);
    const hwi_interval ends = high && low ? a : at_ends(operation, a);
    return (hwi_interval){low ? -1 : ends.lo, high ? 1 : ends.hi};
}

/* For functions with f'' = f or f'' = -f. */
static hwi_function_bound cyclic_derivatives(hwi_interval value, hwi_interval slope)
{
    return bounded(value, slope, hwi_magnitude(value), hwi_magnitude(slope), hwi_magnitude(value));
}

static hwi_interval absolute(hwi_interval a)
{
    return (hwi_interval){hwi_mignitude(a), hwi_magnitude(a)};
}

/* For functions whose derivatives grow as those of a logarithm, `distance` from a singular point. */
static hwi_function_bound near_singularity(hwi_interval value, hwi_interval slope, double distance)
{
    const double second = hwi_times(hwi_magnitude(slope), 1 / distance);
    return bounded(value, slope, second, hwi_times(second, 2 / distance), hwi_times(second, 6 / distance / distance));
}

static hwi_interval root_of(hwi_interval a)
{
    return (hwi_interval){sqrt(hwi_greater(a.lo, 0)), sqrt(hwi_greater(a.hi, 0))};
}

static hwi_function_bound bound_logarithm(hwi_operation operation, hwi_interval a)
{
    const double factor = operation == HWI_LOG ? 1 : operation == HWI_LOG2 ? M_LOG2E : M_LOG10E;
    if (a.lo == 0 || isinf(a.lo))
        return near_singularity(at_ends(operation, a), hwi_scaled(hwi_reciprocal(a), factor), 0);
    hwi_function_bound bound = near_singularity(at_ends(operation, a), (hwi_interval){factor * a.lo / a.hi, factor}, 1);
    bound.unit = a.lo;
    return bound;
}

static hwi_function_bound bound_tangent(hwi_interval a)
{
    if (holds_periodic_point(a, M_PI / 2, M_PI)) return near_singularity(HWI_EVERYTHING, HWI_EVERYTHING, 0);
    const hwi_interval value = at_ends(HWI_TAN, a), slope = hwi_sum((hwi_interval){1, 1}, hwi_square(value));
    const double v = hwi_magnitude(value), s = slope.hi;
    return bounded(value, slope, 2 * v * s, 2 * s * (1 + 3 * v * v), 8 * v * s * (2 + 3 * v * v));
}

static hwi_function_bound bound_hyperbolic_tangent(hwi_interval a)
{
    const hwi_interval value = at_ends(HWI_TANH, a), slope = hwi_difference((hwi_interval){1, 1}, hwi_square(value));
    const double v = hwi_magnitude(value), s = slope.hi;
    return bounded(value, slope, hwi_lesser(2 * v * s, 0.8), hwi_lesser(4 * s, 2), hwi_lesser(16 * v * s, 4.1));
}

/* Its derivatives are a Gaussian times Hermite's polynomials. */
static hwi_function_bound bound_error_function(hwi_operation operation, hwi_interval a)
{
    const hwi_interval slope = hwi_scaled(at_ends(HWI_EXP, hwi_negated(hwi_square(a))), M_2_SQRTPI);
    const double rate = 2 * hwi_greater(1, hwi_lesser(hwi_mignitude(a), 100)), second = rate * slope.hi;
    return bounded(at_ends(operation, a), operation == HWI_ERF ? slope : hwi_negated(slope), second, rate * second,
                   rate * rate * second);
}

static hwi_function_bound bound_inverse(hwi_operation operation, hwi_interval a)
{
    const hwi_interval one = {1, 1}, value = at_ends(operation, a);
    const hwi_interval outer = hwi_sum(one, hwi_square(a)), inner = hwi_difference(one, hwi_square(a));
    const double to_one = 1 - hwi_magnitude(a);
    switch (operation) {
    case HWI_ATAN: return near_singularity(value, hwi_reciprocal(outer), sqrt(outer.lo) / 2);
    case HWI_ASINH: return near_singularity(value, hwi_reciprocal(root_of(outer)), sqrt(outer.lo));
    case HWI_ASIN: return near_singularity(value, hwi_reciprocal(root_of(inner)), to_one);
    case HWI_ACOS: return near_singularity(value, hwi_negated(hwi_reciprocal(root_of(inner))), to_one);
    case HWI_ATANH: return near_singularity(value, hwi_reciprocal(inner), to_one);
    default: return near_singularity(value, hwi_reciprocal(root_of(hwi_negated(inner))), a.lo - 1);
    }
}

static hwi_function_bound bound_inside_domain(hwi_operation operation, hwi_interval a)
{
    switch (operation) {
    case HWI_EXP: a = at_ends(HWI_EXP, a); return cyclic_derivatives(a, a);
    case HWI_LOG:
    case HWI_LOG2:
    case HWI_LOG10: return bound_logarithm(operation, a);
    case HWI_SIN: return cyclic_derivatives(sinusoid_range(HWI_SIN, a), sinusoid_range(HWI_COS, a));
    case HWI_COS: return cyclic_derivatives(sinusoid_range(HWI_COS, a), hwi_negated(sinusoid_range(HWI_SIN, a)));
    case HWI_SINH: return cyclic_derivatives(at_ends(HWI_SINH, a), at_ends(HWI_COSH, absolute(a)));
    case HWI_COSH: return cyclic_derivatives(at_ends(HWI_COSH, absolute(a)), at_ends(HWI_SINH, a));
    case HWI_TAN: return bound_tangent(a);
    case HWI_TANH: return bound_hyperbolic_tangent(a);
    case HWI_ERF:
    case HWI_ERFC: return bound_error_function(operation, a);
    default: return bound_inverse(operation, a);
    }
}

static hwi_interval domain_of(hwi_operation operation)
{
    switch (operation) {
    case HWI_LOG:
    case HWI_LOG2:
    case HWI_LOG10: return (hwi_interval){0, INFINITY};
    case HWI_ASIN:
    case HWI_ACOS:
    case HWI_ATANH: return (hwi_interval){-1, 1};
    case HWI_ACOSH: return (hwi_interval){1, INFINITY};
    default: return HWI_EVERYTHING;
    }
}

static const hwi_function_bound undefined = {.value = {NAN, NAN}, .unit = 1};

hwi_function_bound hwi_bound_function(hwi_operation operation, hwi_interval argument)
{
    if (operation == HWI_SQRT) return hwi_bound_power(argument, 0.5);
    const hwi_interval domain = domain_of(operation);
    const hwi_interval inside = {hwi_greater(argument.lo, domain.lo), hwi_lesser(argument.hi, domain.hi)};
    if (inside.lo > inside.hi) return undefined;
    hwi_function_bound bound = bound_inside_domain(operation, inside);
    bound.may_be_nan = argument.lo < domain.lo || argument.hi > domain.hi;
    return bound;
}

static double raise_to(double base, double exponent)
{
    return exponent == -1 ? 1 / base : exponent == 0.5 ? sqrt(base) : hwi_operation_value(HWI_POWER, base, exponent, 0);
}

/* The base is not negative, unless the exponent is whole. */
static hwi_interval power_range(hwi_interval base, double exponent)
{
    if (fmod(exponent, 2) == 0) base = absolute(base);
    if (exponent < 0 && base.lo < 0 && base.hi >= 0) return HWI_EVERYTHING;
    return hwi_between(raise_to(base.lo + 0.0, exponent), raise_to(base.hi, exponent));
}

hwi_function_bound hwi_bound_power(hwi_interval base, double exponent)
{
    hwi_function_bound bound = {.unit = 1, .may_be_nan = base.lo < 0 && exponent != floor(exponent)};
    if (bound.may_be_nan && base.hi < 0) return undefined;
    if (bound.may_be_nan) base.lo = 0;
    bound.value = power_range(base, exponent);
    const double least = hwi_mignitude(base), most = hwi_magnitude(base), top = hwi_magnitude(bound.value);
    const bool apart = least > 0 && isfinite(most);
    if (apart) {
        const hwi_interval slopes = base.lo < 0 ? hwi_negated(bound.value) : bound.value;
        bound.unit = least;
        bound.slope = hwi_product(hwi_scaled(slopes, exponent), (hwi_interval){least / most, 1});
    } else if (exponent < 0 && base.lo < 0 && base.hi > 0) {
        bound.slope = HWI_EVERYTHING; /* it jumps at the pole, opposite to its slope on either side */
    } else {
        bound.slope = hwi_scaled(power_range(base, exponent - 1), exponent);
    }
    double factor = exponent, power = top / most;
    for (int order = 2; order <= 4; order++) {
        factor *= exponent - order + 1;
        power = hwi_lesser(power / most, INFINITY);
        bound.higher[order - 2] = hwi_times(fabs(factor), apart ? top : exponent >= order ? power : INFINITY);
    }
    return bound;
}
