/* Inside a small box most switches are decided, and a long piecewise expression comes down to a few nodes. */
#include "expression/bounds.h"

enum { DEAD = -1, LIVE = 0 };

static int count_operands(const hwi_node *node, const hwi_bound *bound)
{
    return bound->axes ? hwi_operand_count(node->operation) : 0;
}

static void mark_live(const hwi_graph *graph, const hwi_bound *bounds, int *marks)
{
    for (int position = 0; position < graph->count; position++) marks[position] = DEAD;
    marks[graph->count - 1] = LIVE;
    for (int position = graph->count - 1; position >= 0; position--) {
        const hwi_node *node = &graph->nodes[position];
        const hwi_bound *bound = &bounds[position];
        if (marks[position] == DEAD) continue;
        if (bound->same_as >= 0) {
            marks[bound->same_as] = LIVE;
            continue;
        }
        for (int which = 0; which < count_operands(node, bound); which++) marks[node->operands[which]] = LIVE;
    }
}

void hwi_graph_prune(const hwi_graph *graph, hwi_bound *bounds, int *scratch, hwi_graph *pruned)
{
    int *moved_to = scratch, count = 0;
    mark_live(graph, bounds, moved_to);
    for (int position = 0; position < graph->count; position++) {
        const hwi_bound *bound = &bounds[position];
        if (moved_to[position] == DEAD) continue;
        if (bound->same_as >= 0) {
            moved_to[position] = moved_to[bound->same_as];
            continue;
        }
        hwi_node *node = &pruned->nodes[count];
        *node = graph->nodes[position];
        if (!bound->axes) *node = (hwi_node){.operation = HWI_NUMBER, .number = bound->value.lo};
        node->variables = bound->axes;
        const int operands = count_operands(node, bound);
        for (int which = 0; which < operands; which++) node->operands[which] = moved_to[node->operands[which]];
        if (count != position) bounds[count] = *bound;
        moved_to[position] = count++;
    }
    pruned->count = count;
}

uint64_t hwi_graph_open_switches(const hwi_graph *graph, const hwi_bound *bounds, int *scratch)
{
    uint64_t hash = 0;
    mark_live(graph, bounds, scratch);
    for (int position = 0; position < graph->count; position++)
        if (scratch[position] == LIVE && bounds[position].is_open) hash = hash * 1000003 + position + 1;
    return hash;
}

uint64_t hwi_graph_open_set(const hwi_graph *graph, const hwi_bound *bounds, int *scratch)
{
    uint64_t set = 0;
    mark_live(graph, bounds, scratch);
    for (int position = 0; position < graph->count; position++)
        set |= (uint64_t)(scratch[position] == LIVE && bounds[position].is_open) << position % 64;
    return set;
}
