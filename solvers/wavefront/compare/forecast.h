/* What halowave compare takes from the model rather than from trials. Collective over the model's ranks; rank 0 of
 * those gets the findings. `cells` are those that the problem's sweeps compute. */
#ifndef SOLVERS_WAVEFRONT_COMPARE_FORECAST_H
#define SOLVERS_WAVEFRONT_COMPARE_FORECAST_H

#include "wavefront/compare/tables.h"
#include "wavefront/problem.h"

/** How many runs of wavefront_sweeps_at_once the problem computes. Local. */
double forecast_runs(const wavefront_problem *problem, double cells);

/** hw_wave_predict, for all of them. */
hw_status forecast_whole(const wavefront_problem *problem, double cells, hw_wave *model, hw_wave_forecast *forecast);

typedef struct {
    double latency; /**< As given, or 0. */

    bool crosses_nodes;
    bool is_rank_0;
} forecast_network;

/** Add the projection to many ranks, and the conditions with the measured latency. */
hw_status forecast_project(const wavefront_problem *problem, double cells, hw_wave *model, forecast_network network,
                           findings *found);

/** Add the dependences and the order of the tiles. Local. */
hw_status forecast_describe(const wavefront_problem *problem, const hw_wave *model, findings *found);

#endif
