#include "diffusion/network/sharp_laws.h"

#include <halowave/quadrature.h>
#include <math.h>

/* Each edge costs one more value of the law on every link. */
enum { MOST_EDGES = 4, MOST_BREAKS = 256 };

/* Breaks are sought this far from u = 0. */
static const double farthest = 1e7;

/* A ramp is steep if it takes less than the first share of a table's width to change by the second of its value. */
static const double narrow_share = 0.05, steep_share = 0.2;

typedef struct {
    double at[MOST_BREAKS];
    int count;
} break_list;

/* Across a kink the difference shrinks with the distance. */
bool sharp_law_jumps(expression law, double variables[VARIABLES], int variable, double scale)
{
    const double at = variables[variable];
    double values[4];
    for (int point = 0; point < 4; point++) {
        variables[variable] = at + (point % 2 ? 1 : -1) * (point / 2 ? 0x1p-24 : 0x1p-32) * fmax(fabs(at), scale);
        values[point] = hw_expression_value(law, variables);
    }
    variables[variable] = at;
    return fabs(values[1] - values[0]) > 0.9 * fabs(values[3] - values[2]) + 1e-9 * fabs(values[0]);
}

static int record_break(void *context, double u)
{
    break_list *self = context;
    self->at[self->count++] = u;
    return self->count == MOST_BREAKS;
}

/* They are sought along the fourth variable. A law whose breaks cannot be told apart has none. */
static hw_status find_breaks(expression law, formula_pool *pool, break_list *breaks)
{
    const expression by[VARIABLES] = {[STATE] = formula_variable(pool, TIME)};
    const hw_lattice whole = {.origin[TIME] = -farthest, .spacing[TIME] = 2 * farthest, .cells = {1, 1, 1, 1}};
    hw_quadrature *quadrature;
    HW_TRY(hw_quadrature_create(formula_replace(pool, law, by), NULL, &quadrature));
    const hw_status status = hw_quadrature_breaks(quadrature, &whole, record_break, breaks);
    hw_quadrature_destroy(quadrature);
    if (status != HW_OK) breaks->count = 0;
    return status == HW_ERR_FAILED ? HW_OK : status;
}

static bool is_steep(expression law, const break_list *breaks, int first)
{
    if (first < 0 || first + 1 >= breaks->count) return false;
    const double *ends = breaks->at + first;
    const double low = hw_expression_value(law, (const double[VARIABLES]){[STATE] = ends[0]});
    const double high = hw_expression_value(law, (const double[VARIABLES]){[STATE] = ends[1]});
    return fabs(high - low) > steep_share * fmax(low, high) &&
           (breaks->count == 2 || ends[1] - ends[0] < narrow_share * (breaks->at[breaks->count - 1] - *breaks->at));
}

static expression value_between(expression law, formula_pool *pool, expression from, expression to)
{
    return formula_replace(pool, law, (const expression[VARIABLES]){[STATE] = FORMULA(pool, "(a + b)/2", from, to)});
}

/* The midpoint rule, piece by piece. */
static expression mean_over(expression law, formula_pool *pool, const break_list *edges)
{
    const expression low = FORMULA(pool, "min(x, y)", NULL), high = FORMULA(pool, "max(x, y)", NULL);
    expression from = low, integral = NULL, first = NULL;
    for (int piece = 0; piece <= edges->count; piece++) {
        const expression to = piece == edges->count ? high
                                                    : FORMULA(pool, "min(max(a, b), c)",
                                                              formula_number(pool, edges->at[piece]), low, high);
        const expression value = value_between(law, pool, from, to), part = FORMULA(pool, "(b - a)*c", from, to, value);
        integral = piece ? FORMULA(pool, "a + b", integral, part) : part;
        first = piece ? first : value;
        from = to;
    }
    return FORMULA(pool, "b - a > 1e-200 ? c/(b - a) : d", low, high, integral, first);
}

hw_status sharp_law_mean(expression law, formula_pool *pool, expression *mean)
{
    break_list breaks = {0}, edges = {0};
    *mean = NULL;
    if (formula_uses(law, ~STATE_SET)) return HW_OK;
    HW_TRY(find_breaks(law, pool, &breaks));
    for (int number = 0; number < breaks.count; number++)
        if (sharp_law_jumps(law, (double[VARIABLES]){[STATE] = breaks.at[number]}, STATE, 1) ||
            is_steep(law, &breaks, number - 1) || is_steep(law, &breaks, number))
            edges.at[edges.count++] = breaks.at[number];
    if (edges.count > 0 && edges.count <= MOST_EDGES) *mean = mean_over(law, pool, &edges);
    return HW_OK;
}
