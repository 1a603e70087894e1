/* A quantity as a sum of terms, each a *profile* times a *law*. All calls are local.
 *
 * A profile is integrated over cells, faces and steps. A law holds what cannot be, as it depends on u or on maps, and
 * takes the cell's own values. So a thin layer keeps its total even where its value depends on u. */
#ifndef SOLVERS_DIFFUSION_INPUTS_TERMS_H
#define SOLVERS_DIFFUSION_INPUTS_TERMS_H

#include "diffusion/problem/quantity.h"

typedef struct {
    quantity profile;
    expression law;   /**< NULL for 1. It may use any variable, where the quantity does not come apart. */
    expression where; /**< From terms_by_phase: 1 where the term holds, and 0 elsewhere. */
} term;

/** In the pool. No two terms have the same law. */
typedef struct {
    term *list;
    int count;
} term_list;

/** No profile uses a variable of the set `state`. */
hw_status terms_expand(const quantity *given, formula_pool *pool, uint32_t state, term_list *self);

/** The same, with terms that do not overlap, as a mean in series needs. */
hw_status terms_by_phase(const quantity *given, formula_pool *pool, uint32_t state, term_list *self);

/** Whether a law changes during a run. */
static inline bool law_is_dynamic(expression law)
{
    return formula_uses(law, TIME_SET | STATE_SET);
}

/** Whether a law holds a part that did not come apart from the place. */
static inline bool law_is_mixed(expression law)
{
    return formula_uses(law, SPACE_SET);
}

#endif
