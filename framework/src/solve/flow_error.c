#include "solve/flow_error.h"

#include <float.h>
#include <math.h>

double hwi_flow_error_share(double tolerance)
{
    return fmin(fmax(100 * tolerance, 1e-13), 0.1);
}

/* A film may be the weakest link, but not in a floating part. */
static double weakest_over_strongest(const hwi_assembly *equations, bool with_walls)
{
    const hwi_coefficients *system = &equations->system;
    double weakest = INFINITY, strongest = 0;
    for (int face = 0; face < 6; face++) {
        const bool conducts = with_walls && system->walls[face] > 0;
        if (conducts) weakest = fmin(weakest, system->walls[face]);
        if (face >= 2 * equations->matrix.shape.dimensions && !conducts) continue;
        weakest = fmin(weakest, system->inner[face / 2]);
        strongest = fmax(strongest, system->inner[face / 2]);
    }
    return weakest / strongest / system->contrast;
}

/* What computing the residual in doubles may hide: each flow is rounded in every cell that it crosses. */
static double hidden_by_rounding(const hwi_assembly *equations, double gross)
{
    const hw_index *cells = equations->matrix.shape.cells;
    return 16 * DBL_EPSILON * gross * (double)(cells[0] + cells[1] + cells[2]);
}

/* A solve whose flows are 0 must end too. It does so where the error is less than what one rounding of the inputs would
 * drive through the weakest link; and at the latest, the rounding of the residual itself, of the stored heat, or
 * underflow.
 */
static double negligible_error(const hwi_assembly *equations, const hwi_residual_sizes *sizes, double gross,
                               bool is_walled)
{
    const hw_index *shape = equations->matrix.shape.cells;
    const double cells = (double)(shape[0] * shape[1] * shape[2]), weakness = weakest_over_strongest(equations, true);
    const double inputs = is_walled ? DBL_EPSILON * gross : sizes->rounding;
    const double underflow = 64 * DBL_MIN * cells * (1 + equations->system.inner[0] * equations->system.contrast);
    return weakness * inputs + DBL_EPSILON * hidden_by_rounding(equations, gross) + 4 * sizes->stored_rounding +
           underflow;
}

/* In a time step, the heat that cells take up or give off counts as a flow, as does what a sink takes. In a floating
 * part every flow is given and only x can be wrong, so the one that counts is what the weakest link would carry. */
static double largest_flow(const hwi_assembly *equations, const hwi_residual_sizes *sizes, const hwi_wall_flows *flows,
                           double floating_input)
{
    double largest = equations->matrix.shift > 0 || equations->matrix.own_sink.data ? sizes->heat : 0;
    for (int face = 0; face < 6; face++) largest = fmax(largest, fabs(flows->net[face]));
    if (floating_input == 0) return largest;
    return fmin(largest > 0 ? largest : INFINITY, floating_input * weakest_over_strongest(equations, false));
}

hwi_flow_error hwi_flow_error_judge(const hwi_assembly *equations, const hwi_residual_sizes *sizes,
                                    const hwi_wall_flows *flows, int terms, double floating_input, double tolerance)
{
    const bool is_walled = equations->has_walls && (floating_input == 0 || flows->gross > 0);
    const double gross = flows->gross + sizes->heat, negligible = negligible_error(equations, sizes, gross, is_walled);
    const double share = hwi_flow_error_share(tolerance);
    hwi_flow_error error = {.bound = (sizes->residual + fabs(sizes->net)) / 2,
                            .largest = largest_flow(equations, sizes, flows, floating_input)};
    error.allowed = share / (1 + share) * error.largest + negligible;

    /* The balance is to close to the tolerance itself, which the rounding of x beside a wall may prevent. */
    const bool is_rounded_away = terms == 1 && (hidden_by_rounding(equations, gross) > error.allowed ||
                                                fabs(sizes->net) > tolerance * error.largest / 32 + negligible);
    error.is_met = error.bound <= error.allowed && !is_rounded_away;
    error.lacks_digits =
        is_rounded_away || (!error.is_met && sizes->rounding * pow(DBL_EPSILON, terms - 1) > error.allowed);
    return error;
}
