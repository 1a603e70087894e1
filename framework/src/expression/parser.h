/* From text to a graph. */
#ifndef HWI_PARSER_H
#define HWI_PARSER_H

#include "expression/graph.h"

typedef struct {
    hwi_graph graph;
    uint32_t variables; /* a bit for each that the text names, even where folding has taken it out of the graph */
    bool *parameters;   /* likewise */
    int parameter_count;
} hwi_parsed;

/* The caller frees the nodes and `parameters`, after a failure too. */
hw_status hwi_parse(const hw_expression_desc *desc, hwi_parsed *parsed);

/* Parse each parameter, for its mistakes alone. */
hw_status hwi_parse_parameters(const hw_expression_desc *desc);

#endif
