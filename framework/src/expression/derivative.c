/* Forward differentiation of a graph. A derivative that is identically 0 has no node, so it multiplies nothing.
 *
 * A root's slope is infinite where its value is not. Beside a factor of 0 such a slope counts for nothing, which is the
 * limit in abs(u)^0.25 * u and in sqrt(max(u, 0)) below 0. */
#include "expression/builder.h"

#include <math.h>
#include <stdlib.h>

enum { ZERO = -1 };

/* Positions in the builder, for a node of the expression. */
typedef struct {
    int value, slope;
    bool is_steep; /* the slope may be infinite at a finite value */
} dual;

static int unary(hwi_builder *self, hwi_operation operation, int a)
{
    return hwi_build_operation(self, operation, a, 0, 0);
}

static int binary(hwi_builder *self, hwi_operation operation, int a, int b)
{
    return hwi_build_operation(self, operation, a, b, 0);
}

static int number(hwi_builder *self, double value)
{
    return hwi_build_number(self, value);
}

/* These five take ZERO, and may give it. */

static int negated(hwi_builder *self, int a)
{
    return a == ZERO ? ZERO : unary(self, HWI_NEGATE, a);
}

static int sum(hwi_builder *self, int a, int b)
{
    return a == ZERO ? b : b == ZERO ? a : binary(self, HWI_ADD, a, b);
}

static int product(hwi_builder *self, int a, int b)
{
    if (a == ZERO || b == ZERO || hwi_builder_holds(self, a, 0) || hwi_builder_holds(self, b, 0)) return ZERO;
    return hwi_builder_holds(self, a, 1) ? b : hwi_builder_holds(self, b, 1) ? a : binary(self, HWI_MULTIPLY, a, b);
}

static int quotient(hwi_builder *self, int a, int b)
{
    return a == ZERO ? ZERO : binary(self, HWI_DIVIDE, a, b);
}

static int choice(hwi_builder *self, int condition, int a, int b)
{
    if (a == b) return a;
    const int zero = number(self, 0);
    return hwi_build_operation(self, HWI_SELECT, condition, a == ZERO ? zero : a, b == ZERO ? zero : b);
}

/* slope * factor, where a factor of 0 overrules a steep slope. */
static int scaled(hwi_builder *self, int slope, bool is_steep, int factor)
{
    const int plain = product(self, slope, factor);
    return is_steep && plain != ZERO ? choice(self, binary(self, HWI_EQUAL, factor, number(self, 0)), ZERO, plain)
                                     : plain;
}

static int inverse(hwi_builder *self, int a)
{
    return quotient(self, number(self, 1), a);
}

static int square(hwi_builder *self, int a)
{
    return binary(self, HWI_MULTIPLY, a, a);
}

/* (1 - a) (1 + a), which keeps its digits near 1. */
static int one_less_square(hwi_builder *self, int a)
{
    const int one = number(self, 1);
    return binary(self, HWI_MULTIPLY, binary(self, HWI_SUBTRACT, one, a), sum(self, one, a));
}

static int gaussian(hwi_builder *self, double height, int a)
{
    return product(self, number(self, height), unary(self, HWI_EXP, negated(self, square(self, a))));
}

/* Of a node with one operand, by that operand. */
static int outer_slope(hwi_builder *self, const hwi_node *node, int a, int value)
{
    const int one = number(self, 1);
    switch (node->operation) {
    case HWI_NEGATE: return number(self, -1);
    case HWI_ABS: return choice(self, binary(self, HWI_LESS, a, number(self, 0)), number(self, -1), one);
    case HWI_SQRT: return quotient(self, number(self, 0.5), value);
    case HWI_SINGLE: return one;
    case HWI_EXP: return value;
    case HWI_LOG: return inverse(self, a);
    case HWI_LOG2: return quotient(self, number(self, M_LOG2E), a);
    case HWI_LOG10: return quotient(self, number(self, M_LOG10E), a);
    case HWI_SIN: return unary(self, HWI_COS, a);
    case HWI_COS: return negated(self, unary(self, HWI_SIN, a));
    case HWI_TAN: return sum(self, one, square(self, value));
    case HWI_ASIN: return inverse(self, unary(self, HWI_SQRT, one_less_square(self, a)));
    case HWI_ACOS: return negated(self, inverse(self, unary(self, HWI_SQRT, one_less_square(self, a))));
    case HWI_ATAN: return inverse(self, sum(self, one, square(self, a)));
    case HWI_SINH: return unary(self, HWI_COSH, a);
    case HWI_COSH: return unary(self, HWI_SINH, a);
    case HWI_TANH: return one_less_square(self, value);
    case HWI_ASINH: return inverse(self, binary(self, HWI_HYPOT, one, a));
    case HWI_ACOSH: return inverse(self, unary(self, HWI_SINH, value));
    case HWI_ATANH: return inverse(self, one_less_square(self, a));
    case HWI_ERF: return gaussian(self, M_2_SQRTPI, a);
    case HWI_ERFC: return gaussian(self, -M_2_SQRTPI, a);
    case HWI_TABLE: return hwi_build_table(self, HWI_TABLE_SLOPE, node->table, a);
    default: return ZERO;
    }
}

static bool is_root(hwi_operation operation)
{
    return operation == HWI_SQRT || operation == HWI_POWER || operation == HWI_ASIN || operation == HWI_ACOS ||
           operation == HWI_ACOSH;
}

static int chain(hwi_builder *self, hwi_operation operation, int outer, dual inner)
{
    if (is_root(operation)) return scaled(self, outer, true, inner.slope);
    return scaled(self, inner.slope, inner.is_steep, outer);
}

static int power_slope(hwi_builder *self, dual base, dual exponent, int value)
{
    const int lower = binary(self, HWI_POWER, base.value, binary(self, HWI_SUBTRACT, exponent.value, number(self, 1)));
    const int by_base = chain(self, HWI_POWER, scaled(self, lower, true, exponent.value), base);
    if (exponent.slope == ZERO) return by_base;
    const int by_exponent = scaled(self, unary(self, HWI_LOG, base.value), true, value);
    return sum(self, by_base, scaled(self, by_exponent, true, exponent.slope));
}

/* At the cone's tip it is the slope on the way out. */
static int hypotenuse_slope(hwi_builder *self, dual a, dual b, int value)
{
    const int zero = number(self, 0);
    const int outwards = binary(self, HWI_HYPOT, a.slope == ZERO ? zero : a.slope, b.slope == ZERO ? zero : b.slope);
    const int along = sum(self, scaled(self, a.slope, a.is_steep, a.value), scaled(self, b.slope, b.is_steep, b.value));
    return choice(self, binary(self, HWI_EQUAL, value, zero), outwards, quotient(self, along, value));
}

static int slope_of(hwi_builder *self, const hwi_node *node, const dual operands[3], int value)
{
    const dual a = operands[0], b = operands[1];
    switch (node->operation) {
    case HWI_ADD: return sum(self, a.slope, b.slope);
    case HWI_SUBTRACT: return sum(self, a.slope, negated(self, b.slope));
    case HWI_MULTIPLY:
        return sum(self, scaled(self, a.slope, a.is_steep, b.value), scaled(self, b.slope, b.is_steep, a.value));
    case HWI_DIVIDE:
        return quotient(self, sum(self, a.slope, negated(self, scaled(self, b.slope, b.is_steep, value))), b.value);
    case HWI_POWER: return power_slope(self, a, b, value);
    case HWI_MOD:
        return sum(self, a.slope,
                   negated(self, product(self, unary(self, HWI_FLOOR, quotient(self, a.value, b.value)), b.slope)));
    case HWI_HYPOT: return hypotenuse_slope(self, a, b, value);
    case HWI_ATAN2:
        return quotient(self,
                        sum(self, product(self, b.value, a.slope), negated(self, product(self, a.value, b.slope))),
                        sum(self, square(self, a.value), square(self, b.value)));
    case HWI_MIN: return choice(self, binary(self, HWI_LESS, b.value, a.value), b.slope, a.slope);
    case HWI_MAX: return choice(self, binary(self, HWI_LESS, a.value, b.value), b.slope, a.slope);
    case HWI_SELECT: return choice(self, a.value, b.slope, operands[2].slope);
    default: return chain(self, node->operation, outer_slope(self, node, a.value, value), a);
    }
}

int hwi_build_slope(hwi_builder *builder, int position, int operand)
{
    const hwi_node node = builder->graph.nodes[position];
    dual operands[3];
    for (int which = 0; which < 3; which++)
        operands[which] = (dual){node.operands[which], which == operand ? number(builder, 1) : ZERO, false};
    const int slope = slope_of(builder, &node, operands, position);
    return slope == ZERO ? number(builder, 0) : slope;
}

static dual differentiate(hwi_builder *self, const hwi_node *node, const dual *earlier, int variable)
{
    dual operands[3] = {{0}}, own = {.slope = ZERO, .is_steep = is_root(node->operation)};
    bool varies = false;
    for (int which = 0; which < hwi_operand_count(node->operation); which++) {
        operands[which] = earlier[node->operands[which]];
        varies |= operands[which].slope != ZERO;
        own.is_steep |= operands[which].is_steep;
    }
    own.value = hwi_build_like(self, node, (const int[]){operands[0].value, operands[1].value, operands[2].value});
    if (varies) own.slope = slope_of(self, node, operands, own.value);
    if (node->operation == HWI_VARIABLE && hwi_variable_number(node) == variable) own.slope = number(self, 1);
    if (own.slope != ZERO && hwi_builder_holds(self, own.slope, 0)) own.slope = ZERO;
    own.is_steep &= own.slope != ZERO;
    return own;
}

hw_status hw_expression_derivative(const hw_expression *expression, int variable, hw_expression **derivative)
{
    *derivative = NULL;
    HW_TRY(hwi_check_variable(variable));
    const hwi_graph *graph = hwi_expression_graph(expression);
    dual *duals = calloc(graph->count, sizeof *duals);
    if (!duals) return hwi_out_of_memory("an expression");
    hwi_builder builder = {0};
    for (int i = 0; i < graph->count; i++) duals[i] = differentiate(&builder, &graph->nodes[i], duals, variable);
    const int slope = duals[graph->count - 1].slope;
    const hw_status status = hwi_builder_express(&builder, slope == ZERO ? number(&builder, 0) : slope, derivative);
    hwi_builder_release(&builder);
    free(duals);
    return status;
}
