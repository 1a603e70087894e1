/* Where a table is read: at an unscaled variable, or beyond its last row.
 *
 * The latter is written as a condition in the one variable, and bisection with interval bounds finds where it first
 * holds. Conditions on other variables, or on the table itself, are taken to go either way. */
#include "expression/bounds.h"
#include "expression/builder.h"
#include "expression/table.h"

#include <float.h>
#include <stdlib.h>

/* Once so many nodes have been bounded, the intervals that are left are only sampled. */
enum { MOST_EFFORT = 4000000, SAMPLES = 1000, MOST_DEPTH = 1200 };

static const double rounding = 1e-12;

/* Positions in the builder, for a node of the expression. */
typedef struct {
    int copy; /* or -1, if it depends on another variable */
    bool reads_table;
    int may_be[2]; /* the conditions under which it may be 0, and may be something else */
    int matters;   /* the condition under which it may change the result */
} node_facts;

typedef struct {
    const hwi_graph *graph;
    const hwi_table *table;
    uint32_t variable;
    hwi_builder builder;
    node_facts *facts;
    int never, always;
} analysis;

static int build(analysis *self, hwi_operation operation, int a, int b)
{
    return hwi_build_operation(&self->builder, operation, a, b, 0);
}

static bool is_read(const analysis *self, const hwi_node *node)
{
    return hwi_is_table(node->operation) && node->table == self->table;
}

static void describe_zeros(analysis *self, const hwi_node *node, node_facts *own)
{
    const int *a = self->facts[node->operands[0]].may_be, *b = self->facts[node->operands[1]].may_be;
    const hwi_operation operation = node->operation;
    if (own->copy >= 0 && !own->reads_table && (hwi_is_condition(operation) || operation == HWI_NUMBER)) {
        own->may_be[0] = build(self, HWI_NOT, own->copy, 0);
        own->may_be[1] = build(self, HWI_NOT, own->may_be[0], 0);
    } else if (operation == HWI_AND || operation == HWI_MULTIPLY || operation == HWI_OR) {
        own->may_be[0] = build(self, operation == HWI_OR ? HWI_AND : HWI_OR, a[0], b[0]);
        own->may_be[1] = build(self, operation == HWI_OR ? HWI_OR : HWI_AND, a[1], b[1]);
    } else if (operation == HWI_NOT) {
        own->may_be[0] = a[1];
        own->may_be[1] = a[0];
    } else if (operation == HWI_SELECT) {
        const int *c = self->facts[node->operands[2]].may_be;
        own->may_be[1] = build(self, HWI_OR, build(self, HWI_AND, a[1], b[1]), build(self, HWI_AND, a[0], c[1]));
    }
}

static void describe_node(analysis *self, int position)
{
    const hwi_node *node = &self->graph->nodes[position];
    node_facts own = {-1, is_read(self, node), {self->always, self->always}, self->never};
    int operands[3] = {0};
    for (int which = 0; which < hwi_operand_count(node->operation); which++) {
        operands[which] = self->facts[node->operands[which]].copy;
        own.reads_table |= self->facts[node->operands[which]].reads_table;
    }
    if (!(node->variables & ~self->variable))
        own.copy = node->operation == HWI_VARIABLE ? hwi_build_variable(&self->builder, 0, 0)
                                                   : hwi_build_like(&self->builder, node, operands);
    describe_zeros(self, node, &own);
    self->facts[position] = own;
}

/* The condition under which the node's other operands do not hide this one. */
static int shows_operand(const analysis *self, const hwi_node *node, int which)
{
    const int *other = self->facts[node->operands[!which]].may_be;
    switch (node->operation) {
    case HWI_SELECT: return which == 0 ? self->always : other[which == 1];
    case HWI_MULTIPLY:
    case HWI_AND: return other[1];
    case HWI_OR: return other[0];
    default: return self->always;
    }
}

static int build_overrun(analysis *self)
{
    const hwi_interval rows = self->table->arguments;
    const int end = hwi_build_number(&self->builder, rows.hi + rounding * hwi_magnitude(rows));
    int overrun = self->never = hwi_build_number(&self->builder, 0);
    self->always = hwi_build_number(&self->builder, 1);
    for (int position = 0; position < self->graph->count; position++) describe_node(self, position);
    self->facts[self->graph->count - 1].matters = self->always;
    for (int position = self->graph->count - 1; position >= 0; position--) {
        const hwi_node *node = &self->graph->nodes[position];
        const int matters = self->facts[position].matters;
        for (int which = 0; which < hwi_operand_count(node->operation); which++) {
            node_facts *operand = &self->facts[node->operands[which]];
            operand->matters =
                build(self, HWI_OR, operand->matters, build(self, HWI_AND, matters, shows_operand(self, node, which)));
        }
        if (!is_read(self, node) || node->variables != self->variable) continue;
        const int is_beyond = build(self, HWI_LESS, end, self->facts[node->operands[0]].copy);
        overrun = build(self, HWI_OR, overrun, build(self, HWI_AND, matters, is_beyond));
    }
    return overrun;
}

typedef struct {
    hwi_graph condition;
    hwi_bound *bounds;
    double *values;
    int64_t effort;
    double at;
} search;

static bool holds_at(search *self, double at)
{
    self->at = at;
    return hwi_graph_value(&self->condition, &at, self->values) != 0;
}

static bool holds_within(search *self, double from, double to, int depth)
{
    hwi_bounds_compute(&self->condition, &(hwi_region){{from}, {to}}, (const double[HWI_AXES]){1}, NULL, HWI_OPEN_SEAMS,
                       self->bounds);
    if (self->bounds[self->condition.count - 1].value.hi == 0) return false;
    if (holds_at(self, from)) return true;
    const double middle = from / 2 + to / 2;
    if (!(from < middle && middle < to) || depth == MOST_DEPTH) return holds_at(self, to);
    if ((self->effort += self->condition.count) <= MOST_EFFORT)
        return holds_within(self, from, middle, depth + 1) || holds_within(self, middle, to, depth + 1);
    for (int sample = 1; sample <= SAMPLES; sample++)
        if (holds_at(self, from + (to / SAMPLES - from / SAMPLES) * sample)) return true;
    return false;
}

int hw_expression_overruns(const hw_expression *expression, const hw_expression *table, int variable, double from,
                           double to, double *at)
{
    const hwi_graph *graph = hwi_expression_graph(expression), *look_up = hwi_expression_graph(table);
    const hwi_node *root = &look_up->nodes[look_up->count - 1];
    if (!hwi_is_table(root->operation) || variable < 0 || variable >= HW_EXPRESSION_MAX_VARIABLES || !(from <= to))
        return 0;
    analysis reads = {graph, root->table, UINT32_C(1) << variable, .facts = calloc(graph->count, sizeof(node_facts))};
    search self = {0};
    if (reads.facts && hwi_builder_finish(&reads.builder, &(int){build_overrun(&reads)}, 1, &self.condition) == HW_OK) {
        self.bounds = malloc(self.condition.count * sizeof *self.bounds);
        self.values = malloc(self.condition.count * sizeof *self.values);
    }
    const bool found =
        self.bounds && self.values && holds_within(&self, hwi_greater(from, -DBL_MAX), hwi_lesser(to, DBL_MAX), 0);
    if (found && at) *at = self.at;
    free(self.bounds);
    free(self.values);
    hwi_graph_free(&self.condition);
    hwi_builder_release(&reads.builder);
    free(reads.facts);
    return found;
}

/* Whether a node is a variable, or one that constants shift, limit or repeat. */
static bool is_unscaled(const hwi_graph *graph, const hwi_node *node)
{
    while (node->operation != HWI_VARIABLE) {
        const hwi_operation operation = node->operation;
        const bool commutes = operation == HWI_ADD || operation == HWI_MIN || operation == HWI_MAX;
        if (!commutes && operation != HWI_SUBTRACT && operation != HWI_MOD) return false;
        const hwi_node *first = &graph->nodes[node->operands[0]], *second = &graph->nodes[node->operands[1]];
        if (second->variables && (first->variables || !commutes)) return false;
        node = second->variables ? second : first;
    }
    return true;
}

int hw_expression_looks_up(const hw_expression *expression, const hw_expression *table, int variable)
{
    const hwi_graph *graph = hwi_expression_graph(expression), *look_up = hwi_expression_graph(table);
    const hwi_node *root = &look_up->nodes[look_up->count - 1];
    if (!hwi_is_table(root->operation) || variable < 0 || variable >= HW_EXPRESSION_MAX_VARIABLES) return 0;
    for (const hwi_node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        if (hwi_is_table(node->operation) && node->table == root->table && node->variables == UINT32_C(1) << variable &&
            is_unscaled(graph, &graph->nodes[node->operands[0]]))
            return 1;
    return 0;
}
