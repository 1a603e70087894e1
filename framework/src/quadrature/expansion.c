/* Sums and choices are opened from the top, down to nodes that have no mixed factor. Two sums are never multiplied
 * out: the terms of (x - t)^2 can be far larger than their sum, and so would their errors be. */
#include "quadrature/expansion.h"

#include <stdlib.h>

/* A graph that takes more is left as one term. */
enum { MOST_TERMS = 1024, MOST_VISITS = 4 * MOST_TERMS };

/* What encloses a node: `where ? scale * node : 0`. Neither has a mixed factor. */
typedef struct {
    hwi_factors scale, where;
} enclosure;

static bool is_separate(const hwi_expansion *self, hwi_factors factors)
{
    return factors.of[HWI_MIXED] == self->nodes.one;
}

static int join_groups(hwi_factoring *nodes, hwi_operation operation, hwi_factors factors)
{
    int joined = nodes->one;
    for (int group = 0; group <= HWI_MIXED; group++)
        joined = hwi_factoring_join(nodes, operation, joined, factors.of[group]);
    return joined;
}

static void add_term(hwi_expansion *self, enclosure around, hwi_factors factors, int whole)
{
    hwi_factoring *nodes = &self->nodes;
    if (self->count == MOST_TERMS) {
        self->visits = MOST_VISITS;
        return;
    }
    factors = hwi_factors_combine(nodes, HWI_MULTIPLY, around.scale, factors);
    whole = hwi_factoring_join(nodes, HWI_MULTIPLY, join_groups(nodes, HWI_MULTIPLY, around.scale), whole);
    self->terms[self->count++] =
        (hwi_term){hwi_factors_combine(nodes, HWI_SELECT, around.where, factors),
                   hwi_factoring_join(nodes, HWI_SELECT, join_groups(nodes, HWI_AND, around.where), whole)};
}

static enclosure negative(hwi_expansion *self, enclosure around)
{
    around.scale.of[0] = hwi_factoring_append(&self->nodes, HWI_NEGATE, around.scale.of[0], 0);
    return around;
}

static void expand(hwi_expansion *self, int position, enclosure around);

/* `holds` and `fails` are a condition's factors and its negation's, of which one has no mixed factor. The negation of
 * a && b is taken as two regions that do not overlap: !a, and a && !b. */
static void expand_where(hwi_expansion *self, int position, enclosure around, hwi_factors holds, hwi_factors fails)
{
    hwi_factoring *nodes = &self->nodes;
    if (is_separate(self, holds)) {
        around.where = hwi_factors_combine(nodes, HWI_AND, around.where, holds);
        expand(self, position, around);
        return;
    }
    for (int group = 0; group < HWI_GROUPS; group++) {
        if (fails.of[group] == nodes->one) continue;
        const int before = around.where.of[group], not_this = hwi_factoring_append(nodes, HWI_NOT, fails.of[group], 0);
        around.where.of[group] = hwi_factoring_join(nodes, HWI_AND, before, not_this);
        expand(self, position, around);
        around.where.of[group] = hwi_factoring_join(nodes, HWI_AND, before, fails.of[group]);
    }
}

/* These three return whether they could open the node. */

static bool expand_choice(hwi_expansion *self, const hwi_node *node, enclosure around)
{
    const hwi_factors holds = self->nodes.plain[node->operands[0]], fails = self->nodes.negated[node->operands[0]];
    if (!is_separate(self, holds) && !is_separate(self, fails)) return false;
    expand_where(self, node->operands[1], around, holds, fails);
    expand_where(self, node->operands[2], around, fails, holds);
    return true;
}

static bool expand_product(hwi_expansion *self, const hwi_node *node, enclosure around)
{
    for (int side = 1; side >= (node->operation == HWI_DIVIDE); side--) {
        const hwi_factors factors = self->nodes.plain[node->operands[side]];
        if (!is_separate(self, factors)) continue;
        around.scale = hwi_factors_combine(&self->nodes, node->operation, around.scale, factors);
        expand(self, node->operands[!side], around);
        return true;
    }
    return false;
}

/* sin(a + b) = sin a cos b + cos a sin b, and cos(a + b) = cos a cos b - sin a sin b. It is for two groups. */
static bool expand_wave(hwi_expansion *self, const hwi_node *node, enclosure around)
{
    hwi_factoring *nodes = &self->nodes;
    const hwi_factors angles = hwi_factoring_addends(nodes, node->operands[0]);
    if (angles.of[HWI_MIXED] != nodes->zero) return false;
    for (int second = 0; second < 2; second++) {
        hwi_factors factors = hwi_factors_all(nodes->one);
        const bool sine = (node->operation == HWI_SIN) != second;
        factors.of[0] = hwi_factoring_append(nodes, sine ? HWI_SIN : HWI_COS, angles.of[0], 0);
        factors.of[1] = hwi_factoring_append(nodes, second ? HWI_SIN : HWI_COS, angles.of[1], 0);
        add_term(self, second && sine ? negative(self, around) : around, factors,
                 join_groups(nodes, HWI_MULTIPLY, factors));
    }
    return true;
}

static bool open_node(hwi_expansion *self, hwi_node node, enclosure around)
{
    switch (node.operation) {
    case HWI_ADD:
    case HWI_SUBTRACT:
        expand(self, node.operands[0], around);
        expand(self, node.operands[1], node.operation == HWI_ADD ? around : negative(self, around));
        return true;
    case HWI_NEGATE: expand(self, node.operands[0], negative(self, around)); return true;
    case HWI_MULTIPLY:
    case HWI_DIVIDE: return expand_product(self, &node, around);
    case HWI_SELECT: return expand_choice(self, &node, around);
    case HWI_SIN:
    case HWI_COS: return self->nodes.rules & HWI_SPLIT_WAVES && expand_wave(self, &node, around);
    default: return false;
    }
}

static void expand(hwi_expansion *self, int position, enclosure around)
{
    if (self->visits++ >= MOST_VISITS || hwi_factoring_is_zero(&self->nodes, position)) return;
    const hwi_factors factors = self->nodes.plain[position];
    if (is_separate(self, factors) || !open_node(self, self->nodes.graph.nodes[position], around))
        add_term(self, around, factors, position);
}

hw_status hwi_expansion_compute(hwi_expansion *self, const hwi_graph *graph)
{
    HW_TRY(hwi_factoring_compute(&self->nodes, graph));
    if (!(self->terms = malloc(MOST_TERMS * sizeof *self->terms))) return hwi_out_of_memory("an expression");
    const int root = graph->count - 1;
    expand(self, root, (enclosure){hwi_factors_all(self->nodes.one), hwi_factors_all(self->nodes.one)});
    if (self->visits >= MOST_VISITS) {
        self->terms[0] = (hwi_term){self->nodes.plain[root], root};
        self->count = 1;
    }
    return self->nodes.out_of_memory ? hwi_out_of_memory("an expression") : HW_OK;
}

void hwi_expansion_release(hwi_expansion *self)
{
    hwi_factoring_release(&self->nodes);
    free(self->terms);
}
