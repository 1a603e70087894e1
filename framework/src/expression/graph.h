/* An expression as data: nodes in the order of evaluation, each after its operands, with the result last.
 *
 * The graph fixes every rounding, so whatever evaluates it gives the same bits. */
#ifndef HWI_GRAPH_OF_EXPRESSION_H
#define HWI_GRAPH_OF_EXPRESSION_H

#include "core/core.h"

#include <halowave/expression.h>

/* A condition is 1 or 0. The operands of NOT, AND and OR, and the first of SELECT, are always conditions: the parser
 * compares anything else with 0. It also writes a > b as b < a, and small whole powers as products. */
typedef enum {
    /* No operand */
    HWI_NUMBER,
    HWI_VARIABLE,
    /* One */
    HWI_NEGATE,
    HWI_NOT,
    HWI_ABS,
    HWI_SIGN,
    HWI_FLOOR,
    HWI_CEIL,
    HWI_ROUND,
    HWI_RINT,
    HWI_SQRT,
    HWI_SINGLE, /* rounds to single precision; no text gives it */
    HWI_EXP,
    HWI_LOG,
    HWI_LOG2,
    HWI_LOG10,
    HWI_SIN,
    HWI_COS,
    HWI_TAN,
    HWI_ASIN,
    HWI_ACOS,
    HWI_ATAN,
    HWI_SINH,
    HWI_COSH,
    HWI_TANH,
    HWI_ASINH,
    HWI_ACOSH,
    HWI_ATANH,
    HWI_ERF,
    HWI_ERFC,
    HWI_TABLE,
    HWI_TABLE_SLOPE,
    /* Two */
    HWI_ADD,
    HWI_SUBTRACT,
    HWI_MULTIPLY,
    HWI_DIVIDE,
    HWI_POWER,
    HWI_MOD, /* has the sign of its divisor */
    HWI_HYPOT,
    HWI_ATAN2,
    HWI_MIN, /* these two pass a NaN on */
    HWI_MAX,
    HWI_LESS,
    HWI_LESS_EQUAL,
    HWI_EQUAL,
    HWI_NOT_EQUAL,
    HWI_AND,
    HWI_OR,
    /* Three */
    HWI_SELECT
} hwi_operation;

typedef struct hwi_table hwi_table;

typedef struct {
    hwi_operation operation;
    uint32_t variables; /* a bit for each that it depends on; a VARIABLE has its own alone */
    int operands[3];    /* positions of earlier nodes; 0 where there is none */
    union {
        double number; /* of a VARIABLE: which it is, among several that share a bit */
        hwi_table *table;
        int64_t whole; /* in place of `number`, of a NUMBER in a graph of integers */
    };
} hwi_node;

typedef struct {
    hwi_node *nodes;
    int count;
} hwi_graph;

static inline int hwi_operand_count(hwi_operation operation)
{
    return (operation >= HWI_NEGATE) + (operation >= HWI_ADD) + (operation >= HWI_SELECT);
}

static inline int hwi_variable_number(const hwi_node *variable)
{
    return __builtin_ctz(variable->variables) + (int)variable->number;
}

static inline bool hwi_is_condition(hwi_operation operation)
{
    return operation == HWI_NOT || (operation >= HWI_LESS && operation <= HWI_OR);
}

static inline bool hwi_is_table(hwi_operation operation)
{
    return operation == HWI_TABLE || operation == HWI_TABLE_SLOPE;
}

/* Whether it takes a call of a function, rather than a few instructions. */
static inline bool hwi_is_function(hwi_operation operation)
{
    return (operation >= HWI_EXP && operation <= HWI_TABLE_SLOPE) || (operation >= HWI_POWER && operation <= HWI_ATAN2);
}

/* It has no node that the result does not need, none twice, and none but NUMBER that is constant. */
const hwi_graph *hwi_expression_graph(const hw_expression *expression);

/* An expression of its own, from a copy of a graph. Fails for want of memory only. */
hw_status hwi_expression_from_graph(const hwi_graph *graph, hw_expression **expression);

/* Refuse a number that no variable has. */
hw_status hwi_check_variable(int variable);

/* A graph that outlives the one it came from owns a reference for each node of a table. The first call takes those,
 * and the second gives them up and frees the nodes, which may be NULL. */
void hwi_graph_retain_tables(const hwi_graph *graph);
void hwi_graph_free(hwi_graph *graph);

int hwi_graph_count_tables(const hwi_graph *graph);

/* One operation other than a table's, with the same bits on any processor. Operands that it does not have are ignored.
 */
double hwi_operation_value(hwi_operation operation, double a, double b, double c);

/* One operation on integers, which wrap. A quotient is rounded down, and one by 0 is 0, as is a negative power. */
int64_t hwi_whole_value(hwi_operation operation, int64_t a, int64_t b, int64_t c);

/* hwi_operation_value for any node that has operands. */
double hwi_node_value(const hwi_node *node, double a, double b, double c);

/* The result at one point. `values` has room for a value a node. */
double hwi_graph_value(const hwi_graph *graph, const double *variables, double *values);

#endif
