#include "quadrature/factors.h"

#include <stdlib.h>
#include <string.h>

/* A sum is followed through this many nodes. Shared nodes could otherwise take exponential time. */
enum { MOST_ADDENDS = 64 };

static int append_node(hwi_factoring *self, hwi_node node)
{
    if (self->graph.count == self->capacity && !self->out_of_memory) {
        hwi_node *grown = realloc(self->graph.nodes, 2 * (size_t)self->capacity * sizeof *grown);
        self->out_of_memory = !grown;
        if (grown) self->graph.nodes = grown;
        if (grown) self->capacity *= 2;
    }
    if (self->out_of_memory) return 0;
    for (int which = 0; which < hwi_operand_count(node.operation); which++)
        node.variables |= self->graph.nodes[node.operands[which]].variables;
    self->graph.nodes[self->graph.count] = node;
    return self->graph.count++;
}

int hwi_factoring_append(hwi_factoring *self, hwi_operation operation, int first, int second)
{
    return append_node(self, (hwi_node){operation, 0, {first, second, operation == HWI_SELECT ? self->zero : 0}, {0}});
}

int hwi_factoring_join(hwi_factoring *self, hwi_operation operation, int first, int second)
{
    if (second == self->one && operation != HWI_SELECT) return first;
    if (first == self->one && operation != HWI_DIVIDE) return second;
    return hwi_factoring_append(self, operation, first, second);
}

hwi_factors hwi_factors_all(int position)
{
    hwi_factors all;
    for (int group = 0; group <= HWI_MIXED; group++) all.of[group] = position;
    return all;
}

hwi_factors hwi_factors_combine(hwi_factoring *self, hwi_operation operation, hwi_factors a, hwi_factors b)
{
    for (int group = 0; group <= HWI_MIXED; group++)
        a.of[group] = hwi_factoring_join(self, operation, a.of[group], b.of[group]);
    return a;
}

static int group_of(const hwi_factoring *self, int position)
{
    int group = 0;
    while (group < HWI_GROUPS && self->graph.nodes[position].variables & ~self->groups[group]) group++;
    return group;
}

/* Whether a factor can multiply a node of any group, and leave it in that group. */
static bool is_scalar(const hwi_factoring *self, int position)
{
    return !(self->graph.nodes[position].variables & ~(self->groups[0] & self->groups[1]));
}

typedef struct {
    hwi_factoring *factoring;
    hwi_factors parts;
    int visits;
} summation;

static void add_part(summation *self, int position, int scale)
{
    hwi_factoring *all = self->factoring;
    int *part = &self->parts.of[group_of(all, position)];
    const int scaled = hwi_factoring_join(all, HWI_MULTIPLY, scale, position);
    *part = *part == all->zero ? scaled : hwi_factoring_append(all, HWI_ADD, *part, scaled);
}

/* Add scale * node, or scale * node^2. The square is followed as far as a distance, as in (hypot(x, y) / r)^2. */
static void gather(summation *self, int position, int scale, bool squared)
{
    hwi_factoring *all = self->factoring;
    const hwi_node node = all->graph.nodes[position];
    const int a = node.operands[0], b = node.operands[1];
    const bool opens = group_of(all, position) == HWI_MIXED && self->visits++ < MOST_ADDENDS;
    const hwi_operation operation = opens ? node.operation : HWI_NUMBER;
    const bool scales = operation == HWI_MULTIPLY || operation == HWI_DIVIDE;
    if (scales && (is_scalar(all, b) || (operation == HWI_MULTIPLY && is_scalar(all, a)))) {
        const int scalar = is_scalar(all, b) ? b : a;
        for (int times = 0; times <= squared; times++) scale = hwi_factoring_join(all, operation, scale, scalar);
        gather(self, scalar == b ? a : b, scale, squared);
    } else if (squared && operation == HWI_HYPOT) {
        gather(self, a, scale, true);
        gather(self, b, scale, true);
    } else if (squared) {
        if (operation == HWI_SQRT) gather(self, a, scale, false);
        if (operation != HWI_SQRT) add_part(self, hwi_factoring_append(all, HWI_MULTIPLY, position, position), scale);
    } else if (operation == HWI_MULTIPLY && a == b) {
        gather(self, a, scale, true);
    } else if (operation == HWI_ADD || operation == HWI_SUBTRACT) {
        gather(self, a, scale, false);
        gather(self, b, operation == HWI_ADD ? scale : hwi_factoring_append(all, HWI_NEGATE, scale, 0), false);
    } else if (operation == HWI_NEGATE) {
        gather(self, a, hwi_factoring_append(all, HWI_NEGATE, scale, 0), false);
    } else {
        add_part(self, position, scale);
    }
}

hwi_factors hwi_factoring_addends(hwi_factoring *self, int position)
{
    summation sum = {self, hwi_factors_all(self->zero), 0};
    gather(&sum, position, self->one, false);
    return sum.parts;
}

static hwi_factors factor_exponential(hwi_factoring *self, int exponent)
{
    hwi_factors parts = hwi_factoring_addends(self, exponent);
    for (int *part = parts.of; part <= parts.of + HWI_MIXED; part++)
        *part = *part == self->zero ? self->one : hwi_factoring_append(self, HWI_EXP, *part, 0);
    return parts;
}

static void factor_mixed(hwi_factoring *self, int position)
{
    const hwi_node node = self->graph.nodes[position];
    const int a = node.operands[0], b = node.operands[1], c = node.operands[2];
    hwi_factors *plain = &self->plain[position], *negated = &self->negated[position];
    switch (node.operation) {
    case HWI_MULTIPLY:
    case HWI_DIVIDE:
    case HWI_AND: *plain = hwi_factors_combine(self, node.operation, self->plain[a], self->plain[b]); break;
    case HWI_OR: *negated = hwi_factors_combine(self, HWI_AND, self->negated[a], self->negated[b]); break;
    case HWI_NOT:
        *plain = self->negated[a];
        *negated = self->plain[a];
        break;
    case HWI_NEGATE:
        *plain = self->plain[a];
        plain->of[0] = hwi_factoring_append(self, HWI_NEGATE, plain->of[0], 0);
        break;
    case HWI_SELECT:
        if (hwi_factoring_is_zero(self, c))
            *plain = hwi_factors_combine(self, HWI_SELECT, self->plain[a], self->plain[b]);
        else if (hwi_factoring_is_zero(self, b))
            *plain = hwi_factors_combine(self, HWI_SELECT, self->negated[a], self->plain[c]);
        break;
    case HWI_EXP:
        if (self->rules & HWI_SPLIT_EXPONENTIALS) *plain = factor_exponential(self, a);
        break;
    default: break;
    }
}

hw_status hwi_factoring_compute(hwi_factoring *self, const hwi_graph *graph)
{
    self->capacity = 4 * graph->count;
    self->graph = (hwi_graph){malloc(self->capacity * sizeof *graph->nodes), graph->count};
    self->plain = calloc(graph->count, sizeof *self->plain);
    self->negated = calloc(graph->count, sizeof *self->negated);
    if (!self->graph.nodes || !self->plain || !self->negated) return hwi_out_of_memory("an expression");
    memcpy(self->graph.nodes, graph->nodes, graph->count * sizeof *graph->nodes);
    self->zero = append_node(self, (hwi_node){.operation = HWI_NUMBER, .number = 0});
    self->one = append_node(self, (hwi_node){.operation = HWI_NUMBER, .number = 1});
    for (int position = 0; position < graph->count; position++) {
        const int group = group_of(self, position);
        self->plain[position] = self->negated[position] = hwi_factors_all(self->one);
        self->plain[position].of[group] = position;
        self->negated[position].of[group] = hwi_factoring_append(self, HWI_NOT, position, 0);
        if (group == HWI_MIXED) factor_mixed(self, position);
    }
    return HW_OK;
}

void hwi_factoring_release(hwi_factoring *self)
{
    free(self->graph.nodes);
    free(self->plain);
    free(self->negated);
}

/* Returns how many nodes are needed. */
static int mark_needed(const hwi_node *nodes, int root, int *needed)
{
    int count = needed[root] = 1;
    for (int position = root; position >= 0; position--)
        for (int which = 0; needed[position] && which < hwi_operand_count(nodes[position].operation); which++) {
            count += !needed[nodes[position].operands[which]];
            needed[nodes[position].operands[which]] = true;
        }
    return count;
}

hw_status hwi_factoring_extract(const hwi_factoring *self, int root, hwi_graph *graph)
{
    int *moved_to = self->out_of_memory ? NULL : calloc(root + 1, sizeof *moved_to);
    *graph = (hwi_graph){0};
    if (moved_to) graph->nodes = malloc(mark_needed(self->graph.nodes, root, moved_to) * sizeof *graph->nodes);
    for (int position = 0; graph->nodes && position <= root; position++) {
        if (!moved_to[position]) continue;
        hwi_node node = self->graph.nodes[position];
        for (int which = 0; which < hwi_operand_count(node.operation); which++)
            node.operands[which] = moved_to[node.operands[which]];
        moved_to[position] = graph->count;
        graph->nodes[graph->count++] = node;
    }
    free(moved_to);
    return graph->nodes ? HW_OK : hwi_out_of_memory("an expression");
}
