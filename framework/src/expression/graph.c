/* A graph's value at one point, and its hold on tables. */
#include "expression/operation.h"
#include "expression/table.h"

#include <stdlib.h>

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

HW_INLINE double node_value(const hwi_node *node, double a, double b, double c)
{
#define EXACT(operation) \
    case operation: return hwi_exact_value(operation, a, b, c);
    switch (node->operation) {
        HWI_EXACT_OPERATIONS(EXACT)
    case HWI_NUMBER: return a;
    case HWI_MOD: return modulo(a, b);
    case HWI_TABLE:
    case HWI_TABLE_SLOPE: return hwi_table_value(node->table, node->operation, a);
    default: return function_value(node->operation, a, b);
    }
}

double hwi_operation_value(hwi_operation operation, double a, double b, double c)
{
    if (hwi_is_table(operation)) return NAN;
    return node_value(&(hwi_node){.operation = operation}, a, b, c);
}

int64_t hwi_whole_value(hwi_operation operation, int64_t a, int64_t b, int64_t c)
{
    return hwi_exact_whole(operation, a, b, c);
}

double hwi_node_value(const hwi_node *node, double a, double b, double c)
{
    return node_value(node, a, b, c);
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
            values[i] = node_value(node, values[operands[0]], values[operands[1]], values[operands[2]]);
    }
    return values[graph->count - 1];
}

void hwi_graph_retain_tables(const hwi_graph *graph)
{
    for (int i = 0; i < graph->count; i++)
        if (hwi_is_table(graph->nodes[i].operation)) hwi_table_retain(graph->nodes[i].table);
}

void hwi_graph_free(hwi_graph *graph)
{
    for (int i = 0; graph->nodes && i < graph->count; i++)
        if (hwi_is_table(graph->nodes[i].operation)) hwi_table_release(graph->nodes[i].table);
    free(graph->nodes);
}

int hwi_graph_count_tables(const hwi_graph *graph)
{
    int count = 0;
    for (int i = 0; i < graph->count; i++) count += hwi_is_table(graph->nodes[i].operation);
    return count;
}
