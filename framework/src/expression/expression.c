/* The public expression: a graph, and what its text named. */
#include "expression/expression.h"

#include "expression/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NODES_ON_THE_STACK = 2048 };

static hw_status read_descriptor(const hw_expression_desc *given, hw_expression_desc *desc)
{
    HW_TRY(hwi_read_descriptor("hw_expression_desc", given, desc, sizeof *desc));
    if (desc->faulty_parameter) *desc->faulty_parameter = -1;
    if (desc->faulty_function) *desc->faulty_function = -1;
    return HW_OK;
}

hw_status hw_expression_create(const hw_expression_desc *desc, hw_expression **expression)
{
    *expression = NULL;
    hw_expression_desc own;
    HW_TRY(read_descriptor(desc, &own));
    if (!own.text) return hw_error_set(HW_ERR_ARGUMENT, "hw_expression_desc.text is NULL.");
    hw_expression *self = calloc(1, sizeof *self);
    if (!self) return hwi_out_of_memory("an expression");
    const hw_status status = hwi_parse(&own, &self->parsed);
    if (status == HW_OK)
        *expression = self;
    else
        hw_expression_destroy(self);
    return status;
}

hw_status hw_expression_check_parameters(const hw_expression_desc *desc)
{
    hw_expression_desc own;
    HW_TRY(read_descriptor(desc, &own));
    own.text = NULL;
    return hwi_parse_parameters(&own);
}

hw_status hwi_expression_from_graph(const hwi_graph *graph, hw_expression **expression)
{
    hwi_node *nodes = malloc(graph->count * sizeof *nodes);
    if (!(*expression = nodes ? calloc(1, sizeof **expression) : NULL)) {
        free(nodes);
        return hwi_out_of_memory("an expression");
    }
    memcpy(nodes, graph->nodes, graph->count * sizeof *nodes);
    (*expression)->parsed = (hwi_parsed){.graph = {nodes, graph->count}};
    for (int i = 0; i < graph->count; i++) (*expression)->parsed.variables |= nodes[i].variables;
    hwi_graph_retain_tables(graph);
    return HW_OK;
}

hw_status hwi_builder_express(const hwi_builder *builder, int result, hw_expression **expression)
{
    hwi_graph graph;
    HW_TRY(hwi_builder_finish(builder, &result, 1, &graph));
    const hw_status status = hwi_expression_from_graph(&graph, expression);
    hwi_graph_free(&graph);
    return status;
}

hw_status hw_expression_create_table(const hw_table_desc *desc, hw_expression **expression)
{
    *expression = NULL;
    hw_table_desc own;
    hwi_node nodes[] = {{.operation = HWI_VARIABLE, .variables = 1}, {.operation = HWI_TABLE, .variables = 1}};
    HW_TRY(hwi_read_descriptor("hw_table_desc", desc, &own, sizeof own));
    HW_TRY(hwi_table_create(&own, &nodes[1].table));
    const hw_status status = hwi_expression_from_graph(&(hwi_graph){nodes, 2}, expression);
    hwi_table_release(nodes[1].table);
    return status;
}

void hw_expression_destroy(hw_expression *expression)
{
    if (!expression) return;
    if (expression->compiled) expression->release_compiled(expression->compiled);
    hwi_graph_free(&expression->parsed.graph);
    free(expression->parsed.parameters);
    free(expression->parsed.functions);
    free(expression);
}

const hwi_graph *hwi_expression_graph(const hw_expression *expression)
{
    return &expression->parsed.graph;
}

hw_status hwi_check_variable(int variable)
{
    if (variable >= 0 && variable < HW_EXPRESSION_MAX_VARIABLES) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "an expression has variables 0 to %d.", HW_EXPRESSION_MAX_VARIABLES - 1);
}

int hw_expression_uses(const hw_expression *expression, int variable)
{
    return variable >= 0 && variable < HW_EXPRESSION_MAX_VARIABLES && (expression->parsed.variables >> variable & 1);
}

int hw_expression_uses_parameter(const hw_expression *expression, int64_t parameter)
{
    return parameter >= 0 && parameter < expression->parsed.parameter_count && expression->parsed.parameters[parameter];
}

int hw_expression_uses_function(const hw_expression *expression, int64_t function)
{
    return function >= 0 && function < expression->parsed.function_count && expression->parsed.functions[function];
}

uint32_t hw_expression_variables(const hw_expression *expression)
{
    const hwi_graph *graph = &expression->parsed.graph;
    return graph->nodes[graph->count - 1].variables;
}

/* A builder shares the nodes that are the same. */
int hw_expression_equal(const hw_expression *a, const hw_expression *b)
{
    hwi_builder builder = {.sorts_operands = true};
    const int first = hwi_build_graph(&builder, &a->parsed.graph, NULL);
    const bool equal = hwi_build_graph(&builder, &b->parsed.graph, NULL) == first && !builder.out_of_memory;
    hwi_builder_release(&builder);
    return equal;
}

int hw_expression_calls(const hw_expression *expression)
{
    const hwi_graph *graph = &expression->parsed.graph;
    int calls = 0;
    for (int i = 0; i < graph->count; i++) calls += hwi_is_function(graph->nodes[i].operation);
    return calls;
}

double hw_expression_value(const hw_expression *expression, const double *variables)
{
    const hwi_graph *graph = &expression->parsed.graph;
    if (graph->count <= NODES_ON_THE_STACK) {
        double values[NODES_ON_THE_STACK];
        return hwi_graph_value(graph, variables, values);
    }
    double *values = malloc(graph->count * sizeof *values);
    const double value = values ? hwi_graph_value(graph, variables, values) : NAN;
    free(values);
    return value;
}
