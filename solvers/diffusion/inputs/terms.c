#include "diffusion/inputs/terms.h"

#include <string.h>

typedef struct {
    const quantity *given;
    formula_pool *pool;
    uint32_t state;
    term_list *terms;
} splitting;

static bool is_same_law(expression first, expression second)
{
    return first && second ? hw_expression_equal(first, second) : first == second;
}

static term *find_term(const splitting *self, expression law)
{
    term_list *terms = self->terms;
    for (term *known = terms->list; known < terms->list + terms->count; known++)
        if (is_same_law(known->law, law)) return known;
    if (!(terms->count & (terms->count - 1))) {
        term *grown = formula_pool_allocate(self->pool, 2 * terms->count + 1, sizeof *grown);
        if (terms->list) memcpy(grown, terms->list, terms->count * sizeof *grown);
        terms->list = grown;
    }
    terms->list[terms->count].law = law;
    return &terms->list[terms->count++];
}

/* `profile` may be NULL for 1. */
static void add_term(const splitting *self, expression where, expression profile, expression law)
{
    formula_pool *pool = self->pool;
    if (!profile) profile = formula_number(pool, 1);
    if (law && !formula_uses(law, self->state)) {
        profile = FORMULA(pool, "a*b", profile, law);
        law = NULL;
    }
    term *sum = find_term(self, law);
    const expression before = sum->profile.formula;
    sum->profile = quantity_derive(self->given, before ? FORMULA(pool, "(a ? b : 0) + c", where, profile, before)
                                                       : FORMULA(pool, "a ? b : 0", where, profile));
    sum->profile.flags = 0;
    sum->where = before ? FORMULA(pool, "a or b", where, sum->where) : where;
}

static hw_status add_sum(const splitting *self, const hw_branch *branch, expression where)
{
    if (formula_is(branch->value, 0)) return HW_OK;
    hw_products products;
    HW_TRY(hw_expression_expand(branch->value, self->state, &products));
    for (hw_product *next = products.terms; next < products.terms + products.count; next++) {
        add_term(self, where, next->without, formula_keep(self->pool, next->alone));
        next->alone = NULL;
    }
    if (products.rest) add_term(self, where, NULL, formula_keep(self->pool, products.rest));
    products.rest = NULL;
    hw_products_release(&products);
    return HW_OK;
}

/* The profile must not be negative, so a negative number stays in the law. */
static hw_status add_product(const splitting *self, const hw_branch *branch, expression where)
{
    hw_expression *without, *alone;
    HW_TRY(hw_expression_separate(branch->value, self->state, &without, &alone));
    const expression profile = formula_keep(self->pool, without), law = formula_keep(self->pool, alone);
    const bool is_apart = profile && (formula_uses(profile, UINT32_MAX) || formula_constant(profile) > 0);
    add_term(self, where, is_apart ? profile : NULL, is_apart ? law : FORMULA(self->pool, "a", branch->value));
    return HW_OK;
}

static hw_status split(const splitting *self, bool by_phase)
{
    const quantity *given = self->given;
    *self->terms = (term_list){0};
    if (!formula_uses(given->formula, self->state)) {
        if (by_phase || !formula_is(given->formula, 0))
            *find_term(self, NULL) = (term){*given, NULL, formula_number(self->pool, 1)};
        return HW_OK;
    }
    hw_branches branches;
    hw_status status = hw_expression_branches(given->formula, SPACE_SET, self->state, &branches);
    if (status == HW_ERR_ARGUMENT)
        return run_file_error(given->file, given->key, "is too intricate: %s", hw_error_message());
    HW_TRY(status);
    for (hw_branch *next = branches.list; next < branches.list + branches.count && status == HW_OK; next++) {
        const expression where = formula_keep(self->pool, next->where);
        next->where = NULL;
        if (formula_uses(next->value, self->state))
            status = (by_phase ? add_product : add_sum)(self, next, where);
        else if (by_phase || !formula_is(next->value, 0))
            add_term(self, where, next->value, NULL);
    }
    hw_branches_release(&branches);
    return status;
}

hw_status terms_expand(const quantity *given, formula_pool *pool, uint32_t state, term_list *self)
{
    return split(&(splitting){given, pool, state, self}, false);
}

hw_status terms_by_phase(const quantity *given, formula_pool *pool, uint32_t state, term_list *self)
{
    return split(&(splitting){given, pool, state, self}, true);
}
