/* advect(f, v): upwind flows through the faces, from a straight line in each cell (MUSCL). The monotonised central
 * limiter keeps the line's ends between the neighbours' values. */
#include "equations/discrete/operands.h"

typedef struct {
    algebra *terms;
    int axis;
    double distance;
} displacement;

static int displace_coordinate(void *context, int term, hw_node node)
{
    const displacement *self = context;
    if (!term_is_symbol(node, SYMBOL_COORDINATE) || node.symbol.index != self->axis) return NO_TERM;
    return term_sum(self->terms, term, term_number(self->terms, self->distance));
}

static int displace(algebra *terms, int term, int axis, double distance)
{
    return term_rewrite(terms, term, displace_coordinate, &(displacement){terms, axis, distance});
}

/* Gauss's three points, on each factor and addend that varies along the axis, so that the others stay apart. */
static int mean_along(void *context, int term, hw_node node)
{
    const displacement *self = context;
    algebra *terms = self->terms;
    const unsigned bit = 1U << self->axis;
    if (!(term_uses(terms, term) & bit)) return term;
    const bool first_varies = term_uses(terms, node.operands[0]) & bit;
    const bool second_varies = term_uses(terms, node.operands[1]) & bit;
    if (node.kind >= HW_NODE_NEGATE && node.kind <= HW_NODE_SUBTRACT) return NO_TERM;
    if (node.kind == HW_NODE_MULTIPLY && first_varies != second_varies) return NO_TERM;
    if (node.kind == HW_NODE_DIVIDE && !second_varies) return NO_TERM;
    if (node.kind == HW_NODE_SYMBOL) return term;
    const double offset = 0.3872983346207417 * self->distance;
    return TERM(terms, "b + 5/18*((a - b) + (c - b))", displace(terms, term, self->axis, -offset), term,
                displace(terms, term, self->axis, offset));
}

/* Whether a cell's high face is the wall at an hw_face. */
static int is_on_wall(discretiser *self, int face)
{
    return discretiser_is_cell(self, face / 2, face % 2 ? self->system->grid.cells[face / 2] - 1 : -1);
}

/* A map has no value beyond a wall, so it is extrapolated there. A flow that is dying out towards it runs along it. */
static int extrapolate_to_walls(discretiser *self, int centre, int mean, int axis)
{
    static const char *const choice = "d ? (b*(1.5*b - 0.5*c) > b*b/4 ? 1.5*b - 0.5*c : 0) : a";
    const int above = discretiser_shift(self, centre, axis, 1);
    mean = TERM(self->terms, choice, mean, above, discretiser_shift(self, centre, axis, 2), is_on_wall(self, 2 * axis));
    return TERM(self->terms, choice, mean, centre, discretiser_shift(self, centre, axis, -1),
                is_on_wall(self, 2 * axis + 1));
}

/* On the high face. A formula's means over the faces keep it free of divergence, and 0 on a wall that it runs along. */
static int face_velocity(discretiser *self, int velocity, int axis, bool hoists)
{
    algebra *terms = self->terms;
    const equation_system *system = self->system;
    const term_factors parts = term_factorise(terms, velocity);
    velocity = term_product(terms, parts.steady, parts.rest);
    const unsigned uses = term_uses(terms, velocity);
    const bool is_formula = !(uses & (USES_MAP | USES_FIELD | USES_OPERATOR));
    if (is_formula) {
        velocity = displace(terms, velocity, axis, system->spacing[axis] / 2);
        for (int across = 0; across < system->dimensions; across++)
            if (across != axis)
                velocity =
                    term_rewrite(terms, velocity, mean_along, &(displacement){terms, across, system->spacing[across]});
    }
    const int centre = operand_as_written(self, velocity);
    int face = is_formula ? centre : TERM(terms, "(a + b)/2", centre, discretiser_shift(self, centre, axis, 1));
    if (uses & USES_MAP && !(uses & USES_FIELD) && system_has_wall(system, 2 * axis))
        face = extrapolate_to_walls(self, centre, face, axis);
    if (hoists && !(uses & USES_CHANGE)) face = discretiser_hoist(self, term_regroup(terms, face));
    return term_product(terms, discretise_in_place(self, parts.uniform), face);
}

typedef struct {
    int symbol, value;
} substitution;

static int substitute(void *context, int term, hw_node node)
{
    const substitution *self = context;
    (void)node;
    return term == self->symbol ? self->value : NO_TERM;
}

/* On the high face, where the carried field has a state. */
static int velocity_at(discretiser *self, int velocity, int carried, int state, int axis)
{
    int sides[2];
    for (int side = 0; side < 2; side++)
        sides[side] = term_rewrite(self->terms, discretiser_shift(self, velocity, axis, side), substitute,
                                   &(substitution){discretiser_shift(self, carried, axis, side), state});
    return sides[0] == sides[1] ? sides[0] : TERM(self->terms, "(a + b)/2", sides[0], sides[1]);
}

/* Where the velocity depends on what it carries, waves travel at the slope of the flow, and may do so against it. This
 * is Roe's flow, with no less damping than the velocity itself would give. */
static int nonlinear_flow(discretiser *self, operator_call call, int axis, int carried, const int states[2])
{
    algebra *terms = self->terms;
    const int velocity = operand_of_mixture(self, call.arguments[axis + 1]);
    const int left = velocity_at(self, velocity, carried, states[0], axis),
              right = velocity_at(self, velocity, carried, states[1], axis);
    return TERM(terms, "(a*c + b*d - sign(b - a)*max(abs(b*d - a*c), abs(b - a)*max(abs(c), abs(d))))/2", states[0],
                states[1], left, right);
}

/* Of the two rises and a quarter of their sum, the one nearest to 0, or 0 if their signs differ. These choices cost
 * less than min and max, which pass a NaN on. */
static int limit_half_rise(algebra *terms, int behind, int ahead)
{
    static const char *const lesser = "a < b ? a : b", *const greater = "a > b ? a : b";
    const int quarter = TERM(terms, "(a + b)/4", behind, ahead);
    const int least = TERM(terms, lesser, TERM(terms, lesser, behind, ahead), quarter);
    const int most = TERM(terms, greater, TERM(terms, greater, behind, ahead), quarter);
    return TERM(terms, greater, least, TERM(terms, lesser, most, ZERO));
}

int discretise_advection(discretiser *self, operator_call call)
{
    algebra *terms = self->terms;
    const bool hoists = term_uses(terms, term_operator(terms, call)) & USES_CHANGE;
    const int carried = operand_of_flux(self, call.arguments[0]);
    int total = ZERO;
    for (int axis = 0; axis + 1 < call.count; axis++) {
        if (call.arguments[axis + 1] == ZERO) continue;
        const int rise = term_difference(terms, discretiser_shift(self, carried, axis, 1), carried);
        const int half = limit_half_rise(terms, discretiser_shift(self, rise, axis, -1), rise);
        const int velocity = call.arguments[axis + 1];
        const int states[2] = {term_sum(terms, carried, half),
                               discretiser_shift(self, term_difference(terms, carried, half), axis, 1)};
        const bool is_nonlinear = term_is_symbol(term_node(terms, call.arguments[0]), HW_SYMBOL_FIELD) &&
                                  term_contains(terms, velocity, call.arguments[0]) &&
                                  !(term_uses(terms, velocity) & USES_OPERATOR);
        int flow = is_nonlinear ? nonlinear_flow(self, call, axis, carried, states)
                                : TERM(terms, "a*(a > 0 ? b : c)", face_velocity(self, velocity, axis, hoists),
                                       states[0], states[1]);
        for (int face = 2 * axis; face < 2 * axis + 2; face++)
            if ((call.closed | operand_closed_faces(self, call.arguments[0])) >> face & 1)
                flow = TERM(terms, "a ? 0 : b", is_on_wall(self, face), flow);
        const int loss = term_difference(terms, flow, discretiser_shift(self, flow, axis, -1));
        total = term_sum(terms, total, term_scale(terms, 1 / self->system->spacing[axis], loss));
    }
    return total;
}
