/* From written terms to discrete ones, and the arrays that those read. All of it is local, and needs no grid. */
#ifndef SOLVERS_EQUATIONS_DISCRETE_DISCRETISER_H
#define SOLVERS_EQUATIONS_DISCRETE_DISCRETISER_H

#include "equations/problem/problem.h"

enum { MOST_ARRAYS = 250 };

typedef enum {
    ARRAY_STORED,     /**< A scheme writes it. The first are the unknowns. */
    ARRAY_DERIVED,    /**< A stage computes its definition before each use. */
    ARRAY_COEFFICIENT /**< Its definition never changes, and holds in the ghost cells too. */
} array_role;

typedef struct {
    array_role role;
    int definition;
    edge_rule edges[6];
    hw_index reach; /**< The farthest that a stage reads a coefficient. */
} array_form;

typedef struct {
    const equation_system *system;
    algebra *terms;
    array_form arrays[MOST_ARRAYS];
    int array_count;
    bool is_full; /**< There were too many arrays. */

    int *lowered; /**< By operator: its discrete term plus one. */
    int lowered_count;
    int *conductivities; /**< The steady factor of each that diffuse was given. */
    int conductivity_count;
} discretiser;

void discretiser_start(discretiser *self, const equation_system *system);
void discretiser_release(discretiser *self);

/** The symbol of an array, which is new unless it has the definition and the walls of an earlier one. `edges` may be
 *  NULL for insulated walls. */
int discretiser_add_array(discretiser *self, array_role role, int definition, const edge_rule *edges);

/** The array of such a symbol. */
static inline int discretiser_array_of(const discretiser *self, int symbol)
{
    return term_node(self->terms, symbol).symbol.index;
}

/** Make a written term, the right-hand side of a field's equation, let nothing through its closed walls. */
hw_status discretiser_close_walls(discretiser *self, int field, int *term);

/** Replace the operators. What never changes is left as an expression in the coordinates and maps. */
int discretise_in_place(discretiser *self, int term);

/** Move those expressions into coefficients, where that is faster or a stage could not compute them. */
int discretiser_hoist(discretiser *self, int term);

/** Both. */
int discretise(discretiser *self, int term);

/** A discrete term, some cells along an axis: the coordinates and coefficients by `places`, and the fields by
 *  `states`. */
int discretiser_shift_apart(discretiser *self, int term, int axis, int places, int states);

static inline int discretiser_shift(discretiser *self, int term, int axis, int cells)
{
    return discretiser_shift_apart(self, term, axis, cells, cells);
}

/** Whether a cell has that index along an axis. */
static inline int discretiser_is_cell(discretiser *self, int axis, hw_index index)
{
    return TERM(self->terms, "a == b", term_symbol(self->terms, SYMBOL_COORDINATE, axis | COUNTS_CELLS),
                term_number(self->terms, (double)index));
}

/** The term of a coordinate's symbol, from the cell's index. That may be a ghost cell's unless it `is_inside`. */
int discretiser_locate(discretiser *self, hw_symbol coordinate, bool is_inside);

/** Whole weights for central differences: that of the cells m away, from 0, and what they are to be divided by. */
typedef struct {
    double weights[5], divisor;
} difference_rule;
const difference_rule *first_difference(int order);
const difference_rule *second_difference(int order);

/* For the files of this folder: the discrete terms of operators. */

/** A difference as weighted flows between pairs of cells. */
typedef struct pair_flows {
    discretiser *owner;
    int (*between)(const struct pair_flows *self, int axis, int distance); /**< A cell and one that far above it. */
    const difference_rule *(*rule)(int order);
    int operand;
    const void *medium;
} pair_flows;

/** The far cell's operand less the near one's. */
int drop_of_pair(const pair_flows *self, int axis, int distance);

/** What a cell gains along an axis with a closed wall, without the spacing and the rule's divisor. */
int discretise_closed_flows(const pair_flows *self, int axis, unsigned closed);

/** A first difference likewise, which reads nothing beyond a set of faces. */
int discretise_one_sided(const pair_flows *self, int axis, unsigned faces);

int discretise_laplace(discretiser *self, int argument, unsigned axes, unsigned closed);
int discretise_diffusion(discretiser *self, operator_call call);
int discretise_nested(discretiser *self, operator_call call);
int discretise_faces(discretiser *self, operator_call call);
int discretise_advection(discretiser *self, operator_call call);
int discretise_delta(discretiser *self, operator_call call);

#endif
