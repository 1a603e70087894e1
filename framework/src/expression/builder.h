/* Building a graph node by node. A node that exists already is shared, and constants are folded; nothing is reordered.
 *
 * Each call gives a node's position. Once memory has run out they give 0, and hwi_builder_finish fails. */
#ifndef HWI_BUILDER_H
#define HWI_BUILDER_H

#include "expression/graph.h"

/* It starts as zeros. */
typedef struct {
    hwi_graph graph;
    int capacity;
    int *table;            /* open addressing, twice the capacity: a position plus one, or 0 */
    bool sorts_operands;   /* where their order changes no bit, so that a + b and b + a are one node */
    bool is_whole;         /* its numbers are integers, with the operations of hwi_whole_value */
    bool is_32_bit;        /* they wrap as such. A larger constant stays unfolded, but in a sum or a product */
    bool keeps_conditions; /* even where they decide nothing, since evaluating one may be a fault */
    bool out_of_memory;
} hwi_builder;

int hwi_build_number(hwi_builder *builder, double number);
int hwi_build_whole(hwi_builder *builder, int64_t whole);
int hwi_build_variable(hwi_builder *builder, int bit, int which);

/* Operands that the operation does not have are 0. Where a condition is needed, any other node is compared with 0. */
int hwi_build_operation(hwi_builder *builder, hwi_operation operation, int a, int b, int c);

/* For HWI_TABLE and HWI_TABLE_SLOPE. The table must outlive the builder. */
int hwi_build_table(hwi_builder *builder, hwi_operation operation, hwi_table *table, int argument);

/* A node of any graph, with these operands in place of its own. It may be one of the builder's. */
int hwi_build_like(hwi_builder *builder, const hwi_node *node, const int operands[3]);

/* Another graph's result, with its variable i replaced by the node arguments[i]. With NULL the variables stay. */
int hwi_build_graph(hwi_builder *builder, const hwi_graph *graph, const int *arguments);

/* The derivative of one of the builder's nodes by one of its operands. */
int hwi_build_slope(hwi_builder *builder, int position, int operand);

/* The nodes that the results need, as a graph for hwi_graph_free. The results become positions in it. */
hw_status hwi_builder_finish(const hwi_builder *builder, int *results, int result_count, hwi_graph *graph);

/* Likewise for one result, as an expression of its own. */
hw_status hwi_builder_express(const hwi_builder *builder, int result, hw_expression **expression);
void hwi_builder_release(hwi_builder *builder);

/* Whether a node is that number. */
static inline bool hwi_builder_holds(const hwi_builder *builder, int position, double number)
{
    if (builder->out_of_memory) return false;
    return builder->graph.nodes[position].operation == HWI_NUMBER && builder->graph.nodes[position].number == number;
}

#endif
