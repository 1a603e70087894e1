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

/* On the high face. A formula's means over the faces keep it free of divergence, and 0 on a wall that it runs along. */
static int face_velocity(discretiser *self, int velocity, int axis, bool hoists)
{
    algebra *terms = self->terms;
    const equation_system *system = self->system;
    const bool is_formula = !(term_uses(terms, velocity) & (USES_MAP | USES_FIELD | USES_OPERATOR));
    if (is_formula) {
        velocity = displace(terms, velocity, axis, system->spacing[axis] / 2);
        for (int across = 0; across < system->dimensions; across++)
            if (across != axis)
                velocity =
                    term_rewrite(terms, velocity, mean_along, &(displacement){terms, across, system->spacing[across]});
    }
    int operand = operand_as_written(self, velocity);
    const bool is_steady = !(term_uses(terms, operand) & USES_CHANGE);
    if (!is_formula) operand = TERM(terms, "(a + b)/2", operand, discretiser_shift(self, operand, axis, 1));
    return hoists && is_steady ? discretiser_hoist(self, term_regroup(terms, operand)) : operand;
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
        const int flow = TERM(terms, "a*(a > 0 ? b : c)", face_velocity(self, call.arguments[axis + 1], axis, hoists),
                              term_sum(terms, carried, half),
                              discretiser_shift(self, term_difference(terms, carried, half), axis, 1));
        const int loss = term_difference(terms, flow, discretiser_shift(self, flow, axis, -1));
        total = term_sum(terms, total, term_scale(terms, 1 / self->system->spacing[axis], loss));
    }
    return total;
}
