/* What each operation computes, for hwi_operation_value and the vector kernels alike. */
#ifndef HWI_OPERATION_H
#define HWI_OPERATION_H

#include "expression/graph.h"

#include <math.h>

/* The operations whose bits IEEE 754 fixes, and a copy. */
/* clang-format off */
#define HWI_EXACT_OPERATIONS(X) \
    X(HWI_VARIABLE) X(HWI_NEGATE) X(HWI_NOT) X(HWI_ABS) X(HWI_SIGN) X(HWI_FLOOR) X(HWI_CEIL) X(HWI_ROUND) X(HWI_RINT) \
    X(HWI_SQRT) X(HWI_SINGLE) X(HWI_ADD) X(HWI_SUBTRACT) X(HWI_MULTIPLY) X(HWI_DIVIDE) X(HWI_MIN) X(HWI_MAX) \
    X(HWI_LESS) X(HWI_LESS_EQUAL) X(HWI_EQUAL) X(HWI_NOT_EQUAL) X(HWI_AND) X(HWI_OR) X(HWI_SELECT)

/* The functions of one and of two arguments that come from SLEEF, with its names for them and for their accuracy. The C
 * library's differ from one processor to the next, and so do SLEEF's outside its cinz family, which has no FMA. */
#define HWI_UNARY_FUNCTIONS(X) \
    X(HWI_EXP, exp, u10) X(HWI_LOG, log, u10) X(HWI_LOG2, log2, u10) X(HWI_LOG10, log10, u10) X(HWI_SIN, sin, u10) \
    X(HWI_COS, cos, u10) X(HWI_TAN, tan, u10) X(HWI_ASIN, asin, u10) X(HWI_ACOS, acos, u10) X(HWI_ATAN, atan, u10) \
    X(HWI_SINH, sinh, u10) X(HWI_COSH, cosh, u10) X(HWI_TANH, tanh, u10) X(HWI_ASINH, asinh, u10) \
    X(HWI_ACOSH, acosh, u10) X(HWI_ATANH, atanh, u10) X(HWI_ERF, erf, u10) X(HWI_ERFC, erfc, u15)
#define HWI_BINARY_FUNCTIONS(X) X(HWI_POWER, pow, u10) X(HWI_HYPOT, hypot, u05) X(HWI_ATAN2, atan2, u10)
/* clang-format on */

/* It has no branch once the operation is known, so a loop over it vectorises. */
HW_INLINE double hwi_exact_value(hwi_operation operation, double a, double b, double c)
{
    switch (operation) {
    case HWI_NEGATE: return -a;
    case HWI_NOT: return a == 0 ? 1 : 0;
    case HWI_ABS: return fabs(a);
    case HWI_SIGN: return a > 0 ? 1 : a < 0 ? -1 : fabs(a);
    case HWI_FLOOR: return floor(a);
    case HWI_CEIL: return ceil(a);
    case HWI_ROUND: return round(a);
    case HWI_RINT: return rint(a);
    case HWI_SQRT: return sqrt(a);
    case HWI_SINGLE: return (float)a;
    case HWI_ADD: return a + b;
    case HWI_SUBTRACT: return a - b;
    case HWI_MULTIPLY: return a * b;
    case HWI_DIVIDE: return a / b;
    case HWI_MIN: return isnan(b) || b < a ? b : a;
    case HWI_MAX: return isnan(b) || b > a ? b : a;
    case HWI_LESS: return a < b ? 1 : 0;
    case HWI_LESS_EQUAL: return a <= b ? 1 : 0;
    case HWI_EQUAL: return a == b ? 1 : 0;
    case HWI_NOT_EQUAL: return a != b ? 1 : 0;
    case HWI_AND: return ((a != 0) & (b != 0)) ? 1 : 0;
    case HWI_OR: return ((a != 0) | (b != 0)) ? 1 : 0;
    case HWI_SELECT: return a != 0 ? b : c;
    default: return a;
    }
}

HW_INLINE int64_t hwi_whole_power(int64_t base, int64_t exponent)
{
    uint64_t product = exponent >= 0;
    for (uint64_t square = (uint64_t)base; exponent > 0; exponent /= 2, square *= square)
        if (exponent % 2) product *= square;
    return (int64_t)product;
}

HW_INLINE int64_t hwi_exact_whole(hwi_operation operation, int64_t a, int64_t b, int64_t c)
{
    const int64_t minus_a = (int64_t)(0 - (uint64_t)a);
    switch (operation) {
    case HWI_NEGATE: return minus_a;
    case HWI_NOT: return a == 0;
    case HWI_ABS: return a < 0 ? minus_a : a;
    case HWI_SIGN: return (a > 0) - (a < 0);
    case HWI_ADD: return (int64_t)((uint64_t)a + (uint64_t)b);
    case HWI_SUBTRACT: return (int64_t)((uint64_t)a - (uint64_t)b);
    case HWI_MULTIPLY: return (int64_t)((uint64_t)a * (uint64_t)b);
    case HWI_DIVIDE: return b == 0 ? 0 : b == -1 ? minus_a : a / b - (a % b != 0 && (a < 0) != (b < 0));
    case HWI_MOD: return b == 0 || b == -1 ? 0 : a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
    case HWI_POWER: return hwi_whole_power(a, b);
    case HWI_MIN: return b < a ? b : a;
    case HWI_MAX: return b > a ? b : a;
    case HWI_LESS: return a < b;
    case HWI_LESS_EQUAL: return a <= b;
    case HWI_EQUAL: return a == b;
    case HWI_NOT_EQUAL: return a != b;
    case HWI_AND: return (a != 0) & (b != 0);
    case HWI_OR: return (a != 0) | (b != 0);
    case HWI_SELECT: return a != 0 ? b : c;
    default: return a;
    }
}

#endif
