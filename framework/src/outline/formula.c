/* Making formulas, from a graph and from each other. */
#include "outline/formula.h"

#include <stdlib.h>

enum { MOST_TERMS_OF_A_NODE = HWI_DEEPEST_ROOT + 7 };

int hwi_formula_append(hwi_formula *formula, hwi_operation operation, int a, int b, int c)
{
    const int position = formula->count++, operands = hwi_operand_count(operation);
    formula->items[position] = (hwi_term){.branches = HWI_EVERYTHING,
                                          .operands = {a, operands > 1 ? b : a, c},
                                          .origin = position,
                                          .same_as = position,
                                          .operation = operation,
                                          .operand_count = operands};
    for (int which = 0; which < operands; which++)
        formula->items[position].axes |= formula->items[formula->items[position].operands[which]].axes;
    return position;
}

static int append_leaf(hwi_formula *formula, const hwi_node *node, int dimensions)
{
    const int variable = node->operation == HWI_VARIABLE ? hwi_variable_number(node) : -1;
    const bool varies = variable >= 3 || (variable >= 0 && variable < dimensions);
    hwi_term *term = &formula->items[hwi_formula_append(formula, varies ? HWI_VARIABLE : HWI_NUMBER, 0, 0, 0)];
    term->variable = variable;
    term->axes = varies && variable < 3 ? 1U << variable : 0;
    term->value.lo = term->value.hi = variable < 0 ? node->number : 0;
    return term->origin;
}

/* The poles of a tangent, and the jumps of a remainder by a varying period, become those of simpler switches. */
static int append_node(hwi_formula *formula, const hwi_node *node, const int *positions)
{
    const int a = positions[node->operands[0]], b = positions[node->operands[1]];
    if (node->operation == HWI_LESS || node->operation == HWI_LESS_EQUAL)
        return hwi_formula_append_comparison(formula, node->operation, a, b);
    if (node->operation == HWI_TAN) {
        const int sine = hwi_formula_append(formula, HWI_SIN, a, 0, 0);
        return hwi_formula_append(formula, HWI_DIVIDE, sine, hwi_formula_append(formula, HWI_COS, a, 0, 0), 0);
    }
    if (node->operation == HWI_MOD && formula->items[b].axes) {
        const int periods =
            hwi_formula_append(formula, HWI_FLOOR, hwi_formula_append(formula, HWI_DIVIDE, a, b, 0), 0, 0);
        return hwi_formula_append(formula, HWI_SUBTRACT, a, hwi_formula_append(formula, HWI_MULTIPLY, periods, b, 0),
                                  0);
    }
    const int position = hwi_formula_append(formula, node->operation, a, b, positions[node->operands[2]]);
    if (hwi_is_table(node->operation)) hwi_table_retain(formula->items[position].table = node->table);
    return position;
}

hw_status hwi_formula_create(const hwi_graph *graph, int dimensions, hwi_formula *formula)
{
    *formula = (hwi_formula){.capacity = MOST_TERMS_OF_A_NODE * graph->count};
    int *positions = calloc((size_t)graph->count, sizeof *positions);
    if (positions) formula->items = malloc((size_t)formula->capacity * sizeof *formula->items);
    for (int i = 0; formula->items && i < graph->count; i++) {
        const hwi_node *node = &graph->nodes[i];
        positions[i] = hwi_operand_count(node->operation) ? append_node(formula, node, positions)
                                                          : append_leaf(formula, node, dimensions);
    }
    free(positions);
    return formula->items ? HW_OK : hwi_out_of_memory("an outline");
}

void hwi_formula_release(hwi_formula *formula)
{
    for (int i = 0; i < formula->count; i++)
        if (hwi_is_table(formula->items[i].operation)) hwi_table_release(formula->items[i].table);
    free(formula->items);
}

void hwi_formula_extract(const hwi_term *terms, int result, int *marks, hwi_formula *formula)
{
    for (int i = 0; i <= result; i++) marks[i] = i == result;
    for (int i = result; i >= 0; i--)
        for (int which = 0; marks[i] && which < terms[i].operand_count; which++) marks[terms[i].operands[which]] = 1;
    formula->count = 0;
    for (int i = 0; i <= result; i++) {
        if (!marks[i]) continue;
        hwi_term *term = &formula->items[formula->count];
        *term = terms[i];
        marks[i] = term->same_as = formula->count++;
        for (int which = 0; which < term->operand_count; which++) term->operands[which] = marks[term->operands[which]];
        if (term->operand_count == 1) term->operands[1] = term->operands[0];
    }
}
