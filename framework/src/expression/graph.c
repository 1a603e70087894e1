/* A graph's value at one point. */
#include "expression/operation.h"

/* sleef.h 3.5 gives these a const result, which no ordinary function pointer may point to. */
#define DECLARE_UNARY(operation, name, accuracy) double Sleef_cinz_##name##d1_##accuracy##purec(double);
#define DECLARE_BINARY(operation, name, accuracy) double Sleef_cinz_##name##d1_##accuracy##purec(double, double);
HWI_UNARY_FUNCTIONS(DECLARE_UNARY)
HWI_BINARY_FUNCTIONS(DECLARE_BINARY)

/* fmod is exact, so any C library gives the same bits. */
static double modulo(double x, double period)
{
    const double rest = fmod(x, period);
    return rest != 0 && (rest < 0) != (period < 0) ? rest + period : rest;
}

#define ENTRY(operation, name, accuracy) [operation] = Sleef_cinz_##name##d1_##accuracy##purec,
static double (*const unary[HWI_SELECT])(double) = {HWI_UNARY_FUNCTIONS(ENTRY)};
static double (*const binary[HWI_SELECT])(double, double) = {HWI_BINARY_FUNCTIONS(ENTRY)};

/* SLEEF's hyperbolic functions overflow on the way to some finite results. There, one term of each is the whole. */
static double function_value(hwi_operation operation, double a, double b)
{
    if (binary[operation]) return binary[operation](a, b);
    const double value = unary[operation](a);
    if (!isinf(value)) return value;
    if (operation == HWI_ASINH || operation == HWI_ACOSH) return copysign(unary[HWI_LOG](fabs(a)) + M_LN2, a);
    if (operation != HWI_SINH && operation != HWI_COSH) return value;
    const double root = unary[HWI_EXP](fabs(a) / 2);
    return copysign(root / 2 * root, value);
}

HW_INLINE double operation_value(hwi_operation operation, double a, double b, double c)
{
#define EXACT(operation) \
    case operation: return hwi_exact_value(operation, a, b, c);
    switch (operation) {
        HWI_EXACT_OPERATIONS(EXACT)
    case HWI_NUMBER: return a;
    case HWI_MOD: return modulo(a, b);
    default: return function_value(operation, a, b);
    }
}

double hwi_operation_value(hwi_operation operation, double a, double b, double c)
{
    return operation_value(operation, a, b, c);
}

double hwi_graph_value(const hwi_graph *graph, const double *variables, double *values)
{
    for (int i = 0; i < graph->count; i++) {
        const hwi_node *node = &graph->nodes[i];
        const int *operands = node->operands;
        if (node->operation == HWI_NUMBER)
            values[i] = node->number;
        else if (node->operation == HWI_VARIABLE)
            values[i] = variables[hwi_variable_number(node)];
        else
            values[i] = operation_value(node->operation, values[operands[0]], values[operands[1]], values[operands[2]]);
    }
    return values[graph->count - 1];
}
