#include "diffusion/network/law_reach.h"

static const double usual_states[] = {-1e3, -1, 0, 1, 30, 1e3};

/* It counts only where the others give 0, since a steep law is far above its working size there. */
static const double far_state = 1e6;

/* 0 where the law has no finite value. */
static expression magnitude_at(expression law, double u, formula_pool *pool)
{
    const expression by[VARIABLES] = {[STATE] = formula_number(pool, u)};
    return FORMULA(pool, "abs(a) < 1e300 ? abs(a) : 0", formula_replace(pool, law, by));
}

expression law_reach(expression law, formula_pool *pool)
{
    if (!law_is_local(law)) return NULL;
    expression usual = formula_number(pool, 0);
    for (size_t state = 0; state < sizeof usual_states / sizeof *usual_states; state++)
        usual = FORMULA(pool, "max(a, b)", usual, magnitude_at(law, usual_states[state], pool));
    return FORMULA(pool, "a > 0 ? a : b", usual, magnitude_at(law, far_state, pool));
}
