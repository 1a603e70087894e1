/* From text to a graph. */
#ifndef HWI_PARSER_H
#define HWI_PARSER_H

#include "expression/builder.h"
#include "expression/mistake.h"

typedef struct {
    hwi_graph graph;
    uint32_t variables; /* a bit for each that the text names, even where folding has taken it out of the graph */
    bool *parameters, *functions; /* likewise */
    int parameter_count, function_count;
} hwi_parsed;

/* The caller frees the graph, `parameters` and `functions`, after a failure too. */
hw_status hwi_parse(const hw_expression_desc *desc, hwi_parsed *parsed);

/* Parse each parameter, for its mistakes alone. */
hw_status hwi_parse_parameters(const hw_expression_desc *desc);

/* For a text that holds several expressions, and names of its own. */

typedef struct hwi_parser hwi_parser;

/* The parser creates and releases `names`. The caller releases `builder`. */
typedef struct hwi_parser_context {
    hwi_names names;
    hwi_builder builder;
    size_t added_names; /* how many the caller will add to `names` */

    /* Build the node of an added name. It may move `rest` past more of the text. */
    hw_status (*build_name)(struct hwi_parser_context *context, hwi_text_place place, const hwi_name *name,
                            const char **rest, int *node);

    /* Likewise for a call of an HWI_NAME_CALLED_WORD, or the indices of an HWI_NAME_INDEXED_WORD. */
    hw_status (*build_call)(struct hwi_parser_context *context, hwi_text_place place, const hwi_name *name,
                            const int *arguments, int count, int *node);
} hwi_parser_context;

/* Destroy it after a failure too. */
hw_status hwi_parser_create(const hw_expression_desc *desc, hwi_parser_context *context, hwi_parser **created);
void hwi_parser_destroy(hwi_parser *self);

/* Parse a part of the descriptor's text. */
hw_status hwi_parser_read(hwi_parser *self, const char *start, const char *end, int *node);

/* Set to 1 the entries of the parameters and functions that have been used. Either list may be NULL. */
void hwi_parser_mark_used(const hwi_parser *self, uint8_t *parameters, uint8_t *functions);

#endif
