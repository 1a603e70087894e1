/* Interval arithmetic on a formula. In a small box most switches have one branch left, and most terms are numbers. */
#include "outline/formula.h"

static void make_number(hwi_term *term, double value)
{
    term->operation = HWI_NUMBER;
    term->value = (hwi_interval){value, value};
    term->operand_count = term->axes = 0;
    term->is_open = term->is_rough = term->is_curved = term->may_be_nan = false;
}

static bool is_nan(const hwi_term *term)
{
    return isnan(term->value.lo);
}

static void bound_variable(hwi_term *term, const hwi_cuboid *box, const double *variables)
{
    const int variable = term->variable;
    if (variable < 3) {
        term->value = (hwi_interval){box->lo[variable], box->hi[variable]};
        term->axes = 1U << variable;
    } else if (variables) {
        make_number(term, variables[variable]);
    } else {
        term->value = HWI_EVERYTHING;
        term->is_rough = term->may_be_nan = true;
    }
}

static void bound_choice(hwi_term *term, const hwi_term *terms)
{
    const hwi_term *test = &terms[term->operands[0]], *a = &terms[term->operands[1]], *b = &terms[term->operands[2]];
    if (hwi_term_is_number(test) || a == b || (is_nan(a) && is_nan(b))) {
        term->same_as = term->operands[test->value.lo != 0 ? 1 : 2];
        return;
    }
    term->value = is_nan(a) ? b->value : is_nan(b) ? a->value : hwi_hull(a->value, b->value);
    term->axes = test->axes | a->axes | b->axes;
    term->is_rough = true;
    term->may_be_nan = a->may_be_nan || b->may_be_nan || is_nan(a) || is_nan(b);
    if (term->value.lo == term->value.hi && !term->may_be_nan) make_number(term, term->value.lo);
}

/* One operand of AND or OR is a number. */
static void fold_logic(hwi_term *term, const hwi_term *a, const hwi_term *b)
{
    const double decisive = term->operation == HWI_OR;
    if ((hwi_term_is_number(a) ? a : b)->value.lo == decisive)
        make_number(term, decisive);
    else
        term->same_as = term->operands[hwi_term_is_number(a)];
}

static bool negates(const hwi_term *term, int position)
{
    return term->operation == HWI_NEGATE && term->operands[0] == position;
}

/* Intervals miss that max(x, y) - x is 0 where x is the greater. Two different smooth functions are equal only on a set
 * of no volume. Returns whether the term became a number. */
static bool fold_identity(hwi_term *term, const hwi_term *a, const hwi_term *b)
{
    const int operation = term->operation;
    const bool is_equality = operation == HWI_EQUAL || operation == HWI_NOT_EQUAL;
    if (term->may_be_nan) return false;
    if (a == b && (is_equality || operation == HWI_SUBTRACT || operation == HWI_LESS || operation == HWI_LESS_EQUAL))
        make_number(term, hwi_operation_value(operation, 0, 0, 0));
    else if (operation == HWI_ADD && (negates(a, term->operands[1]) || negates(b, term->operands[0])))
        make_number(term, 0);
    else if (is_equality && !term->is_rough)
        make_number(term, operation == HWI_NOT_EQUAL);
    return hwi_term_is_number(term);
}

static void make_line(hwi_term *term, double slope, double from, double to)
{
    term->operation = HWI_AFFINE;
    term->operand_count = 1;
    term->line.slope = slope, term->line.from = from, term->line.to = to;
}

static void take_piece(hwi_term *term, const hwi_table_piece *piece)
{
    if (term->operation == HWI_TABLE_SLOPE)
        make_number(term, piece->slope);
    else if (piece->slope == 0)
        make_number(term, piece->value);
    else
        make_line(term, piece->slope, piece->start, piece->value);
}

/* Replace a switch by what it is on its one branch. */
static void take_branch(hwi_term *term, const hwi_term *b, double branch)
{
    switch (term->operation) {
    case HWI_LESS:
    case HWI_LESS_EQUAL: make_number(term, branch == 0); break;
    case HWI_SIGN: make_number(term, 2 * branch - 1); break;
    case HWI_CEIL: make_number(term, branch + 1); break;
    case HWI_FLOOR:
    case HWI_ROUND:
    case HWI_RINT: make_number(term, branch); break;
    case HWI_MIN: term->same_as = term->operands[branch != 0]; break;
    case HWI_MAX: term->same_as = term->operands[branch == 0]; break;
    case HWI_TABLE:
    case HWI_TABLE_SLOPE: take_piece(term, &term->table->pieces[(int)branch]); break;
    case HWI_MOD: make_line(term, 1, (branch + (b->value.lo < 0)) * fabs(b->value.lo), 0); break;
    case HWI_ABS:
        if (branch != 0) term->same_as = term->operands[0];
        term->operation = HWI_NEGATE;
        break;
    case HWI_DIVIDE:
    case HWI_ATAN2: break;
    default:
        if (branch != 1) make_number(term, NAN);
    }
}

static bool is_kink(int operation)
{
    return operation == HWI_ABS || operation == HWI_MIN || operation == HWI_MAX;
}

/* A rough argument may stay on a threshold over some volume, so only a continuous switch can take a branch by it. */
static void bound_switch(hwi_term *term, const hwi_term *a, const hwi_term *b)
{
    if (term->is_rough && (term->may_be_nan || !is_kink(term->operation))) return;
    term->branches = hwi_switch_branches(term, b, hwi_switch_argument(term, a->value, b->value));
    if (term->branches.lo == term->branches.hi) {
        take_branch(term, b, term->branches.lo);
    } else {
        term->is_open = !term->is_rough;
        term->is_rough = true;
    }
}

static bool keeps_affine(const hwi_term *term, const hwi_term *a, const hwi_term *b)
{
    switch (term->operation) {
    case HWI_ADD:
    case HWI_SUBTRACT:
    case HWI_NEGATE:
    case HWI_AFFINE: return true;
    case HWI_MULTIPLY: return hwi_term_is_number(a) || hwi_term_is_number(b);
    case HWI_DIVIDE: return hwi_term_is_number(b);
    default: return false;
    }
}

/* For a rough term. */
static bool may_make_nan(const hwi_term *term, const hwi_term *a, const hwi_term *b)
{
    if (term->operation == HWI_DIVIDE || term->operation == HWI_MOD) return !term->is_open && hwi_holds_zero(b->value);
    const hwi_interval domain = hwi_term_domain(term->operation);
    return (a->value.lo < domain.lo || a->value.hi > domain.hi) && hwi_is_switch(term, b);
}

static void bound_value(hwi_term *term, const hwi_term *a, const hwi_term *b)
{
    term->value = hwi_term_range(term, a->value, b->value);
    if (!term->is_open && !keeps_affine(term, a, b)) term->is_curved = true;
    if (term->is_rough) term->may_be_nan |= may_make_nan(term, a, b);
    if (term->may_be_nan && hwi_is_condition(term->operation)) {
        const double with_nan = term->operation == HWI_NOT_EQUAL;
        term->value = hwi_hull(term->value, (hwi_interval){with_nan, with_nan});
        term->may_be_nan = false;
    }
    if (is_nan(term) || (term->value.lo == term->value.hi && !term->may_be_nan)) make_number(term, term->value.lo);
}

static void bound_operation(hwi_term *term, const hwi_term *a, const hwi_term *b)
{
    const int position = term->same_as;
    const bool is_logic = term->operation == HWI_AND || term->operation == HWI_OR;
    if (is_logic && (hwi_term_is_number(a) || hwi_term_is_number(b))) {
        fold_logic(term, a, b);
        return;
    }
    if ((hwi_term_is_number(a) && hwi_term_is_number(b)) || is_nan(a) || is_nan(b)) {
        make_number(term, hwi_term_constant(term, a->value.lo, b->value.lo));
        return;
    }
    term->axes = a->axes | b->axes;
    term->is_open = false;
    term->is_rough = a->is_rough || b->is_rough;
    term->is_curved = a->is_curved || b->is_curved;
    term->may_be_nan = a->may_be_nan || b->may_be_nan;
    if (fold_identity(term, a, b)) return;
    if (hwi_is_switch(term, b)) bound_switch(term, a, b);
    if (term->same_as == position && !hwi_term_is_number(term)) bound_value(term, a, b);
}

/* Most terms of a long label are comparisons that the box lies far from. */
static inline bool fold_comparison(hwi_term *term, const hwi_term *a, const hwi_term *b)
{
    if (term->operation != HWI_LESS && term->operation != HWI_LESS_EQUAL) return false;
    const bool holds = a->value.hi < b->value.lo && !a->may_be_nan && !b->may_be_nan;
    if (!holds && !(a->value.lo > b->value.hi)) return false;
    make_number(term, holds);
    return true;
}

int hwi_formula_simplify(const hwi_formula *formula, const hwi_cuboid *box, const double *variables, hwi_term *terms)
{
    for (int position = 0; position < formula->count; position++) {
        const hwi_term *given = &formula->items[position];
        hwi_term *term = &terms[position];
        *term = *given;
        if (given->operand_count == 0) {
            if (given->operation == HWI_VARIABLE) bound_variable(term, box, variables);
            continue;
        }
        const int a = term->operands[0] = terms[given->operands[0]].same_as;
        const int b = term->operands[1] = terms[given->operands[1]].same_as;
        if (given->operation == HWI_SELECT) {
            term->operands[2] = terms[given->operands[2]].same_as;
            bound_choice(term, terms);
        } else if (!fold_comparison(term, &terms[a], &terms[b])) {
            bound_operation(term, &terms[a], &terms[b]);
        }
    }
    return terms[formula->count - 1].same_as;
}
