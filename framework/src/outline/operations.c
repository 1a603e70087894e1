/* Each operation's value, range and derivatives. expression/bounds.c also bounds three higher derivatives, at many
 * times the cost, and cannot hold a switch to one branch. */
#include "outline/term.h"

#include "expression/bounds_functions.h"

static const hwi_interval one = {1, 1}, either = {0, 1};

static bool is_on_branch(const hwi_term *term, double branch)
{
    return term->branches.lo == branch && term->branches.hi == branch;
}

/* Within a rounding or two of hypot, and several times faster. */
static inline double length(double a, double b)
{
    const double square = a * a + b * b;
    if (square > 1e-290 && square < 1e290) return sqrt(square);
    return a == 0 && b == 0 ? 0 : hwi_operation_value(HWI_HYPOT, a, b, 0);
}

static double angle(const hwi_term *term, double y, double x)
{
    const double value = hwi_operation_value(HWI_ATAN2, y, x, 0);
    if (x < 0 && value < 0 && is_on_branch(term, 1)) return value + 2 * M_PI;
    return x < 0 && value > 0 && is_on_branch(term, 0) ? value - 2 * M_PI : value;
}

double hwi_term_value(const hwi_term *term, double a, double b)
{
    switch (term->operation) {
    case HWI_ADD: return a + b;
    case HWI_SUBTRACT: return a - b;
    case HWI_MULTIPLY: return a * b;
    case HWI_DIVIDE: return a / b;
    case HWI_NEGATE: return -a;
    case HWI_HYPOT: return length(a, b);
    case HWI_SQRT: return sqrt(hwi_greater(a, 0));
    case HWI_AFFINE: return term->line.slope * (a - term->line.from) + term->line.to;
    case HWI_ATAN2: return angle(term, a, b);
    default: {
        const hwi_interval domain = is_on_branch(term, 1) ? hwi_term_domain(term->operation) : HWI_EVERYTHING;
        return hwi_operation_value(term->operation, hwi_clamp_real(a, domain.lo, domain.hi), b, 0);
    }
    }
}

double hwi_term_constant(const hwi_term *term, double a, double b)
{
    if (hwi_is_table(term->operation)) return hwi_table_value(term->table, term->operation, a);
    return term->operation == HWI_AFFINE ? hwi_term_value(term, a, b) : hwi_operation_value(term->operation, a, b, 0);
}

static hwi_interval at_corners(hwi_operation operation, hwi_interval a, hwi_interval b)
{
    return hwi_hull(
        hwi_between(hwi_operation_value(operation, a.lo, b.lo, 0), hwi_operation_value(operation, a.hi, b.lo, 0)),
        hwi_between(hwi_operation_value(operation, a.lo, b.hi, 0), hwi_operation_value(operation, a.hi, b.hi, 0)));
}

/* For a switch whose one threshold is 0. */
static hwi_interval on_branch(const hwi_term *term, hwi_interval a)
{
    if (is_on_branch(term, 0)) return hwi_confined(a, (hwi_interval){-INFINITY, -0.0});
    return is_on_branch(term, 1) ? hwi_confined(a, (hwi_interval){0, INFINITY}) : a;
}

static hwi_interval angle_range(const hwi_term *term, hwi_interval y, hwi_interval x)
{
    if (x.lo >= 0) return at_corners(HWI_ATAN2, y, (hwi_interval){x.lo + 0.0, x.hi});
    if (term->is_rough && hwi_holds_zero(y)) return (hwi_interval){-M_PI, M_PI};
    return at_corners(HWI_ATAN2, on_branch(term, y), x);
}

static hwi_interval power_range(const hwi_term *term, hwi_interval base, hwi_interval exponent)
{
    base = on_branch(term, base);
    if (exponent.lo == exponent.hi) return hwi_bound_power(base, exponent.lo).value;
    return base.lo < 0 ? HWI_EVERYTHING : at_corners(HWI_POWER, base, exponent);
}

static hwi_interval equality_range(bool equal, hwi_interval a, hwi_interval b)
{
    return a.lo <= b.hi && b.lo <= a.hi ? either : (hwi_interval){!equal, !equal};
}

static hwi_function_bound bound_function(const hwi_term *term, hwi_interval a)
{
    return hwi_bound_function(term->operation, hwi_confined(a, hwi_term_domain(term->operation)));
}

hwi_interval hwi_term_range(const hwi_term *term, hwi_interval a, hwi_interval b)
{
    switch (term->operation) {
    case HWI_ADD: return hwi_sum(a, b);
    case HWI_SUBTRACT: return hwi_difference(a, b);
    case HWI_MULTIPLY: return term->operands[0] == term->operands[1] ? hwi_square(a) : hwi_product(a, b);
    case HWI_DIVIDE: return term->is_rough && hwi_holds_zero(b) ? HWI_EVERYTHING : hwi_quotient(a, on_branch(term, b));
    case HWI_NEGATE: return hwi_negated(a);
    case HWI_HYPOT:
        return (hwi_interval){length(hwi_mignitude(a), hwi_mignitude(b)), length(hwi_magnitude(a), hwi_magnitude(b))};
    case HWI_SQRT:
    case HWI_AFFINE: return hwi_between(hwi_term_value(term, a.lo, 0), hwi_term_value(term, a.hi, 0));
    case HWI_ATAN2: return angle_range(term, a, b);
    case HWI_POWER: return power_range(term, a, b);
    case HWI_ABS: return (hwi_interval){hwi_mignitude(a), hwi_magnitude(a)};
    case HWI_MIN: return (hwi_interval){hwi_lesser(a.lo, b.lo), hwi_lesser(a.hi, b.hi)};
    case HWI_MAX: return (hwi_interval){hwi_greater(a.lo, b.lo), hwi_greater(a.hi, b.hi)};
    case HWI_TABLE: return hwi_table_summarise(term->table, a, false).value;
    case HWI_TABLE_SLOPE: return hwi_table_summarise(term->table, a, false).slope;
    case HWI_MOD: return hwi_hull(b, (hwi_interval){0, 0});
    case HWI_SIGN:
    case HWI_FLOOR:
    case HWI_CEIL:
    case HWI_ROUND:
    case HWI_RINT:
    case HWI_SINGLE:
        return (hwi_interval){hwi_operation_value(term->operation, a.lo, 0, 0),
                              hwi_operation_value(term->operation, a.hi, 0, 0)};
    case HWI_LESS: return (hwi_interval){a.hi < b.lo, a.lo < b.hi};
    case HWI_LESS_EQUAL: return (hwi_interval){a.hi <= b.lo, a.lo <= b.hi};
    case HWI_EQUAL:
    case HWI_NOT_EQUAL: return equality_range(term->operation == HWI_EQUAL, a, b);
    case HWI_NOT:
    case HWI_AND:
    case HWI_OR: return either;
    default: return bound_function(term, a).value;
    }
}

/* a / hypot(a, b) grows with a, and shrinks towards 0 as b grows in size. */
static hwi_interval cosine_range(hwi_interval a, hwi_interval b)
{
    const double least = hwi_mignitude(b), most = hwi_magnitude(b);
    return (hwi_interval){hwi_greater(a.lo / length(a.lo, a.lo < 0 ? least : most), -1),
                          hwi_lesser(a.hi / length(a.hi, a.hi > 0 ? least : most), 1)};
}

static hwi_interval slope_of(hwi_function_bound bound)
{
    return hwi_scaled(bound.slope, 1 / bound.unit);
}

static void power_partials(const hwi_term *term, hwi_interval base, hwi_interval exponent, hwi_interval value,
                           hwi_interval partials[2])
{
    base = on_branch(term, base);
    partials[0] = exponent.lo == exponent.hi ? slope_of(hwi_bound_power(base, exponent.lo))
                                             : hwi_product(exponent, hwi_quotient(value, base));
    if (is_on_branch(term, 1)) partials[1] = hwi_product(value, hwi_bound_function(HWI_LOG, base).value);
}

void hwi_term_partials(const hwi_term *term, hwi_interval a, hwi_interval b, hwi_interval value,
                       hwi_interval partials[2])
{
    partials[0] = one;
    partials[1] = (hwi_interval){0, 0};
    switch (term->operation) {
    case HWI_ADD: partials[1] = one; break;
    case HWI_SUBTRACT: partials[1] = hwi_negated(one); break;
    case HWI_NEGATE: partials[0] = hwi_negated(one); break;
    case HWI_AFFINE: partials[0] = hwi_scaled(one, term->line.slope); break;
    case HWI_SQRT: partials[0] = hwi_scaled(hwi_reciprocal(value), 0.5); break;
    case HWI_POWER: power_partials(term, a, b, value, partials); break;
    case HWI_MULTIPLY:
        partials[0] = b;
        partials[1] = a;
        break;
    case HWI_DIVIDE:
        partials[0] = hwi_reciprocal(b);
        partials[1] = hwi_negated(hwi_product(value, partials[0]));
        break;
    case HWI_HYPOT:
        partials[0] = cosine_range(a, b);
        partials[1] = cosine_range(b, a);
        break;
    case HWI_ATAN2: {
        const hwi_interval square = hwi_sum(hwi_square(a), hwi_square(b));
        partials[0] = hwi_quotient(b, square);
        partials[1] = hwi_quotient(hwi_negated(a), square);
        break;
    }
    default: partials[0] = slope_of(bound_function(term, a));
    }
}
