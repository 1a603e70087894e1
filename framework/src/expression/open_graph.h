/* What lies behind hw_graph: a builder, whose variables stand for symbols. */
#ifndef HWI_OPEN_GRAPH_H
#define HWI_OPEN_GRAPH_H

#include "expression/parser.h"

#include <halowave/graph.h>

struct hw_graph {
    hwi_parser_context context;  /* first, so that it leads back here */
    const hw_language *language; /* while a text is parsed */
    hw_symbol *symbols;          /* by the `number` of a variable */
    int *table;                  /* open addressing, twice the capacity: a symbol's position plus one, or 0 */
    int symbol_count, symbol_capacity;
};

/* Build `count` of a graph's nodes in another builder, and replace each by its position there. `build_symbol` makes the
 * node of a symbol. */
hw_status hwi_graph_copy(const hw_graph *graph, int *nodes, int count, hwi_builder *into,
                         hw_status (*build_symbol)(void *context, hw_symbol symbol, int *node), void *context);

#endif
