#include "expression/open_graph.h"

#include "expression/table.h"

#include <stdlib.h>
#include <string.h>

static hwi_builder *builder_of(hw_graph *graph)
{
    hwi_builder *builder = &graph->context.builder;
    builder->out_of_memory |= builder->graph.count > HW_GRAPH_MAX_NODES;
    return builder;
}

hw_status hw_graph_create(hw_graph **created)
{
    hw_graph *graph = *created = calloc(1, sizeof *graph);
    if (graph && hw_graph_number(graph, 0) == 0 && hw_graph_count(graph) == 1) return HW_OK;
    hw_graph_destroy(graph);
    *created = NULL;
    return hwi_out_of_memory("a graph");
}

void hw_graph_destroy(hw_graph *graph)
{
    if (!graph) return;
    hwi_builder_release(&graph->context.builder);
    free(graph->symbols);
    free(graph->table);
    free(graph);
}

hw_status hw_graph_check(const hw_graph *graph)
{
    if (hw_graph_count(graph) > HW_GRAPH_MAX_NODES)
        return hw_error_set(HW_ERR_ARGUMENT, "the limit for a graph is %d operations.", HW_GRAPH_MAX_NODES);
    return graph->context.builder.out_of_memory ? hwi_out_of_memory("a graph") : HW_OK;
}

int hw_graph_count(const hw_graph *graph)
{
    return graph->context.builder.graph.count;
}

static hw_node_kind kind_of(const hwi_node *node)
{
    switch (node->operation) {
    case HWI_NUMBER: return HW_NODE_NUMBER;
    case HWI_VARIABLE: return HW_NODE_SYMBOL;
    case HWI_NEGATE: return HW_NODE_NEGATE;
    case HWI_ADD: return HW_NODE_ADD;
    case HWI_SUBTRACT: return HW_NODE_SUBTRACT;
    case HWI_MULTIPLY: return HW_NODE_MULTIPLY;
    case HWI_DIVIDE: return HW_NODE_DIVIDE;
    case HWI_SELECT: return HW_NODE_CHOICE;
    case HWI_ABS:
    case HWI_MIN:
    case HWI_MAX: return HW_NODE_KINK;
    case HWI_SIGN:
    case HWI_FLOOR:
    case HWI_CEIL:
    case HWI_ROUND:
    case HWI_RINT:
    case HWI_MOD:
    case HWI_TABLE_SLOPE: return HW_NODE_JUMP;
    case HWI_TABLE: {
        const hwi_interval rows = node->table->arguments, all = {rows.lo - 1 - fabs(rows.lo), rows.hi};
        return hwi_table_summarise(node->table, all, false).jumps ? HW_NODE_JUMP : HW_NODE_FUNCTION;
    }
    default: return hwi_is_condition(node->operation) ? HW_NODE_JUMP : HW_NODE_FUNCTION;
    }
}

hw_node hw_graph_node(const hw_graph *graph, int node)
{
    const hwi_node *own = &graph->context.builder.graph.nodes[node];
    hw_node shown = {.kind = kind_of(own), .count = hwi_operand_count(own->operation)};
    memcpy(shown.operands, own->operands, sizeof shown.operands);
    if (shown.kind == HW_NODE_NUMBER) shown.number = own->number;
    if (shown.kind == HW_NODE_SYMBOL) shown.symbol = graph->symbols[(int)own->number];
    return shown;
}

int hw_graph_number(hw_graph *graph, double number)
{
    return hwi_build_number(builder_of(graph), number);
}

static int *find_entry(const hw_graph *graph, const hw_symbol *symbol)
{
    uint32_t hash = (uint32_t)symbol->kind * 31U + (uint32_t)symbol->index;
    for (int axis = 0; axis < 3; axis++) hash = hash * 0x9E3779B1U + (uint32_t)symbol->offset[axis];
    for (hash = hash * 0x9E3779B1U >> 8;; hash++) {
        int *entry = &graph->table[hash & (2U * graph->symbol_capacity - 1)];
        if (!*entry || memcmp(&graph->symbols[*entry - 1], symbol, sizeof *symbol) == 0) return entry;
    }
}

static bool grow_symbols(hw_graph *graph)
{
    const int capacity = graph->symbol_capacity ? 2 * graph->symbol_capacity : 64;
    hw_symbol *symbols = realloc(graph->symbols, capacity * sizeof *symbols);
    if (!symbols) return false;
    graph->symbols = symbols;
    free(graph->table);
    if (!(graph->table = calloc(2 * capacity, sizeof *graph->table))) return false;
    graph->symbol_capacity = capacity;
    for (int i = 0; i < graph->symbol_count; i++) *find_entry(graph, &symbols[i]) = i + 1;
    return true;
}

int hw_graph_symbol(hw_graph *graph, hw_symbol symbol)
{
    hwi_builder *builder = builder_of(graph);
    if (!builder->out_of_memory && graph->symbol_count == graph->symbol_capacity)
        builder->out_of_memory = !grow_symbols(graph);
    if (builder->out_of_memory) return 0;
    int *entry = find_entry(graph, &symbol);
    if (!*entry) {
        graph->symbols[graph->symbol_count] = symbol;
        *entry = ++graph->symbol_count;
    }
    return hwi_build_variable(builder, 0, *entry - 1);
}

int hw_graph_call(hw_graph *graph, const hw_expression *expression, const int *arguments)
{
    return hwi_build_graph(builder_of(graph), hwi_expression_graph(expression), arguments);
}

int hw_graph_rebuild(hw_graph *graph, int node, const int operands[3])
{
    const hwi_node like = graph->context.builder.graph.nodes[node];
    return hwi_build_like(builder_of(graph), &like, operands);
}

int hw_graph_slope(hw_graph *graph, int node, int operand)
{
    return hwi_build_slope(builder_of(graph), node, operand);
}

hw_status hwi_graph_copy(const hw_graph *graph, int *nodes, int count, hwi_builder *into,
                         hw_status (*build_symbol)(void *context, hw_symbol symbol, int *node), void *context)
{
    hwi_graph needed;
    HW_TRY(hw_graph_check(graph));
    for (int i = 0; i < count; i++)
        if (nodes[i] < 0 || nodes[i] >= hw_graph_count(graph))
            return hw_error_set(HW_ERR_ARGUMENT, "the graph has no node %d.", nodes[i]);
    HW_TRY(hwi_builder_finish(&graph->context.builder, nodes, count, &needed));
    int *built = calloc(needed.count + 1, sizeof *built);
    hw_status status = built ? HW_OK : hwi_out_of_memory("a graph");
    for (int i = 0; built && status == HW_OK && i < needed.count; i++) {
        const hwi_node *node = &needed.nodes[i];
        int operands[3] = {0};
        for (int which = 0; which < hwi_operand_count(node->operation); which++)
            operands[which] = built[node->operands[which]];
        if (node->operation == HWI_VARIABLE)
            status = build_symbol(context, graph->symbols[(int)node->number], &built[i]);
        else
            built[i] = hwi_build_like(into, node, operands);
    }
    for (int i = 0; built && i < count; i++) nodes[i] = built[nodes[i]];
    free(built);
    hwi_graph_free(&needed);
    return status;
}

typedef struct {
    hwi_builder builder;
    int (*variable)(void *context, hw_symbol symbol);
    void *context;
} numbering;

static hw_status build_variable(void *context, hw_symbol symbol, int *node)
{
    numbering *self = context;
    const int variable = self->variable(self->context, symbol);
    HW_TRY(hwi_check_variable(variable));
    *node = hwi_build_variable(&self->builder, variable, 0);
    return HW_OK;
}

hw_status hw_graph_express(const hw_graph *graph, int node, int (*variable)(void *context, hw_symbol symbol),
                           void *context, hw_expression **expression)
{
    numbering self = {.variable = variable, .context = context};
    *expression = NULL;
    hw_status status = hwi_graph_copy(graph, &node, 1, &self.builder, build_variable, &self);
    if (status == HW_OK) status = hwi_builder_express(&self.builder, node, expression);
    hwi_builder_release(&self.builder);
    return status;
}
