/* Expressions made from other expressions. They all have the same variables: x, y, z, t, u, and then the maps.
 *
 * A pool owns them, and the small lists that go with them, so nothing is released one by one. All calls are local. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_FORMULA_H
#define SOLVERS_DIFFUSION_PROBLEM_FORMULA_H

#include <halowave/expression.h>
#include <stdbool.h>

enum { TIME = 3, STATE = 4, FIRST_MAP = 5, VARIABLES = HW_EXPRESSION_MAX_VARIABLES, MOST_MAPS = VARIABLES - FIRST_MAP };

/** Sets of variables. */
#define SPACE_SET UINT32_C(7)
#define TIME_SET (UINT32_C(1) << TIME)
#define STATE_SET (UINT32_C(1) << STATE)
#define MAP_SET (UINT32_MAX << FIRST_MAP)

typedef const hw_expression *expression;
typedef struct formula_pool formula_pool;

formula_pool *formula_pool_create(void);
void formula_pool_destroy(formula_pool *self);

/** Zeroed memory that lasts as long as the pool. */
void *formula_pool_allocate(formula_pool *self, size_t count, size_t size);

/** Hand an expression, or NULL, over to the pool. */
expression formula_keep(formula_pool *self, hw_expression *made);

/** `text` is the program's own. It may use x y z t u, and calls the `parts`, which end with NULL, a b c d. */
expression formula_compose(formula_pool *self, const char *text, const expression *parts);
#define FORMULA(pool, text, ...) formula_compose(pool, text, (const expression[]){__VA_ARGS__, NULL})

expression formula_number(formula_pool *self, double number);
expression formula_variable(formula_pool *self, int variable);

/** With each variable replaced by its entry in `by`, unless that is NULL. */
expression formula_replace(formula_pool *self, expression whole, const expression by[VARIABLES]);

/** Whether it depends on any variable of a set. NULL depends on none. */
static inline bool formula_uses(expression given, uint32_t set)
{
    return given && hw_expression_variables(given) & set;
}

/** The value of one that has no variables. */
static inline double formula_constant(expression given)
{
    return hw_expression_value(given, (const double[VARIABLES]){0});
}

static inline bool formula_is(expression given, double number)
{
    return !formula_uses(given, UINT32_MAX) && formula_constant(given) == number;
}

#endif
