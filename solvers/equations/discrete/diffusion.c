/* diffuse(k, f): flows between pairs of cells, so that what leaves one enters the other.
 *
 * The pairs 1 to order/2 cells apart have the weights of the second difference. Any symmetric mean of k over a pair
 * then gives the full order. Differences of place combine in series, and those of state are averaged, or a front could
 * never advance into a conductivity of 0. */
#include "equations/discrete/operands.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

/* k = factor * law / resistivity. Where its place and its state do not come apart, it is factor * mixture. */
typedef struct {
    discretiser *owner;
    int factor, resistivity, law, mixture; /* the last three may be NO_TERM */
} medium;

static int resistivity_of(algebra *terms, int conductivity)
{
    return TERM(terms, "a == 0 ? b : 1/a", conductivity, term_number(terms, INFINITY));
}

static void note_conductivity(discretiser *self, int steady)
{
    self->conductivities =
        allocated(reallocarray(self->conductivities, self->conductivity_count + 1, sizeof *self->conductivities));
    self->conductivities[self->conductivity_count++] = discretise_in_place(self, steady);
}

/* The factor takes the halves of the two means. */
static medium describe_medium(discretiser *self, int conductivity, bool hoists)
{
    algebra *terms = self->terms;
    const term_factors parts = term_factorise(terms, operand_mirror(self, conductivity, EVERY_FACE));
    const unsigned rest = term_uses(terms, parts.rest);
    medium found = {self, discretise_in_place(self, parts.uniform), NO_TERM, NO_TERM, NO_TERM};
    if (parts.steady != ONE) note_conductivity(self, parts.steady);
    if (rest & USES_FIELD && rest & USES_PLACE) {
        found.mixture = operand_of_mixture(self, term_product(terms, parts.steady, parts.rest));
        return found;
    }
    const int place = rest & USES_FIELD ? parts.steady : term_product(terms, parts.steady, parts.rest);
    if (place != ONE) {
        found.resistivity = resistivity_of(terms, operand_as_written(self, place));
        if (hoists) found.resistivity = discretiser_hoist(self, found.resistivity);
        found.factor = term_scale(terms, 2, found.factor);
    }
    if (rest & USES_FIELD) {
        found.law = operand_of_flux(self, parts.rest);
        found.factor = term_scale(terms, 0.5, found.factor);
    }
    return found;
}

static int sum_of_ends(const medium *self, int term, int axis, int near, int far)
{
    if (term == NO_TERM) return ONE;
    return term_sum(self->owner->terms, discretiser_shift(self->owner, term, axis, near),
                    discretiser_shift(self->owner, term, axis, far));
}

/* Between the cells at two offsets, from those two alone, and without the factor. */
static int pair_conductance(const medium *self, int axis, int near, int far)
{
    algebra *terms = self->owner->terms;
    if (self->mixture == NO_TERM)
        return term_quotient(terms, sum_of_ends(self, self->law, axis, near, far),
                             sum_of_ends(self, self->resistivity, axis, near, far));
    int sum = ZERO;
    for (int state = near; state <= far; state += far - near) {
        const int a = discretiser_shift_apart(self->owner, self->mixture, axis, near, state);
        const int b = discretiser_shift_apart(self->owner, self->mixture, axis, far, state);
        sum = term_sum(terms, sum, TERM(terms, "a == b ? a/2 : a*(b/(a + b))", a, b));
    }
    return sum;
}

static int reciprocal(algebra *terms, int term)
{
    const hw_node node = term_node(terms, term);
    return node.kind == HW_NODE_DIVIDE ? term_quotient(terms, node.operands[1], node.operands[0])
                                       : term_quotient(terms, ONE, term);
}

/* Across a jump, a distant pair takes the faces between them in series. So a barrier of one cell holds, and the
 * negative weights never outdo the positive ones. */
static int conductance(const medium *self, int axis, int distance)
{
    algebra *terms = self->owner->terms;
    const int ends = pair_conductance(self, axis, 0, distance);
    if (distance == 1) return ends;
    int series = ZERO;
    for (int cell = 0; cell < distance; cell++)
        series = term_sum(terms, series, reciprocal(terms, pair_conductance(self, axis, cell, cell + 1)));
    return TERM(terms, "1/(abs(a - b) < 0.2*abs(b) ? a : b)", reciprocal(terms, ends),
                term_scale(terms, 1.0 / distance, series));
}

/* The coefficient of dx(k*dx(f)) may change its sign, so it has no series. Its weakest face limits a distant pair. */
static int limited_mean(const medium *self, int axis, int distance)
{
    algebra *terms = self->owner->terms;
    int mean = pair_conductance(self, axis, 0, distance);
    for (int cell = 0; cell < distance && distance > 1; cell++)
        mean = TERM(terms, "abs(a) > 1.9*abs(b) ? 1.9*abs(b)*sign(a) : a", mean,
                    pair_conductance(self, axis, cell, cell + 1));
    return mean;
}

static int conducted_flow(const pair_flows *self, int axis, int distance)
{
    const int drop = drop_of_pair(self, axis, distance);
    return term_product(self->owner->terms, conductance(self->medium, axis, distance), drop);
}

static int nested_flow(const pair_flows *self, int axis, int distance)
{
    const int drop = drop_of_pair(self, axis, distance);
    return term_product(self->owner->terms, limited_mean(self->medium, axis, distance), drop);
}

/* What a cell gains along an axis, without the factor, the spacing and the rule's divisor. */
static int sum_flows(const pair_flows *self, int axis, unsigned closed)
{
    if (closed >> 2 * axis & 3) return discretise_closed_flows(self, axis, closed);
    discretiser *owner = self->owner;
    algebra *terms = owner->terms;
    int sum = ZERO;
    for (int m = owner->system->order / 2; m > 0; m--) {
        const int flow = self->between(self, axis, m);
        const int gain = term_difference(terms, flow, discretiser_shift(owner, flow, axis, -m));
        sum = term_sum(terms, sum, term_scale(terms, self->rule(owner->system->order)->weights[m], gain));
    }
    return sum;
}

/* A steady potential that drives a changing flow takes one array, and not one for each pair. */
static int potential_of(discretiser *self, operator_call call)
{
    const int operand = operand_of_second_derivative(self, call.arguments[1]);
    return term_uses(self->terms, call.arguments[0]) & USES_CHANGE ? discretiser_hoist(self, operand) : operand;
}

int discretise_nested(discretiser *self, operator_call call)
{
    const double spacing = self->system->spacing[call.axis];
    int law = operand_of_flux(self, call.arguments[0]);
    if (term_uses(self->terms, call.arguments[1]) & USES_CHANGE) law = discretiser_hoist(self, law);
    const medium material = {self, ONE, NO_TERM, law, NO_TERM};
    const pair_flows flows = {self, nested_flow, second_difference, potential_of(self, call), &material};
    const int sum = sum_flows(&flows, call.axis, call.closed);
    return term_scale(self->terms, 0.5 / (second_difference(self->system->order)->divisor * spacing * spacing), sum);
}

int discretise_diffusion(discretiser *self, operator_call call)
{
    algebra *terms = self->terms;
    const equation_system *system = self->system;
    const unsigned uses = term_uses(terms, call.arguments[0]);
    if (!(uses & (USES_PLACE | USES_FIELD)))
        return term_product(terms, discretise_in_place(self, call.arguments[0]),
                            discretise_laplace(self, call.arguments[1], (1U << system->dimensions) - 1, call.closed));
    const bool hoists = (uses | term_uses(terms, call.arguments[1])) & USES_CHANGE;
    const medium material = describe_medium(self, call.arguments[0], hoists);
    const difference_rule *rule = second_difference(system->order);
    const pair_flows flows = {self, conducted_flow, second_difference, potential_of(self, call), &material};
    int total = ZERO;
    for (int axis = 0; axis < system->dimensions; axis++) {
        const int sum = sum_flows(&flows, axis, call.closed);
        const double ratio = system->spacing[0] / system->spacing[axis];
        total = term_sum(terms, total, term_scale(terms, ratio * ratio, sum));
    }
    const double scale = 1 / (rule->divisor * system->spacing[0] * system->spacing[0]);
    return term_product(terms, term_scale(terms, scale, material.factor), total);
}

int discretise_faces(discretiser *self, operator_call call)
{
    const medium material = describe_medium(self, call.arguments[0], true);
    const int larger = TERM(self->terms, "abs(a) > abs(b) ? a : b", pair_conductance(&material, call.axis, -1, 0),
                            pair_conductance(&material, call.axis, 0, 1));
    return term_product(self->terms, material.factor, larger);
}
