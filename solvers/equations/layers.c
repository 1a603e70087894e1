/* Absorbing layers. A wave that runs into one decays by exp(-integral of s), where s grows as the square of the depth.
 *
 * So a field relaxes to its level at the rate sigma = speed * s, which the equations' own coefficients give. A field of
 * second order takes (d/dt + sigma)^2 for its second derivative. Where its equation is the plain wave equation, the
 * term -speed^2 ds/dx then cancels the reflection from the layer itself, for a wave that meets it head on. */
#include "equations/model.h"

#include <math.h>

enum { HIGHEST_ORDER = 16 };

/* s at the wall, times the width, and the most that it may be times the spacing. */
static const double strength = 9, steepest = 1.2;

/* A wave that spreads along the other axes weakens as it goes. The part of that term which is left out stands for this,
 * as in Bayliss and Turkel's condition. Without it a uniform offset would never leave the grid. */
static double cancelled_share(const equation_system *system, const unknown *field, int axis)
{
    const double width = fmax(field->edges[2 * axis].width, field->edges[2 * axis + 1].width);
    double curvature = 0;
    for (int other = 0; other < system->dimensions; other++)
        if (other != axis && field->edges[2 * other].width + field->edges[2 * other + 1].width > 0)
            curvature += 1 / fmax(system->grid.extent[other], system->grid.extent[axis]);
    return 1 - 0.25 * width * curvature;
}

/* s at `offset` cells from the centre, and 0 on a wall. */
static int profile(const equation_system *system, const unknown *field, int axis, double offset)
{
    algebra *terms = system->terms;
    const int index = term_symbol(terms, SYMBOL_COORDINATE, axis | COUNTS_CELLS);
    const double spacing = system->spacing[axis], cells = (double)system->grid.cells[axis];
    int sum = ZERO;
    for (int side = 0; side < 2; side++) {
        const double width = field->edges[2 * axis + side].width;
        if (width == 0) continue;
        const int inside = side ? term_difference(terms, term_number(terms, cells - 0.5 - offset), index)
                                : term_sum(terms, index, term_number(terms, 0.5 + offset));
        const int depth = TERM(terms, "1 - a*b", inside, term_number(terms, spacing / width));
        sum = term_sum(terms, sum,
                       TERM(terms, "0 < a < 1 ? b*a^2 : 0", depth,
                            term_number(terms, fmin(strength / width, steepest / spacing))));
    }
    return sum;
}

/* s^2 - ds/dx, as the second difference of a decaying function over that function. So no wave can grow. */
static int matched_potential(const equation_system *system, const unknown *field, int axis)
{
    algebra *terms = system->terms;
    const double spacing = system->spacing[axis], share = cancelled_share(system, field, axis);
    const int centre = profile(system, field, axis, 0),
              index = term_symbol(terms, SYMBOL_COORDINATE, axis | COUNTS_CELLS);
    if (centre == ZERO) return ZERO;
    const double middle = field->edges[2 * axis].width / spacing;
    int sum = ZERO;
    for (int side = 0; side < 2; side++) {
        const int across = term_scale(terms, spacing, profile(system, field, axis, side - 0.5));
        const int is_in_low_layer = TERM(terms, "a < b", index, term_number(terms, middle - side));
        const int is_outwards = side ? TERM(terms, "not a", is_in_low_layer) : is_in_low_layer;
        sum = term_sum(terms, sum, TERM(terms, "b ? 1/(1 + a*(1 + a/2)) - 1 : a*(1 + a/2)", across, is_outwards));
    }
    return term_sum(terms, term_scale(terms, share / (spacing * spacing), sum),
                    term_scale(terms, 1 - share, term_product(terms, centre, centre)));
}

/* The sum of factors[axis] * profiles[axis], with an equal factor taken once. */
static int sum_over_axes(algebra *terms, const int factors[3], int profiles[3])
{
    int sum = ZERO;
    for (int axis = 2; axis >= 0; axis--) {
        int earlier = 0;
        while (factors[earlier] != factors[axis]) earlier++;
        if (earlier < axis)
            profiles[earlier] = term_sum(terms, profiles[earlier], profiles[axis]);
        else
            sum = term_sum(terms, sum, term_product(terms, factors[axis], profiles[axis]));
    }
    return sum;
}

/* Two couplings that feed each other, or one of a field with itself, make a wave of number k along an axis change at
 * the rate speeds[order][axis] * k^(order/2). */
static void find_speeds(equation_model *self, const jacobian *local, int speeds[HIGHEST_ORDER + 1][3])
{
    algebra *terms = self->system->terms;
    for (const coupling *a = local->list; a < local->list + local->count; a++)
        for (const coupling *b = a; b < local->list + local->count; b++) {
            const int order = coupling_order(a) + coupling_order(b);
            if (a->row != b->column || b->row != a->column || (a->row == a->column && a != b) || order == 0) continue;
            for (int axis = 0; axis < 3; axis++) {
                if (coupling_axis_order(a, axis) + coupling_axis_order(b, axis) != order) continue;
                const int first = discretise(&self->form, a->coefficient),
                          second = discretise(&self->form, b->coefficient);
                const int speed = a == b ? TERM(terms, "abs(a)", first)
                                         : TERM(terms, "sqrt(abs(a))", term_product(terms, first, second));
                int *fastest = &speeds[order][axis];
                *fastest = *fastest == ZERO || *fastest == speed ? speed : TERM(terms, "max(a, b)", *fastest, speed);
            }
        }
}

static int damping_rate(const equation_system *system, const unknown *field, int speeds[HIGHEST_ORDER + 1][3])
{
    algebra *terms = system->terms;
    int sum = ZERO;
    for (int order = 1; order <= HIGHEST_ORDER; order++) {
        int profiles[3];
        for (int axis = 0; axis < 3; axis++) {
            const int base = profile(system, field, axis, 0);
            profiles[axis] = order % 2 ? TERM(terms, "sqrt(a)", base) : ONE;
            for (int power = 0; power < order / 2; power++) profiles[axis] = term_product(terms, profiles[axis], base);
        }
        sum = term_sum(terms, sum, sum_over_axes(terms, speeds[order], profiles));
    }
    return sum;
}

static int potential_of(equation_model *self, const jacobian *local, int field, int damping)
{
    const equation_system *system = self->system;
    const unknown *own = &system->unknowns[field];
    int factors[3] = {ZERO, ZERO, ZERO}, profiles[3];
    for (const coupling *next = local->list; next < local->list + local->count; next++) {
        if (next->row != own->partner || coupling_order(next) == 0) continue;
        int axis = 0;
        while (axis < 3 && !next->powers[DIFFERENCE_SECOND][axis]) axis++;
        if (axis == 3 || next->column != field || coupling_order(next) != 2 || next->is_enclosed)
            return term_product(system->terms, damping, damping);
        factors[axis] = discretise(&self->form, next->coefficient);
    }
    for (int axis = 0; axis < 3; axis++) profiles[axis] = matched_potential(system, own, axis);
    return sum_over_axes(system->terms, factors, profiles);
}

/* Where none is given, the initial state on the grid decides. */
static hw_status find_level(equation_model *self, int number, int *level)
{
    const equation_system *system = self->system;
    const unknown *field = &system->unknowns[number];
    *level = NO_TERM;
    for (const edge_rule *edge = field->edges; edge < field->edges + 6; edge++) {
        if (edge->kind != EDGE_ABSORBING || edge->value == NO_TERM) continue;
        if (*level != NO_TERM && *level != edge->value)
            return run_file_error(system->file, edge->key, "gives %s a second level. Give all its layers the same.",
                                  field->name);
        *level = edge->value;
    }
    self->lacks_level[number] = *level == NO_TERM && field->initial != ZERO;
    *level = self->lacks_level[number] ? term_symbol(system->terms, HW_SYMBOL_SCALAR, SCALAR_LEVELS + number)
                                       : discretise(&self->form, *level == NO_TERM ? ZERO : *level);
    return HW_OK;
}

/* Take coefficient * (column - level) from a rate. */
static void add_relaxation(equation_model *self, int row, int column, int coefficient, int level)
{
    algebra *terms = self->system->terms;
    const int excess = term_difference(terms, term_symbol(terms, HW_SYMBOL_FIELD, column), level);
    self->rates[row] = term_difference(terms, self->rates[row], term_product(terms, coefficient, excess));
    jacobian_add(
        &self->couplings, terms,
        (coupling){row, column, .coefficient = term_difference(terms, ZERO, coefficient), .role = COUPLING_LAYER});
}

static hw_status add_layers(equation_model *self, const jacobian *local, int number)
{
    const equation_system *system = self->system;
    const unknown *field = &system->unknowns[number];
    int speeds[HIGHEST_ORDER + 1][3] = {{ZERO}}, level;
    find_speeds(self, local, speeds);
    const int damping = damping_rate(system, field, speeds), friction = term_scale(system->terms, 2, damping);
    if (damping == ZERO)
        return run_file_error(system->file, unknown_layer_key(field),
                              "has nothing to absorb: no wave of these equations runs into it.");
    HW_TRY(find_level(self, number, &level));
    if (field->partner < 0) {
        add_relaxation(self, number, number, damping, level);
    } else if (system->method == METHOD_LEAPFROG) {
        add_relaxation(self, number, number, potential_of(self, local, number, damping), level);
        self->frictions[number] = term_sum(system->terms, self->frictions[number], friction);
    } else {
        add_relaxation(self, field->partner, number, potential_of(self, local, number, damping), level);
        add_relaxation(self, field->partner, field->partner, friction, ZERO);
    }
    return HW_OK;
}

static void linearise_locally(const equation_model *self, jacobian *local)
{
    jacobian_create(self->system, false, local);
    for (int i = 0; i < local->count && self->system->method == METHOD_LEAPFROG; i++)
        local->list[i].coefficient = model_at_rest(self, local->list[i].coefficient);
}

hw_status model_add_layers(equation_model *self)
{
    jacobian local = {0};
    hw_status status = HW_OK;
    for (int field = 0; field < self->system->field_count && status == HW_OK; field++) {
        if (!unknown_layer_key(&self->system->unknowns[field])) continue;
        if (!local.list) linearise_locally(self, &local);
        status = add_layers(self, &local, field);
    }
    jacobian_release(&local);
    return status;
}
