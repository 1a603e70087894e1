/* A condition also settles the comparisons that it implies, as x < 1 does x < 2 and x > 3. So boxes that do not overlap
 * rule each other out. */
#include "expression/specialise.h"

#include "expression/interval.h"

#include <stdlib.h>

enum { UNKNOWN = -1 };

typedef struct hwi_node_note {
    int choice, next_operand; /* the latest choice that reached it, and how far */
    int truth;                /* 0, 1 or UNKNOWN */
    hwi_interval range;       /* unless it is NaN */
    bool is_number;           /* it is not */
    int result;
} note;

static bool reserve(hwi_specialiser *self)
{
    if (!self->builder.out_of_memory && self->capacity < self->builder.graph.count) {
        free(self->notes);
        self->capacity = self->builder.capacity;
        self->notes = calloc(self->capacity, sizeof(note) + 2 * sizeof(int));
        self->builder.out_of_memory = !self->notes;
        if (self->notes) self->order = (int *)(self->notes + self->capacity);
        if (self->notes) self->stack = self->order + self->capacity;
    }
    return !self->builder.out_of_memory;
}

static bool is_of_place(const hwi_specialiser *self, int position)
{
    return !(self->builder.graph.nodes[position].variables & ~self->place);
}

int hwi_specialiser_choose(hwi_specialiser *self, int node)
{
    int condition = -1, depth = 0;
    self->count = 0;
    self->choices++;
    if (!reserve(self)) return -1;
    for (int next = node; next >= 0 || depth > 0;) {
        if (next >= 0 && self->notes[next].choice != self->choices) {
            self->notes[next] = (note){.choice = self->choices};
            self->stack[depth++] = next;
            if (condition < 0 && hwi_is_condition(self->builder.graph.nodes[next].operation) && is_of_place(self, next))
                condition = next;
        }
        const hwi_node *top = &self->builder.graph.nodes[self->stack[depth - 1]];
        const int which = self->notes[self->stack[depth - 1]].next_operand++;
        next = which < hwi_operand_count(top->operation) ? top->operands[which] : -1;
        if (next < 0) self->order[self->count++] = self->stack[--depth];
    }
    return condition;
}

/* A node that is compared with a number, and its values for which that fails and holds. The node may be -1. */
typedef struct {
    int subject;
    hwi_interval ranges[2];
} comparison;

static comparison read_comparison(const hwi_graph *graph, const hwi_node *node)
{
    for (int side = 0; side < 2 && (node->operation == HWI_LESS || node->operation == HWI_LESS_EQUAL); side++) {
        const hwi_node *limit = &graph->nodes[node->operands[!side]];
        if (limit->operation != HWI_NUMBER || !isfinite(limit->number)) continue;
        const bool limit_is_above = (node->operation == HWI_LESS) == (side == 0);
        const hwi_interval below = {-INFINITY, limit_is_above ? nextafter(limit->number, -INFINITY) : limit->number};
        const hwi_interval above = {nextafter(below.hi, INFINITY), INFINITY};
        return (comparison){node->operands[side], {side ? below : above, side ? above : below}};
    }
    return (comparison){.subject = -1};
}

/* Hand a node's truth down to its operands. */
static void draw_conclusions(hwi_specialiser *self, int position)
{
    const hwi_node *node = &self->builder.graph.nodes[position];
    const int truth = self->notes[position].truth;
    if (truth == UNKNOWN) return;
    if (node->operation == HWI_NOT) self->notes[node->operands[0]].truth = !truth;
    if (node->operation == (truth ? HWI_AND : HWI_OR))
        self->notes[node->operands[0]].truth = self->notes[node->operands[1]].truth = truth;
    const comparison test = read_comparison(&self->builder.graph, node);
    if (test.subject < 0) return;
    note *subject = &self->notes[test.subject];
    subject->range = (hwi_interval){hwi_greater(subject->range.lo, test.ranges[truth].lo),
                                    hwi_lesser(subject->range.hi, test.ranges[truth].hi)};
    subject->is_number |= truth || self->builder.graph.nodes[test.subject].operation == HWI_VARIABLE;
}

static int truth_of(const hwi_specialiser *self, int position)
{
    const comparison test = read_comparison(&self->builder.graph, &self->builder.graph.nodes[position]);
    if (self->notes[position].truth != UNKNOWN || test.subject < 0) return self->notes[position].truth;
    const note *subject = &self->notes[test.subject];
    for (int truth = 0; truth <= subject->is_number; truth++)
        if (subject->range.lo >= test.ranges[truth].lo && subject->range.hi <= test.ranges[truth].hi) return truth;
    return UNKNOWN;
}

/* The conditions on the place in a chain of ands, or of ors, are gathered into one. */
static int build_logic(hwi_specialiser *self, hwi_operation operation, const int operands[3])
{
    const int neutral = hwi_build_number(&self->builder, operation == HWI_AND);
    int parts[2] = {neutral, neutral};
    for (int side = 0; side < 2 && !self->builder.out_of_memory; side++) {
        const hwi_node node = self->builder.graph.nodes[operands[side]];
        const bool opens = node.operation == operation && !is_of_place(self, operands[side]);
        for (int which = 0; which <= opens; which++) {
            const int member = opens ? node.operands[which] : operands[side];
            int *part = &parts[is_of_place(self, member)];
            *part = hwi_build_operation(&self->builder, operation, *part, member, 0);
        }
    }
    return hwi_build_operation(&self->builder, operation, parts[0], parts[1], 0);
}

static int build_folded(hwi_specialiser *self, const hwi_node *node, const int operands[3])
{
    hwi_builder *builder = &self->builder;
    const hwi_operation operation = node->operation;
    const int a = operands[0], b = operands[1];
    const bool scales = operation == HWI_MULTIPLY || operation == HWI_DIVIDE;
    if (operation == HWI_AND || operation == HWI_OR) return build_logic(self, operation, operands);
    if ((scales && hwi_builder_holds(builder, a, 0)) || (operation == HWI_MULTIPLY && hwi_builder_holds(builder, b, 0)))
        return hwi_build_number(builder, 0);
    if ((scales || operation == HWI_ADD || operation == HWI_SUBTRACT) && hwi_builder_holds(builder, b, scales))
        return a;
    if ((operation == HWI_MULTIPLY || operation == HWI_ADD) && hwi_builder_holds(builder, a, scales)) return b;
    const int built = hwi_build_like(builder, node, operands);
    return operation == HWI_NEGATE && hwi_builder_holds(builder, built, 0) ? hwi_build_number(builder, 0) : built;
}

int hwi_specialise(hwi_specialiser *self, int condition, bool holds)
{
    if (self->builder.out_of_memory) return 0;
    for (const int *position = self->order; position < self->order + self->count; position++)
        self->notes[*position] =
            (note){self->choices, .truth = *position == condition ? holds : UNKNOWN, HWI_EVERYTHING};
    for (int i = self->count - 1; i >= 0; i--) draw_conclusions(self, self->order[i]);
    int result = 0;
    for (const int *position = self->order; position < self->order + self->count; position++) {
        const hwi_node node = self->builder.graph.nodes[*position];
        const int truth = truth_of(self, *position);
        int operands[3] = {0};
        for (int which = 0; which < hwi_operand_count(node.operation); which++)
            operands[which] = self->notes[node.operands[which]].result;
        result = truth == UNKNOWN ? build_folded(self, &node, operands) : hwi_build_number(&self->builder, truth);
        self->notes[*position].result = result;
    }
    return result;
}

void hwi_specialiser_release(hwi_specialiser *self)
{
    hwi_builder_release(&self->builder);
    free(self->notes);
}
