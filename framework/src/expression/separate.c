/* Factors such as a region times a power trace, whose means can be taken apart. */
#include "expression/graph.h"

#include <halowave/quadrature.h>
#include <stdlib.h>
#include <string.h>

enum { WITHOUT, ALONE, NONE = -1 };

/* The positions of a node's two factors, or NONE twice. */
typedef struct {
    int of[2];
} factors;

typedef struct {
    hwi_graph graph; /* the original nodes, and then new ones */
    int one;
    factors *plain, *negated; /* by original node; the second are of NOT the node, for conditions */
} builder;

static int append(builder *self, hwi_operation operation, int first, int second, int third)
{
    hwi_node node = {operation, 0, {first, second, third}, 0};
    for (int which = 0; which < hwi_operand_count(operation); which++)
        node.variables |= self->graph.nodes[node.operands[which]].variables;
    self->graph.nodes[self->graph.count] = node;
    return self->graph.count++;
}

static factors combine(builder *self, hwi_operation operation, factors a, factors b, int otherwise)
{
    if (a.of[0] == NONE || b.of[0] == NONE) return (factors){{NONE, NONE}};
    for (int side = WITHOUT; side <= ALONE; side++) {
        const bool keeps_first = b.of[side] == self->one && operation != HWI_SELECT;
        const bool keeps_second = a.of[side] == self->one && operation != HWI_DIVIDE;
        if (!keeps_first)
            a.of[side] = keeps_second ? b.of[side] : append(self, operation, a.of[side], b.of[side], otherwise);
    }
    return a;
}

static bool is_zero(const builder *self, int position)
{
    return self->graph.nodes[position].operation == HWI_NUMBER && self->graph.nodes[position].number == 0;
}

static void factor_mixed(builder *self, int position)
{
    const hwi_node node = self->graph.nodes[position];
    const int a = node.operands[0], b = node.operands[1], c = node.operands[2];
    factors *plain = &self->plain[position], *negated = &self->negated[position];
    *plain = *negated = (factors){{NONE, NONE}};
    switch (node.operation) {
    case HWI_MULTIPLY:
    case HWI_DIVIDE:
    case HWI_AND: *plain = combine(self, node.operation, self->plain[a], self->plain[b], 0); break;
    case HWI_OR: *negated = combine(self, HWI_AND, self->negated[a], self->negated[b], 0); break;
    case HWI_NOT:
        *plain = self->negated[a];
        *negated = self->plain[a];
        break;
    case HWI_NEGATE:
        *plain = self->plain[a];
        if (plain->of[WITHOUT] != NONE) plain->of[WITHOUT] = append(self, HWI_NEGATE, plain->of[WITHOUT], 0, 0);
        break;
    case HWI_SELECT:
        if (is_zero(self, c))
            *plain = combine(self, HWI_SELECT, self->plain[a], self->plain[b], c);
        else if (is_zero(self, b))
            *plain = combine(self, HWI_SELECT, self->negated[a], self->plain[c], b);
        break;
    default: break;
    }
}

static void factor_all(builder *self, int count, uint32_t variable)
{
    self->one = append(self, HWI_NUMBER, 0, 0, 0);
    self->graph.nodes[self->one].number = 1;
    for (int position = 0; position < count; position++) {
        const uint32_t variables = self->graph.nodes[position].variables;
        if (variables & variable && variables != variable) {
            factor_mixed(self, position);
            continue;
        }
        self->plain[position] = self->negated[position] = (factors){{self->one, self->one}};
        self->plain[position].of[variables == variable] = position;
        self->negated[position].of[variables == variable] = append(self, HWI_NOT, position, 0, 0);
    }
}

/* The nodes that `root` needs, as an expression. `scratch` has room for an int a node. */
static hw_status extract(const hwi_graph *graph, int root, int *scratch, hw_expression **expression)
{
    hwi_graph kept = {malloc((root + 1) * sizeof *kept.nodes), 0};
    if (!kept.nodes) return hwi_out_of_memory("an expression");
    for (int position = 0; position <= root; position++) scratch[position] = position == root;
    for (int position = root; position >= 0; position--)
        for (int which = 0; scratch[position] && which < hwi_operand_count(graph->nodes[position].operation); which++)
            scratch[graph->nodes[position].operands[which]] = true;
    for (int position = 0; position <= root; position++) {
        if (!scratch[position]) continue;
        hwi_node node = graph->nodes[position];
        for (int which = 0; which < hwi_operand_count(node.operation); which++)
            node.operands[which] = scratch[node.operands[which]];
        scratch[position] = kept.count;
        kept.nodes[kept.count++] = node;
    }
    const hw_status status = hwi_expression_from_graph(&kept, expression);
    free(kept.nodes);
    return status;
}

static hw_status separate(builder *self, const hwi_graph *graph, uint32_t variable, int *scratch,
                          hw_expression *made[2])
{
    memcpy(self->graph.nodes, graph->nodes, graph->count * sizeof *graph->nodes);
    factor_all(self, graph->count, variable);
    const factors whole = self->plain[graph->count - 1];
    for (int side = WITHOUT; side <= ALONE && whole.of[side] != NONE; side++)
        HW_TRY(extract(&self->graph, whole.of[side], scratch, &made[side]));
    return HW_OK;
}

hw_status hw_expression_separate(const hw_expression *expression, int variable, hw_expression **without,
                                 hw_expression **alone)
{
    *without = *alone = NULL;
    if (variable < 0 || variable > 31) return hw_error_set(HW_ERR_ARGUMENT, "an expression has variables 0 to 31.");
    const hwi_graph *graph = hwi_expression_graph(expression);
    const size_t room = 3 * (size_t)graph->count + 1;
    builder self = {{malloc(room * sizeof(hwi_node)), graph->count},
                    .plain = calloc(graph->count, sizeof(factors)),
                    .negated = calloc(graph->count, sizeof(factors))};
    int *scratch = malloc(room * sizeof *scratch);
    hw_expression *made[2] = {NULL, NULL};
    const hw_status status = self.graph.nodes && self.plain && self.negated && scratch
                                 ? separate(&self, graph, UINT32_C(1) << variable, scratch, made)
                                 : hwi_out_of_memory("an expression");
    if (status == HW_OK) {
        *without = made[WITHOUT];
        *alone = made[ALONE];
    } else {
        hw_expression_destroy(made[WITHOUT]);
    }
    free(self.graph.nodes);
    free(self.plain);
    free(self.negated);
    free(scratch);
    return status;
}
