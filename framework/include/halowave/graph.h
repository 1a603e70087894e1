/** Arithmetic that a program can take apart and put together, to build a language of its own on that of expressions.
 *
 *  A graph only grows. Its nodes are numbered, each after its operands. Equal nodes are one, constants are folded, and
 *  nothing is reordered. Nodes become an hw_expression, or a stage: see hw_text_stage_desc.graph. All calls are local.
 *  Once memory has run out, or past HW_GRAPH_MAX_NODES, the calls that make a node give node 0 and hw_graph_check
 *  fails. */
#ifndef HALOWAVE_GRAPH_H
#define HALOWAVE_GRAPH_H

#include <halowave/expression.h>

typedef struct hw_graph hw_graph;

enum { HW_GRAPH_MAX_NODES = 1 << 21 };

/** The kinds of symbol that a stage knows. Your own start at HW_SYMBOL_OWN. */
enum {
    HW_SYMBOL_FIELD = 0,  /**< The stage's field number `index`, at `offset` from the cell. */
    HW_SYMBOL_SCALAR = 1, /**< Its scalar number `index`. */
    HW_SYMBOL_INDEX = 2,  /**< The cell's index along axis `index`. */
    HW_SYMBOL_OWN = 3
};

/** An unknown. Symbols with equal members are the same. */
typedef struct hw_symbol {
    int kind, index, offset[3];
} hw_symbol;

typedef enum hw_node_kind {
    HW_NODE_NUMBER = 0,
    HW_NODE_SYMBOL = 1,
    HW_NODE_NEGATE = 2,
    HW_NODE_ADD = 3,
    HW_NODE_SUBTRACT = 4,
    HW_NODE_MULTIPLY = 5,
    HW_NODE_DIVIDE = 6,
    HW_NODE_CHOICE = 7,   /**< The second operand where the first holds, and otherwise the third. */
    HW_NODE_JUMP = 8,     /**< A condition, a rounding, sign, mod, or a table that jumps. */
    HW_NODE_KINK = 9,     /**< abs, min or max. */
    HW_NODE_FUNCTION = 10 /**< Any other function or table. */
} hw_node_kind;

typedef struct hw_node {
    hw_node_kind kind;
    int count, operands[3];
    double number;
    hw_symbol symbol;
} hw_node;

/** Node 0 is the number 0. Tables must outlive a graph that looks them up. */
HW_API hw_status hw_graph_create(hw_graph **graph);
HW_API void hw_graph_destroy(hw_graph *graph);
HW_API hw_status hw_graph_check(const hw_graph *graph);

HW_API int hw_graph_count(const hw_graph *graph);
HW_API hw_node hw_graph_node(const hw_graph *graph, int node);

/* Each of these gives a node. */

HW_API int hw_graph_number(hw_graph *graph, double number);
HW_API int hw_graph_symbol(hw_graph *graph, hw_symbol symbol);

/** An expression with its variable i replaced by the node arguments[i]. */
HW_API int hw_graph_call(hw_graph *graph, const hw_expression *expression, const int *arguments);

/** A node's operation on other operands. */
HW_API int hw_graph_rebuild(hw_graph *graph, int node, const int operands[3]);

/** The derivative of a node by one of its operands, with the rules of hw_expression_derivative. */
HW_API int hw_graph_slope(hw_graph *graph, int node, int operand);

/** A node as an expression, in which `variable` numbers each symbol, from 0 to HW_EXPRESSION_MAX_VARIABLES - 1. */
HW_API hw_status hw_graph_express(const hw_graph *graph, int node, int (*variable)(void *context, hw_symbol symbol),
                                  void *context, hw_expression **expression);

/* Parsing */

/** A name that a language adds. It is called, as in f(a, b), if `most` is above 0. */
typedef struct hw_word {
    const char *name;
    int least, most; /**< Of arguments. */
    int is_default;  /**< Non-zero lets a parameter, a function or an earlier word take the name. */
} hw_word;

/** A word in a text, with what follows it: arguments, or primes and offsets, as in u' and u[-1,0]. */
typedef struct hw_mention {
    int word;
    int count;
    const int *arguments;
    int primes;
    int has_offset, offset[3];
} hw_mention;

typedef struct hw_language {
    size_t size;
    const hw_word *words;
    int64_t word_count;
    int64_t dimensions; /**< How many offsets a word takes. */

    /** Make the node of a mention. If it fails with HW_ERR_ARGUMENT, its message is shown at the word's place, so give
     *  it no capital and no full stop. It may not parse into the same graph. */
    hw_status (*build)(void *context, const hw_mention *mention, int *node);
    void *context;

    /** Optional: set to 1 for each of the descriptor's parameters and functions that the text uses. */
    uint8_t *used_parameters, *used_functions;
} hw_language;

/** Parse a descriptor's text, which has no `variables` but the language's words. Fails like hw_expression_create. */
HW_API hw_status hw_graph_parse(hw_graph *graph, const hw_expression_desc *desc, const hw_language *language,
                                int *node);

#endif
