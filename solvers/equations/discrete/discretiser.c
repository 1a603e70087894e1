#include "equations/discrete/discretiser.h"

#include "equations/discrete/operands.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void discretiser_start(discretiser *self, const equation_system *system)
{
    *self = (discretiser){.system = system, .terms = system->terms};
    for (int i = 0; i < system->unknown_count; i++)
        discretiser_add_array(self, ARRAY_STORED, NO_TERM, system->unknowns[i].edges);
}

void discretiser_release(discretiser *self)
{
    free(self->lowered);
    free(self->conductivities);
}

static bool is_same_array(const array_form *a, const array_form *b)
{
    bool is_same = a->role == b->role && a->definition == b->definition && a->role != ARRAY_STORED;
    for (int face = 0; face < 6; face++)
        is_same &= a->edges[face].kind == b->edges[face].kind && a->edges[face].value == b->edges[face].value;
    return is_same;
}

int discretiser_add_array(discretiser *self, array_role role, int definition, const edge_rule *edges)
{
    array_form form = {.role = role, .definition = definition};
    if (edges) memcpy(form.edges, edges, sizeof form.edges);
    int index = 0;
    while (index < self->array_count && !is_same_array(&self->arrays[index], &form)) index++;
    self->is_full |= index == MOST_ARRAYS;
    if (self->is_full) return term_symbol(self->terms, HW_SYMBOL_FIELD, 0);
    if (index == self->array_count) self->arrays[self->array_count++] = form;
    return term_symbol(self->terms, role == ARRAY_COEFFICIENT ? SYMBOL_COEFFICIENT : HW_SYMBOL_FIELD, index);
}

/* Shifts */

typedef struct {
    algebra *terms;
    int axis, places, states;
} shifting;

static int shift_symbol(void *context, int term, hw_node node)
{
    const shifting *self = context;
    if (!(term_uses(self->terms, term) & (USES_PLACE | USES_FIELD))) return term;
    if (node.kind != HW_NODE_SYMBOL) return NO_TERM;
    if (node.symbol.kind != SYMBOL_COORDINATE)
        node.symbol.offset[self->axis] += node.symbol.kind == HW_SYMBOL_FIELD ? self->states : self->places;
    else if ((node.symbol.index & COORDINATE_AXIS) == self->axis)
        node.symbol.offset[0] += self->places;
    return hw_graph_symbol(algebra_graph(self->terms), node.symbol);
}

int discretiser_shift_apart(discretiser *self, int term, int axis, int places, int states)
{
    if (places == 0 && states == 0) return term;
    return term_rewrite(self->terms, term, shift_symbol, &(shifting){self->terms, axis, places, states});
}

int discretiser_locate(discretiser *self, hw_symbol coordinate, bool is_inside)
{
    algebra *terms = self->terms;
    const equation_system *system = self->system;
    const int axis = coordinate.index & COORDINATE_AXIS, shift = coordinate.offset[0];
    const int cells = term_number(terms, (double)system->grid.cells[axis]);
    int index = term_sum(terms, term_symbol(terms, HW_SYMBOL_INDEX, axis), term_number(terms, shift));
    if (system->grid.periodic[axis] && (shift != 0 || !is_inside))
        index = TERM(terms, "a - b*floor(a/b)", index, cells);
    if (coordinate.index & MIRRORED_LOW && (shift < 0 || !is_inside)) index = TERM(terms, "a < 0 ? -1 - a : a", index);
    if (coordinate.index & MIRRORED_HIGH && (shift > 0 || !is_inside))
        index = TERM(terms, "a < b ? a : 2*b - 1 - a", index, cells);
    if (coordinate.index & COUNTS_CELLS) return index;
    const int distance = TERM(terms, "(a + 0.5)*b", index, term_number(terms, system->spacing[axis]));
    return term_sum(terms, term_number(terms, system->grid.origin[axis]), distance);
}

/* Coefficients */

/* A stage computes what varies along one axis once for many cells, but a function of x too often. An update's maps stay
 * apart, so that each takes one array at whatever offsets it is read. */
static int hoist_part(void *context, int term, hw_node node)
{
    discretiser *self = context;
    const unsigned uses = term_uses(self->terms, term), axes = uses & USES_AXES;
    if (!(uses & (USES_AXES | USES_MAP))) return term;
    if (term_is_symbol(node, SYMBOL_MAP)) {
        const int map = term_symbol(self->terms, SYMBOL_MAP, node.symbol.index);
        node.symbol.kind = SYMBOL_COEFFICIENT;
        node.symbol.index = discretiser_array_of(self, discretiser_add_array(self, ARRAY_COEFFICIENT, map, NULL));
        return hw_graph_symbol(algebra_graph(self->terms), node.symbol);
    }
    if (uses & (USES_CHANGE | USES_COEFFICIENT) || (uses & USES_MAP && self->system->method == METHOD_UPDATES))
        return NO_TERM;
    if (node.kind == HW_NODE_MULTIPLY && term_node(self->terms, node.operands[0]).kind == HW_NODE_NUMBER)
        return NO_TERM; /* all its multiples share an array */
    const bool is_cheap = !(uses & USES_MAP) && (axes == 2 || axes == 4 || (axes == 1 && !(uses & USES_FUNCTION)));
    return is_cheap ? term : discretiser_add_array(self, ARRAY_COEFFICIENT, term, NULL);
}

int discretiser_hoist(discretiser *self, int term)
{
    return term_rewrite(self->terms, term, hoist_part, self);
}

/* Derivatives */

const difference_rule *first_difference(int order)
{
    static const difference_rule rules[] = {
        {{0, 1}, 2}, {{0, 8, -1}, 12}, {{0, 45, -9, 1}, 60}, {{0, 672, -168, 32, -3}, 840}};
    return &rules[order / 2 - 1];
}

/* Whole numbers sum to exactly 0 in single precision too. Otherwise a uniform field would grow or decay. */
const difference_rule *second_difference(int order)
{
    static const difference_rule rules[] = {
        {{-2, 1}, 1}, {{-30, 16, -1}, 12}, {{-490, 270, -27, 2}, 180}, {{-14350, 8064, -1008, 128, -9}, 5040}};
    return &rules[order / 2 - 1];
}

static int sum_of_pair(const pair_flows *self, int axis, int distance)
{
    return term_sum(self->owner->terms, discretiser_shift(self->owner, self->operand, axis, distance), self->operand);
}

int drop_of_pair(const pair_flows *self, int axis, int distance)
{
    return term_difference(self->owner->terms, discretiser_shift(self->owner, self->operand, axis, distance),
                           self->operand);
}

static int discretise_first(discretiser *self, operator_call call)
{
    const difference_rule *rule = first_difference(self->system->order);
    const int operand = operand_of_first_derivative(self, call.arguments[0]);
    const pair_flows flows = {self, sum_of_pair, first_difference, operand, NULL};
    const double scale = 1 / (rule->divisor * self->system->spacing[call.axis]);
    if (call.closed) return term_scale(self->terms, scale, discretise_closed_flows(&flows, call.axis, call.closed));
    if (call.one_sided) return term_scale(self->terms, scale, discretise_one_sided(&flows, call.axis, call.one_sided));
    int sum = ZERO;
    for (int m = self->system->order / 2; m > 0; m--) {
        const int across = term_difference(self->terms, discretiser_shift(self, operand, call.axis, m),
                                           discretiser_shift(self, operand, call.axis, -m));
        sum = term_sum(self->terms, sum, term_scale(self->terms, rule->weights[m], across));
    }
    return term_scale(self->terms, scale, sum);
}

/* Along axes that have one spacing. */
static int sum_rings(discretiser *self, int operand, unsigned axes, unsigned closed, double spacing)
{
    algebra *terms = self->terms;
    const difference_rule *rule = second_difference(self->system->order);
    const pair_flows flows = {self, drop_of_pair, second_difference, operand, NULL};
    int sum = ZERO;
    for (int axis = 0; axis < 3; axis++) {
        if (!(axes >> axis & 1) || !(closed >> 2 * axis & 3)) continue;
        sum = term_sum(terms, sum, discretise_closed_flows(&flows, axis, closed));
        axes &= ~(1U << axis);
    }
    for (int m = self->system->order / 2; m > 0; m--) {
        int ring = ZERO;
        for (int axis = 0; axis < 3; axis++)
            if (axes >> axis & 1)
                ring = term_sum(terms, ring,
                                term_sum(terms, discretiser_shift(self, operand, axis, -m),
                                         discretiser_shift(self, operand, axis, m)));
        sum = term_sum(terms, sum, term_scale(terms, rule->weights[m], ring));
    }
    if (axes) sum = term_sum(terms, sum, term_scale(terms, rule->weights[0] * __builtin_popcount(axes), operand));
    return term_scale(terms, 1 / (rule->divisor * spacing * spacing), sum);
}

int discretise_laplace(discretiser *self, int argument, unsigned axes, unsigned closed)
{
    const double *spacing = self->system->spacing;
    const int operand = operand_of_second_derivative(self, argument);
    int sum = ZERO;
    while (axes) {
        const double own = spacing[__builtin_ctz(axes)];
        unsigned alike = 0;
        for (int axis = 0; axis < 3; axis++) alike |= (unsigned)(fabs(spacing[axis] - own) <= 1e-15 * own) << axis;
        sum = term_sum(self->terms, sum, sum_rings(self, operand, axes & alike, closed, own));
        axes &= ~alike;
    }
    return sum;
}

static int discretise_nearby(discretiser *self, operator_call call)
{
    const int operand = operand_of_flux(self, call.arguments[0]), reach = self->system->order / 2;
    int largest = operand;
    for (int m = -reach; m <= reach; m++) {
        const int next = discretiser_shift(self, operand, call.axis, m);
        if (next != operand) largest = TERM(self->terms, "abs(a) > abs(b) ? a : b", next, largest);
    }
    return largest;
}

static int discretise_call(discretiser *self, operator_call call)
{
    switch (call.kind) {
    case OPERATOR_FIRST: return discretise_first(self, call);
    case OPERATOR_SECOND: return discretise_laplace(self, call.arguments[0], 1U << call.axis, call.closed);
    case OPERATOR_LAPLACE:
        return discretise_laplace(self, call.arguments[0], (1U << self->system->dimensions) - 1, call.closed);
    case OPERATOR_DIFFUSE: return discretise_diffusion(self, call);
    case OPERATOR_ADVECT: return discretise_advection(self, call);
    case OPERATOR_DELTA: return discretise_delta(self, call);
    case OPERATOR_NESTED: return discretise_nested(self, call);
    case OPERATOR_NEARBY: return discretise_nearby(self, call);
    default: return discretise_faces(self, call);
    }
}

static int replace_operator(void *context, int term, hw_node node)
{
    discretiser *self = context;
    if (!(term_uses(self->terms, term) & USES_OPERATOR)) return term;
    if (node.kind != HW_NODE_SYMBOL) return NO_TERM;
    const int index = node.symbol.index;
    for (; self->lowered_count <= index; self->lowered[self->lowered_count++] = 0)
        self->lowered = allocated(reallocarray(self->lowered, self->lowered_count + 1, sizeof *self->lowered));
    if (!self->lowered[index]) {
        const int lowered = discretise_call(self, algebra_call(self->terms, index));
        self->lowered[index] = lowered + 1;
    }
    return self->lowered[index] - 1;
}

/* An update is computed in the order written. */
int discretise_in_place(discretiser *self, int term)
{
    const int lowered = term_rewrite(self->terms, term, replace_operator, self);
    return self->system->method == METHOD_UPDATES ? lowered : term_regroup(self->terms, lowered);
}

int discretise(discretiser *self, int term)
{
    return discretiser_hoist(self, discretise_in_place(self, term));
}
