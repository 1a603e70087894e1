/* The surface of z < sqrt(1 - x^2 - y^2) is smooth, but the root's slope is infinite along a curve on it, which
 * bisection would never get past. So the root is moved to one side of the comparison, and both sides are squared. */
#include "outline/formula.h"

static bool is_root(const hwi_formula *formula, const hwi_term *term)
{
    const hwi_term *exponent = &formula->items[term->operands[1]], *radicand = &formula->items[term->operands[0]];
    const bool halves = term->operation == HWI_POWER && hwi_term_is_number(exponent) && exponent->value.lo == 0.5;
    /* A sum is mostly one of squares, whose root has no such curve. */
    return (halves || term->operation == HWI_SQRT) && term->axes && radicand->operation != HWI_ADD;
}

static bool is_factor(const hwi_term *term)
{
    return hwi_term_is_number(term) && term->value.lo != 0 && isfinite(term->value.lo);
}

static bool holds_root(const hwi_formula *formula, int position, int depth);

/* The operand that holds a root and can be solved for, or -1. */
static int find_way(const hwi_formula *formula, const hwi_term *term, int depth)
{
    const int operation = term->operation;
    for (int which = 0; depth > 0 && which < term->operand_count && which < 2; which++) {
        const bool scales = (operation == HWI_MULTIPLY || (operation == HWI_DIVIDE && which == 0)) &&
                            is_factor(&formula->items[term->operands[!which]]);
        if ((scales || operation == HWI_ADD || operation == HWI_SUBTRACT || operation == HWI_NEGATE) &&
            holds_root(formula, term->operands[which], depth - 1))
            return which;
    }
    return -1;
}

static bool holds_root(const hwi_formula *formula, int position, int depth)
{
    return is_root(formula, &formula->items[position]) || find_way(formula, &formula->items[position], depth) >= 0;
}

/* Move what `term` does to its operand `which` over to the other side. */
static int undo(hwi_formula *formula, const hwi_term *term, int which, int other, bool *root_is_greater)
{
    const int rest = term->operands[!which];
    switch (term->operation) {
    case HWI_ADD: return hwi_formula_append(formula, HWI_SUBTRACT, other, rest, 0);
    case HWI_SUBTRACT:
        *root_is_greater ^= which;
        return which ? hwi_formula_append(formula, HWI_SUBTRACT, rest, other, 0)
                     : hwi_formula_append(formula, HWI_ADD, other, rest, 0);
    case HWI_NEGATE: *root_is_greater ^= true; return hwi_formula_append(formula, HWI_NEGATE, other, 0, 0);
    default:
        *root_is_greater ^= formula->items[rest].value.lo < 0;
        return hwi_formula_append(formula, term->operation == HWI_DIVIDE ? HWI_MULTIPLY : HWI_DIVIDE, other, rest, 0);
    }
}

int hwi_formula_append_comparison(hwi_formula *formula, hwi_operation less, int a, int b)
{
    bool root_is_greater = !holds_root(formula, a, HWI_DEEPEST_ROOT);
    int side = root_is_greater ? b : a, other = root_is_greater ? a : b;
    if (!holds_root(formula, side, HWI_DEEPEST_ROOT)) return hwi_formula_append(formula, less, a, b, 0);
    for (int depth = HWI_DEEPEST_ROOT; !is_root(formula, &formula->items[side]); depth--) {
        const int which = find_way(formula, &formula->items[side], depth);
        other = undo(formula, &formula->items[side], which, other, &root_is_greater);
        side = formula->items[side].operands[which];
    }
    if (!formula->items[other].axes) return hwi_formula_append(formula, less, a, b, 0);

    const int radicand = formula->items[side].operands[0], zero = hwi_formula_append(formula, HWI_NUMBER, 0, 0, 0);
    const int is_negative = hwi_formula_append(formula, HWI_LESS, other, zero, 0);
    const int is_real = hwi_formula_append(formula, HWI_LESS_EQUAL, zero, radicand, 0);
    const int square = hwi_formula_append(formula, HWI_MULTIPLY, other, other, 0);
    if (root_is_greater)
        return hwi_formula_append(formula, HWI_SELECT, is_negative, is_real,
                                  hwi_formula_append(formula, less, square, radicand, 0));
    const int is_less = hwi_formula_append(formula, less, radicand, square, 0);
    return hwi_formula_append(formula, HWI_SELECT, is_negative, zero,
                              hwi_formula_append(formula, HWI_AND, is_real, is_less, 0));
}
