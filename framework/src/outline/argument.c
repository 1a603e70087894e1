#include "outline/argument.h"

static void add_shift(hwi_argument *argument, double shift)
{
    argument->shift += shift;
    argument->size += fabs(shift);
}

/* The operand of which `term` is an affine function, or NULL. `weight` times the term becomes `weight` times that. */
static const hwi_term *peel(const hwi_term *terms, const hwi_term *term, double *weight, hwi_argument *argument)
{
    if (term->operand_count == 0) return NULL;
    const hwi_term *a = &terms[term->operands[0]], *b = &terms[term->operands[1]];
    const hwi_term *number = hwi_term_is_number(a) ? a : b, *other = number == a ? b : a;
    if (term->operand_count == 2 && !hwi_term_is_number(number)) return NULL;
    switch (term->operation) {
    case HWI_NEGATE: *weight = -*weight; break;
    case HWI_MULTIPLY: *weight *= number->value.lo; break;
    case HWI_ADD: add_shift(argument, *weight * number->value.lo); break;
    case HWI_SUBTRACT:
        add_shift(argument, (number == a ? *weight : -*weight) * number->value.lo);
        if (number == a) *weight = -*weight;
        break;
    case HWI_DIVIDE:
        if (number == a) return NULL;
        *weight /= number->value.lo;
        break;
    case HWI_AFFINE:
        add_shift(argument, *weight * term->line.to);
        *weight *= term->line.slope;
        add_shift(argument, -*weight * term->line.from);
        break;
    default: return NULL;
    }
    return other;
}

hwi_argument hwi_argument_of(const hwi_formula *formula, const hwi_term *term)
{
    hwi_argument argument = {0};
    const hwi_term *cores[2] = {NULL, NULL};
    double weights[2];
    hwi_switch_weights(term, weights);
    for (int which = 0; which < 2; which++) {
        const hwi_term *inner = &formula->items[term->operands[which]];
        if (weights[which] == 0) continue;
        if (hwi_term_is_number(inner))
            add_shift(&argument, weights[which] * inner->value.lo);
        else
            for (; inner; inner = peel(formula->items, inner, &weights[which], &argument)) cores[which] = inner;
    }
    if (cores[0] == cores[1]) weights[0] += weights[1], cores[1] = NULL;
    const int first = !cores[0] || (cores[1] && cores[1]->origin < cores[0]->origin);
    argument.cores[0] = cores[first], argument.cores[1] = cores[!first];
    argument.scale = weights[first];
    argument.ratio = cores[!first] ? weights[!first] / weights[first] : 0;
    return argument;
}
