/* A search through the factorisations, largest factor first, for the least gap between the largest and the smallest.
 * Ties go to the least ratio between those two, and then to the grid with the least surface. */
#include "topo/topo.h"

#include <limits.h>

enum { MAX_DIVISORS = 1600, MAX_FACTORS = 31 }; /* of any int; further factors are 1 */

typedef struct search {
    int divisors[MAX_DIVISORS], divisor_count;
    int count;
    int candidate[MAX_FACTORS], *best;
    int product, best_gap;
    int64_t best_surface;
} search;

static bool power_exceeds(int base, int exponent, int limit)
{
    int64_t power = 1;
    while (exponent-- > 0 && power <= limit) power *= base;
    return power > limit;
}

static void consider(search *state)
{
    int gap = state->candidate[0] - state->candidate[state->count - 1];
    int64_t surface = 0;
    for (int i = 0; i < state->count; i++) surface += state->product / state->candidate[i];
    /* The largest factor only grows during the search, and with an equal gap that lowers the ratio. */
    bool tied = gap == state->best_gap && state->candidate[0] == state->best[0];
    if (gap > state->best_gap || (tied && surface >= state->best_surface)) return;
    memcpy(state->best, state->candidate, state->count * sizeof(int));
    state->best_gap = gap;
    state->best_surface = surface;
}

static void extend(search *state, int depth, int rest)
{
    int left = state->count - depth;
    if (left == 0) {
        consider(state);
        return;
    }
    for (int i = 0; i < state->divisor_count; i++) {
        int factor = state->candidate[depth] = state->divisors[i];
        if (depth > 0 && factor > state->candidate[depth - 1]) return;
        if (rest % factor || !power_exceeds(factor, left, rest - 1)) continue;
        /* To do as well, all the factors to come must reach this floor. */
        int floor = state->candidate[0] - state->best_gap;
        if (floor > 0 && power_exceeds(floor, left - 1, rest / factor)) return;
        extend(state, depth + 1, rest / factor);
    }
}

void hwm_balanced_factors(int product, int count, int factors[])
{
    search state = {
        .count = (int)hwm_min(count, MAX_FACTORS), .best = factors, .product = product, .best_gap = INT_MAX};
    for (int divisor = 1; divisor <= product / divisor; divisor++)
        if (product % divisor == 0) state.divisors[state.divisor_count++] = divisor;
    for (int i = state.divisor_count - 1; i >= 0; i--)
        if (product / state.divisors[i] != state.divisors[i])
            state.divisors[state.divisor_count++] = product / state.divisors[i];
    for (int i = 0; i < count; i++) factors[i] = 1;
    if (count > 0) extend(&state, 0, product);
}
