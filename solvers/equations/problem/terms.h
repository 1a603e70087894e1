/* Terms: the nodes of one graph, which holds a problem's equations as they are written and all that is made of them.
 *
 * A *written* term has operators such as laplace(u) as symbols. A *discrete* one reads arrays at offsets instead. All
 * calls are local, and hw_graph_check tells of a graph that has grown too large. */
#ifndef SOLVERS_EQUATIONS_PROBLEM_TERMS_H
#define SOLVERS_EQUATIONS_PROBLEM_TERMS_H

#include <halowave/graph.h>
#include <stdbool.h>

enum { ZERO = 0, ONE = 1, NO_TERM = -1 };

/** Beside those of a stage, where HW_SYMBOL_FIELD is an array that changes. */
enum {
    SYMBOL_COORDINATE = HW_SYMBOL_OWN, /**< The index is an axis plus flags. offset[0] is the shift along it. */
    SYMBOL_TIME,
    SYMBOL_MAP,         /**< The index is that of a map, and may have the flag EXTRAPOLATED. */
    SYMBOL_COEFFICIENT, /**< An array that never changes. */
    SYMBOL_OPERATOR     /**< The index is that of an operator_call. */
};

/** Flags of a coordinate. Beyond a wall at which it is mirrored, it is that of the cell as far inside. */
enum { COORDINATE_AXIS = 3, MIRRORED_LOW = 4, MIRRORED_HIGH = 8, COUNTS_CELLS = 16 };

/** Beyond a wall such a map continues its parabola, as a derivative needs. Any other is mirrored. */
enum { EXTRAPOLATED = 32 };

/** What a term holds. The first three bits are the axes. */
enum {
    USES_AXES = 7,
    USES_MAP = 1 << 3,
    USES_COEFFICIENT = 1 << 4,
    USES_TIME = 1 << 5,
    USES_SCALAR = 1 << 6,
    USES_FIELD = 1 << 7,
    USES_OPERATOR = 1 << 8,
    USES_FUNCTION = 1 << 9,
    USES_JUMP = 1 << 10,
    USES_JUMP_IN_FIELD = 1 << 11,
    USES_ADVECTION = 1 << 12,

    USES_PLACE = USES_AXES | USES_MAP | USES_COEFFICIENT,
    USES_CHANGE = USES_TIME | USES_SCALAR | USES_FIELD
};

typedef enum {
    OPERATOR_FIRST,
    OPERATOR_SECOND,
    OPERATOR_LAPLACE,
    OPERATOR_DIFFUSE,
    OPERATOR_ADVECT,
    OPERATOR_DELTA,
    OPERATOR_NESTED, /**< dx(k*dx(f)), with the arguments k and f. */

    /* No text has the rest. They are the value of the largest size that a derivative along the axis meets, and the
     * larger of a conductivity's values on a cell's two faces. */
    OPERATOR_NEARBY,
    OPERATOR_FACES
} operator_kind;

typedef struct {
    operator_kind kind;
    int axis; /**< Of a delta: the field whose walls it meets. */
    int count, arguments[4];
    unsigned closed;    /**< The faces through which it carries nothing, whatever its arguments meet there. */
    unsigned one_sided; /**< Of a first derivative: the faces beyond which it reads nothing. */

} operator_call;

/** Whether it acts along its `axis` alone. */
static inline bool operator_has_axis(operator_call call)
{
    return call.kind == OPERATOR_FIRST || call.kind == OPERATOR_SECOND || call.kind == OPERATOR_NESTED;
}

typedef struct algebra algebra;

algebra *algebra_create(void);
void algebra_destroy(algebra *self);
hw_graph *algebra_graph(const algebra *self);

/** All the operators so far, by the index of their symbol. */
int algebra_call_count(const algebra *self);
operator_call algebra_call(const algebra *self, int index);

hw_node term_node(const algebra *self, int term);
unsigned term_uses(algebra *self, int term);

/** A node's operator. It has no arguments if the node is none. */
operator_call term_call(const algebra *self, hw_node node);

static inline bool term_is_symbol(hw_node node, int kind)
{
    return node.kind == HW_NODE_SYMBOL && node.symbol.kind == kind;
}

int term_number(algebra *self, double number);
int term_symbol(algebra *self, int kind, int index);
int term_operator(algebra *self, operator_call call);

/** `text` is a literal, which calls the terms a, b, c and so on. */
int term_compose(algebra *self, const char *text, const int *terms);
#define TERM(self, text, ...) term_compose(self, text, (const int[]){__VA_ARGS__})

/** These leave out a term of 0 and a factor of 1. */
int term_sum(algebra *self, int a, int b);
int term_difference(algebra *self, int a, int b);
int term_product(algebra *self, int a, int b);
int term_quotient(algebra *self, int a, int b);
int term_scale(algebra *self, double factor, int term);

/** Likewise, a term's operation on other operands. */
int term_rebuild(algebra *self, int term, const int operands[3]);

/** Build a term anew. `replace` gives a part's replacement, or NO_TERM to look into its operands. Neither it nor the
 *  next looks into an operator's arguments. */
typedef int term_rule(void *context, int term, hw_node node);
int term_rewrite(algebra *self, int term, term_rule *replace, void *context);

/** Call `visit` once for each part of the terms, but not for the operands of one for which it gives false. */
void term_walk(algebra *self, const int *terms, int count, bool (*visit)(void *context, int term, hw_node node),
               void *context);

/** Likewise for one term, where an operator's arguments count as its operands. */
void term_walk_deep(algebra *self, int term, bool (*visit)(void *context, int term, hw_node node), void *context);

/** A term as a product: of what is the same in all cells, what never changes, and the rest. */
typedef struct {
    int uniform, steady, rest;
} term_factors;
term_factors term_factorise(algebra *self, int term);

/** Gather the factors of each product in that way, so that the first two are computed once. It changes roundings. */
int term_regroup(algebra *self, int term);

/** Write a term as factor * symbol + rest, where neither has the symbol, not even in an operator; false if it cannot
 *  be. */
bool term_separate(algebra *self, int term, int symbol, int *factor, int *rest);

/** Whether a term or one of its operators has another. */
bool term_contains(algebra *self, int term, int part);

/** A term in x, y, z and t as an expression of those four. Any other symbol is a fifth variable. */
hw_expression *term_express(algebra *self, int term);

#endif
