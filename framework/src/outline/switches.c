/* Where each kind of switch has its thresholds. */
#include "outline/term.h"

hwi_interval hwi_term_domain(int operation)
{
    switch (operation) {
    case HWI_SQRT:
    case HWI_POWER:
    case HWI_LOG:
    case HWI_LOG2:
    case HWI_LOG10: return (hwi_interval){0, INFINITY};
    case HWI_ASIN:
    case HWI_ACOS:
    case HWI_ATANH: return (hwi_interval){-1, 1};
    case HWI_ACOSH: return (hwi_interval){1, INFINITY};
    default: return HWI_EVERYTHING;
    }
}

bool hwi_is_switch(const hwi_term *term, const hwi_term *b)
{
    switch (term->operation) {
    case HWI_LESS:
    case HWI_LESS_EQUAL:
    case HWI_ABS:
    case HWI_MIN:
    case HWI_MAX:
    case HWI_SIGN:
    case HWI_FLOOR:
    case HWI_CEIL:
    case HWI_ROUND:
    case HWI_RINT:
    case HWI_TABLE:
    case HWI_TABLE_SLOPE:
    case HWI_MOD: return true;
    case HWI_DIVIDE: return !hwi_term_is_number(b);
    case HWI_ATAN2: return b->value.lo < 0;
    case HWI_POWER: return !hwi_term_is_number(b) || b->value.lo != floor(b->value.lo);
    default: return hwi_term_domain(term->operation).lo > -INFINITY;
    }
}

static bool compares(int operation)
{
    return operation == HWI_LESS || operation == HWI_LESS_EQUAL || operation == HWI_MIN || operation == HWI_MAX;
}

void hwi_switch_weights(const hwi_term *term, double weights[2])
{
    weights[0] = term->operation != HWI_DIVIDE;
    weights[1] = compares(term->operation) ? -1 : term->operation == HWI_DIVIDE;
}

hwi_interval hwi_switch_argument(const hwi_term *term, hwi_interval a, hwi_interval b)
{
    return compares(term->operation) ? hwi_difference(a, b) : term->operation == HWI_DIVIDE ? b : a;
}

/* A function's domain is branch 1, with both its ends. */
static inline double branch_of(const hwi_term *term, const hwi_term *b, double argument)
{
    switch (term->operation) {
    case HWI_FLOOR:
    case HWI_CEIL: return floor(argument);
    case HWI_ROUND:
    case HWI_RINT: return floor(argument + 0.5);
    case HWI_TABLE:
    case HWI_TABLE_SLOPE: return hwi_table_find(term->table, isnan(argument) ? 0 : argument);
    case HWI_MOD: return floor(argument / fabs(b->value.lo));
    case HWI_ASIN:
    case HWI_ACOS:
    case HWI_ATANH: return (argument >= -1) + (argument > 1);
    case HWI_ACOSH: return argument >= 1;
    default: return argument >= 0;
    }
}

hwi_interval hwi_switch_branches(const hwi_term *term, const hwi_term *b, hwi_interval argument)
{
    hwi_interval reached = {branch_of(term, b, argument.lo), branch_of(term, b, argument.hi)};
    /* An argument that only just reaches a threshold does so in no volume. */
    if (reached.lo < reached.hi && argument.hi == hwi_switch_threshold(term, b, reached.hi - 1)) reached.hi--;
    return hwi_confined(reached, term->branches);
}

double hwi_switch_threshold(const hwi_term *term, const hwi_term *b, double branch)
{
    switch (term->operation) {
    case HWI_FLOOR:
    case HWI_CEIL: return branch + 1;
    case HWI_ROUND:
    case HWI_RINT: return branch + 0.5;
    case HWI_TABLE:
    case HWI_TABLE_SLOPE:
        return branch + 1 < term->table->count ? term->table->pieces[(int)branch + 1].start : INFINITY;
    case HWI_MOD: return (branch + 1) * fabs(b->value.lo);
    case HWI_ASIN:
    case HWI_ACOS:
    case HWI_ATANH: return 2 * branch - 1;
    case HWI_ACOSH: return 1;
    default: return 0;
    }
}
