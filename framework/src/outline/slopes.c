/* Values and gradients of a formula's smooth terms. */
#include "outline/formula.h"

#include <float.h>

double hwi_formula_value(const hwi_formula *formula, const double point[3], double *values)
{
    for (int i = 0; i < formula->count; i++) {
        const hwi_term *term = &formula->items[i];
        if (term->operand_count == 0)
            values[i] = hwi_term_is_number(term) ? term->value.lo : point[term->variable];
        else if (!term->is_rough)
            values[i] = hwi_term_value(term, values[term->operands[0]], values[term->operands[1]]);
    }
    return values[formula->count - 1];
}

static void bound_leaf(const hwi_term *term, const hwi_cuboid *box, hwi_slopes *slopes)
{
    *slopes = (hwi_slopes){.value = term->value};
    if (term->operation == HWI_VARIABLE) {
        slopes->value = (hwi_interval){box->lo[term->variable], box->hi[term->variable]};
        slopes->gradient[term->variable] = (hwi_interval){1, 1};
    }
    slopes->size = hwi_magnitude(slopes->value);
}

static void bound_term(const hwi_formula *formula, int position, hwi_slopes *all)
{
    const hwi_term *term = &formula->items[position];
    const hwi_interval a = all[term->operands[0]].value, b = all[term->operands[1]].value;
    hwi_slopes *slopes = &all[position];
    *slopes = (hwi_slopes){0};
    if (a.lo == a.hi && b.lo == b.hi)
        slopes->value.lo = slopes->value.hi = hwi_term_value(term, a.lo, b.lo);
    else
        slopes->value = hwi_term_range(term, a, b);
    slopes->size = hwi_magnitude(slopes->value);
    hwi_interval partials[2];
    hwi_term_partials(term, a, b, slopes->value, partials);
    for (int which = 0; which < term->operand_count; which++) {
        const int operand = term->operands[which];
        slopes->size += hwi_times(hwi_magnitude(partials[which]), all[operand].size);
        for (int axis = 0; axis < 3; axis++)
            if (formula->items[operand].axes >> axis & 1)
                slopes->gradient[axis] =
                    hwi_sum(slopes->gradient[axis], hwi_product(partials[which], all[operand].gradient[axis]));
    }
}

void hwi_formula_slopes(const hwi_formula *formula, const hwi_cuboid *box, hwi_slopes *slopes)
{
    for (int i = 0; i < formula->count; i++) {
        const hwi_term *term = &formula->items[i];
        if (term->operand_count == 0)
            bound_leaf(term, box, &slopes[i]);
        else if (!term->is_rough)
            bound_term(formula, i, slopes);
    }
}

hwi_interval hwi_slopes_range(const hwi_slopes *slopes, const hwi_cuboid *box, double at_centre)
{
    double reach = 2 * DBL_EPSILON * slopes->size;
    for (int axis = 0; axis < 3; axis++)
        reach += hwi_times(hwi_magnitude(slopes->gradient[axis]), hwi_cuboid_width(box, axis) / 2);
    if (!isfinite(reach) || !isfinite(at_centre)) return slopes->value;
    return hwi_confined((hwi_interval){at_centre - reach, at_centre + reach}, slopes->value);
}

/* Second derivatives are symmetric, so the axis whose slope varies most is also the one that makes the others vary.
 * Among those that come close, the longest is taken, since round bodies want cubes. At a critical point the
 * bounds tell nothing. */
int hwi_slopes_worst_axis(const hwi_slopes *slopes, const hwi_cuboid *box, unsigned axes, bool only_turns)
{
    double changes[3], most = 0;
    bool is_critical = true;
    for (int axis = 0; axis < 3; axis++) {
        changes[axis] = hwi_lesser(hwi_width(slopes->gradient[axis]) * hwi_cuboid_width(box, axis), INFINITY);
        if (!(axes >> axis & 1)) continue;
        most = hwi_greater(most, changes[axis]);
        is_critical &= hwi_holds_zero(slopes->gradient[axis]);
    }
    const double least = only_turns ? 0 : is_critical ? hwi_lesser(most, DBL_MIN) : most / 4;
    int worst = -1;
    for (int axis = 0; axis < 3; axis++)
        if (axes >> axis & 1 && changes[axis] >= least &&
            (worst < 0 || hwi_cuboid_width(box, axis) > hwi_cuboid_width(box, worst)))
            worst = axis;
    return worst;
}

double hwi_slopes_turn(const hwi_slopes *slopes, unsigned axes)
{
    double change = 0, square = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (!(axes >> axis & 1)) continue;
        change = hwi_greater(change, hwi_width(slopes->gradient[axis]));
        square += hwi_square(slopes->gradient[axis]).lo;
    }
    return hwi_lesser(change / sqrt(square), INFINITY);
}
