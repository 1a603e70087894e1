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
    int *table;          /* open addressing, twice the capacity: a position plus one, or 0 */
    bool sorts_operands; /* where their order changes no bit, so that a + b and b + a are one node */
    bool out_of_memory;
} hwi_builder;

int hwi_build_number(hwi_builder *builder, double number);
int hwi_build_variable(hwi_builder *builder, int bit, int which);

/* Operands that the operation does not have are 0. Where a condition is needed, any other node is compared with 0. */
int hwi_build_operation(hwi_builder *builder, hwi_operation operation, int a, int b, int c);

/* Another graph's result, with its variable i replaced by the node arguments[i]. With NULL the variables stay. */
int hwi_build_graph(hwi_builder *builder, const hwi_graph *graph, const int *arguments);

/* The nodes that the results need, as a graph whose nodes are for free(). The results become positions in it. */
hw_status hwi_builder_finish(const hwi_builder *builder, int *results, int result_count, hwi_graph *graph);
void hwi_builder_release(hwi_builder *builder);

#endif
