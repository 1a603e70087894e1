/* delta(x0, ...): the weights of Lagrange interpolation at the point, over the cell's volume. They have the moments of
 * a point to the order of the derivatives. What would fall beyond a wall returns as the source's image. */
#include "equations/discrete/discretiser.h"

#include <math.h>

/* The weight of a cell whose centre is `distance` cells from the point. */
static int cardinal_weight(algebra *terms, int distance, int reach)
{
    const int below = TERM(terms, "floor(a)", distance);
    int weight = ONE;
    for (int other = 1 - reach; other < reach; other++) {
        const int number = TERM(terms, "a + b + (a + b >= 0)", below, term_number(terms, other));
        weight = term_product(terms, weight, TERM(terms, "1 - a/b", distance, number));
    }
    return TERM(terms, "a < b ? c : 0", distance, term_number(terms, reach), weight);
}

typedef struct {
    algebra *terms;
    int axis;
    bool has_first, has_other;
} derivative_search;

static bool note_derivative(void *context, int term, hw_node node)
{
    derivative_search *self = context;
    const operator_call call = term_call(self->terms, node);

    if (!(term_uses(self->terms, term) & USES_FIELD)) return false;
    if (call.count > 0 && (!operator_has_axis(call) || call.axis == self->axis))
        *(call.kind == OPERATOR_FIRST ? &self->has_first : &self->has_other) = true;
    return true;
}

/* Central first differences alone leave the even and the odd cells apart, so each of the two gets half the source. */
static int count_interleaved(discretiser *self, int field, int axis)
{
    const equation_system *system = self->system;
    derivative_search search = {self->terms, axis, false, false};
    term_walk_deep(self->terms, system->unknowns[field].value, note_derivative, &search);
    return search.has_first && !search.has_other && system->grid.cells[axis] >= system->order &&
                   system->method != METHOD_UPDATES
               ? 2
               : 1;
}

/* `position` counts cells from the first centre. */
static int image_weight(discretiser *self, int axis, int position, int stride)
{
    algebra *terms = self->terms;
    const int reach = system_point_reach(self->system, axis);
    const hw_node place = term_node(terms, position);
    const double last = (double)(self->system->grid.cells[axis] - 1);
    if (place.kind == HW_NODE_NUMBER && (place.number <= -reach * stride || place.number >= last + reach * stride))
        return ZERO;
    const int index = term_symbol(terms, SYMBOL_COORDINATE, axis | COUNTS_CELLS);
    return cardinal_weight(terms, term_scale(terms, 1.0 / stride, TERM(terms, "abs(a - b)", index, position)), reach);
}

static int axis_weight(discretiser *self, int axis, int coordinate, int field)
{
    algebra *terms = self->terms;
    const edge_rule *pair = &self->arrays[field].edges[2 * axis];
    const int stride = count_interleaved(self, field, axis);
    const equation_system *system = self->system;
    const bool is_periodic = system->grid.periodic[axis];
    const int cells = term_number(terms, (double)system->grid.cells[axis]);
    int position = TERM(terms, "(a - b)/c - 0.5", coordinate, term_number(terms, system->grid.origin[axis]),
                        term_number(terms, system->spacing[axis]));
    if (is_periodic) position = TERM(terms, "a - b*floor(a/b)", position, cells);
    const int images[2] = {TERM(terms, is_periodic ? "a - b" : "-1 - a", position, cells),
                           TERM(terms, is_periodic ? "a + b" : "2*b - 1 - a", position, cells)};
    int weight = image_weight(self, axis, position, stride);
    for (int side = 0; side < 2; side++)
        weight = term_sum(terms, weight,
                          term_scale(terms, edge_mirror(&pair[side]), image_weight(self, axis, images[side], stride)));
    weight = term_scale(terms, 1 / (stride * system->spacing[axis]), weight);
    return is_periodic ? weight : TERM(terms, "-0.500001 < a < b - 0.499999 ? c : 0", position, cells, weight);
}

int discretise_delta(discretiser *self, operator_call call)
{
    int product = ONE;
    for (int axis = 0; axis < call.count; axis++)
        product = term_product(self->terms, product,
                               axis_weight(self, axis, discretise_in_place(self, call.arguments[axis]), call.axis));
    return product;
}
