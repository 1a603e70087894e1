#include "quadrature/switches.h"

#include "expression/table.h"

#include <string.h>

static bool is_staircase(hwi_operation operation)
{
    return operation >= HWI_FLOOR && operation <= HWI_RINT;
}

hwi_switch hwi_switch_describe(const hwi_workspace *work, const hwi_graph *graph, int position)
{
    const hwi_node *node = &graph->nodes[position];
    const hwi_operation operation = node->operation;
    const bool kinks = operation == HWI_ABS || operation == HWI_MIN || operation == HWI_MAX;
    hwi_switch self = {position, work->bounds[position].axes, !kinks, {0, 1}};
    if (is_staircase(operation)) self.pieces = work->bounds[position].value;
    if (hwi_is_table(operation)) {
        const hwi_interval argument = work->bounds[node->operands[0]].value;
        self.jumps = operation == HWI_TABLE_SLOPE || hwi_table_summarise(node->table, argument, false).jumps;
        self.pieces =
            (hwi_interval){hwi_table_find(node->table, argument.lo), hwi_table_find(node->table, argument.hi)};
    }
    if (operation != HWI_MOD) return self;
    const hwi_interval ratio =
        hwi_quotient(work->bounds[node->operands[0]].value, work->bounds[node->operands[1]].value);
    self.pieces = (hwi_interval){floor(ratio.lo), floor(ratio.hi)};
    return self;
}

/* Nodes that stand for the one at `position`, and follow the same nodes. */
typedef struct {
    int position, count;
    hwi_node nodes[HWI_TABLE_NODES];
} replacement;

static int append(replacement *self, hwi_operation operation, int first, int second, double number)
{
    self->nodes[self->count] = (hwi_node){operation, 0, {first, second}, {number}};
    return self->position + self->count++;
}

static int append_number(replacement *self, double number)
{
    return append(self, HWI_NUMBER, 0, 0, number);
}

static void append_copy(replacement *self, int original)
{
    append(self, HWI_ADD, original, append_number(self, 0), 0);
}

static void append_remainder(replacement *self, const hwi_node *mod, double periods)
{
    const int whole = append(self, HWI_MULTIPLY, append_number(self, periods), mod->operands[1], 0);
    append(self, HWI_SUBTRACT, mod->operands[0], whole, 0);
}

/* The side of a comparison that is a hypotenuse, if the other is a radius whose square is safe. Otherwise -1. */
static int hypotenuse_side(const hwi_graph *graph, const hwi_node *node)
{
    for (int side = 0; side < 2 && (node->operation == HWI_LESS || node->operation == HWI_LESS_EQUAL); side++) {
        const hwi_node *radius = &graph->nodes[node->operands[!side]];
        if (graph->nodes[node->operands[side]].operation == HWI_HYPOT && radius->operation == HWI_NUMBER &&
            radius->number > 1e-100 && radius->number < 1e100)
            return side;
    }
    return -1;
}

/* The squares have the same zeros, without the cone's tip that lies so close to a thin wire's surface. */
static void append_squares(replacement *self, const hwi_graph *graph, const hwi_node *node, int side)
{
    const int *legs = graph->nodes[node->operands[side]].operands;
    const double radius = graph->nodes[node->operands[!side]].number;
    const int first = append(self, HWI_MULTIPLY, legs[0], legs[0], 0);
    const int second = append(self, HWI_MULTIPLY, legs[1], legs[1], 0);
    const int sum = append(self, HWI_ADD, first, second, 0), square = append_number(self, radius * radius);
    append(self, HWI_SUBTRACT, side ? square : sum, side ? sum : square, 0);
}

/* `following` nodes after the replaced one are kept. Their sets of variables are put right when they are next pruned.
 */
static hwi_graph splice(hwi_workspace *work, const hwi_graph *graph, const replacement *new, int following)
{
    const hwi_graph made = hwi_graph_allocate(work, new->position + new->count + following);
    if (work->out_of_memory) return made;
    memcpy(made.nodes, graph->nodes, new->position * sizeof *made.nodes);
    memcpy(made.nodes + new->position, new->nodes, new->count * sizeof *made.nodes);
    for (int rest = 0; rest < following; rest++) {
        hwi_node *node = &made.nodes[new->position + new->count + rest];
        *node = graph->nodes[new->position + 1 + rest];
        for (int which = 0; which < hwi_operand_count(node->operation); which++)
            if (node->operands[which] >= new->position) node->operands[which] += new->count - 1;
    }
    return made;
}

hwi_graph hwi_switch_function(hwi_workspace *work, const hwi_graph *graph, const hwi_switch *self)
{
    const hwi_node *node = &graph->nodes[self->position];
    const hwi_operation operation = node->operation;
    const double middle = floor(self->pieces.lo / 2 + self->pieces.hi / 2);
    replacement new = {.position = self->position};
    if (operation == HWI_MOD) {
        append_remainder(&new, node, middle + 1);
    } else if (is_staircase(operation)) {
        const double step = middle + (operation == HWI_FLOOR ? 1 : operation == HWI_CEIL ? 0 : 0.5);
        append(&new, HWI_SUBTRACT, node->operands[0], append_number(&new, step), 0);
    } else if (hwi_is_table(operation)) {
        append(&new, HWI_SUBTRACT, node->operands[0], append_number(&new, node->table->pieces[(int)middle + 1].start),
               0);
    } else if (operation < HWI_ADD || operation == HWI_ATAN2) {
        append_copy(&new, node->operands[0]);
    } else if (hypotenuse_side(graph, node) >= 0) {
        append_squares(&new, graph, node, hypotenuse_side(graph, node));
    } else {
        append(&new, HWI_SUBTRACT, node->operands[0], node->operands[1], 0);
    }
    return splice(work, graph, &new, 0);
}

hwi_graph hwi_graph_replace_table(hwi_workspace *work, const hwi_graph *graph, int position,
                                  const hwi_polynomial *polynomial)
{
    replacement new = {.position = position};
    const int argument = graph->nodes[position].operands[0];
    const int offset = append(&new, HWI_SUBTRACT, argument, append_number(&new, polynomial->centre), 0);
    const int scaled = append(&new, HWI_MULTIPLY, offset, append_number(&new, polynomial->scale), 0);
    int sum = append_number(&new, polynomial->coefficients[polynomial->degree]);
    for (int power = polynomial->degree - 1; power >= 0; power--) {
        const int product = append(&new, HWI_MULTIPLY, sum, scaled, 0);
        sum = append(&new, HWI_ADD, product, append_number(&new, polynomial->coefficients[power]), 0);
    }
    return splice(work, graph, &new, graph->count - position - 1);
}

static hwi_polynomial line_of(const hwi_node *node, int number)
{
    const hwi_table_piece *piece = &node->table->pieces[number];
    if (node->operation == HWI_TABLE_SLOPE) return (hwi_polynomial){.coefficients = {piece->slope}};
    return (hwi_polynomial){1, piece->start, 1, {piece->value, piece->slope}};
}

hwi_graph hwi_switch_decide(hwi_workspace *work, const hwi_graph *graph, const hwi_switch *self, int side)
{
    const hwi_node *node = &graph->nodes[self->position];
    const double piece = side ? self->pieces.hi : self->pieces.lo;
    if (hwi_is_table(node->operation)) {
        const hwi_polynomial line = line_of(node, (int)piece);
        return hwi_graph_replace_table(work, graph, self->position, &line);
    }
    replacement new = {.position = self->position};
    if (node->operation == HWI_MOD)
        append_remainder(&new, node, piece);
    else if (node->operation == HWI_ABS && side)
        append(&new, HWI_NEGATE, node->operands[0], 0, 0);
    else if (!self->jumps)
        append_copy(&new, node->operands[side]);
    else
        append_number(&new, node->operation == HWI_SIGN ? 2 * side - 1 : piece);
    return splice(work, graph, &new, graph->count - self->position - 1);
}
