#include "wavefront/compare/forecast.h"

#include <math.h>
#include <string.h>

/* Typical of InfiniBand. Within one node a message says nothing of a network. */
static const double ASSUMED_LATENCY = 2e-6;

/* Settling leaves out the cells that cannot change. */
double forecast_runs(const wavefront_problem *problem, double cells)
{
    if (problem->settles) return cells / (double)hw_box_cells(hw_recurrence_describe(problem->recurrence)->computed);
    return (double)problem->sweeps / (double)wavefront_sweeps_at_once(problem);
}

hw_status forecast_whole(const wavefront_problem *problem, double cells, hw_wave *model, hw_wave_forecast *forecast)
{
    forecast->size = sizeof *forecast;
    forecast->sweeps = wavefront_sweeps_at_once(problem);
    HW_TRY(hw_wave_predict(model, forecast));
    forecast->seconds *= forecast_runs(problem, cells);
    return HW_OK;
}

hw_status forecast_project(const wavefront_problem *problem, double cells, hw_wave *model, forecast_network network,
                           findings *found)
{
    hw_wave_forecast alone = {.schedule = HW_WAVE_SERIAL, .ranks = 1, .threads = 1};
    HW_TRY(forecast_whole(problem, cells, model, &alone));
    const double measured = alone.latency;
    const double latency = network.latency                     ? network.latency
                           : network.crosses_nodes && measured ? measured
                                                               : ASSUMED_LATENCY;
    if (network.is_rank_0) {
        double *conditions = findings_add(found, CONDITIONS);
        conditions[CONDITION_LATENCY] = measured;
        conditions[CONDITION_CROSSES_NODES] = network.crosses_nodes;
    }
    for (int ranks = 16; ranks <= 4096; ranks *= 2) {
        hw_wave_forecast coarse = {.schedule = HW_WAVE_COARSE, .ranks = ranks, .threads = 1, .latency = latency},
                         fine = coarse;
        fine.schedule = HW_WAVE_FINE;
        HW_TRY(forecast_whole(problem, cells, model, &coarse));
        HW_TRY(forecast_whole(problem, cells, model, &fine));
        const double ideal = alone.seconds / ranks;
        const findings_row row = {ranks,
                                  latency,
                                  (double)coarse.block,
                                  coarse.seconds,
                                  fmin(ideal / coarse.seconds, 1),
                                  fmin(ideal / fine.seconds, 1)};
        if (network.is_rank_0) memcpy(findings_add(found, PROJECTION), row, sizeof row);
    }
    return HW_OK;
}

/* Vectors go in the order i, j, k. */
static void put_vector(double *row, int dimensions, const hw_index vector[3])
{
    for (int axis = 0; axis < dimensions; axis++) row[dimensions - 1 - axis] = (double)vector[axis];
}

static void add_order(const hw_dependences *all, hw_wave_tiling tiling, findings *found)
{
    const int dimensions = (int)all->dimensions;
    for (const hw_dependence *entry = all->list; entry < all->list + all->count; entry++) {
        double *row = findings_add(found, DEPENDENCES);
        put_vector(row, dimensions, entry->vector);
        row[DEPENDENCE_FLOW] = entry->is_flow != 0;
        row[DEPENDENCE_MEMORY] = entry->is_anti != 0;
    }
    const bool by_sweeps = tiling.pipeline_axis == HW_AXIS_OF_SWEEPS;
    double *order = findings_add(found, ORDER);
    put_vector(order, dimensions, all->wavefront);
    order[ORDER_DIMENSIONS] = dimensions;
    order[ORDER_BLOCKS_ALONG] = (double)(by_sweeps ? HW_AXIS_OF_SWEEPS : dimensions - 1 - tiling.pipeline_axis);
    order[ORDER_STRIPS_ALONG] = (double)(dimensions - 1 - tiling.strip_axis);
    order[ORDER_SKEW] = (double)tiling.skew[tiling.strip_axis];
}

/* A kernel in C is described by a recurrence that reads the same neighbours. */
hw_status forecast_describe(const wavefront_problem *problem, const hw_wave *model, findings *found)
{
    const char *const neighbours =
        problem->kernel == RELAX ? "cell[i,j-1] + cell[i,j+1]" : "cell[i-1,j] + cell[i,j-1] + cell[i-1,j-1]";
    hw_recurrence *alike = NULL;
    const hw_recurrence_desc desc = {.size = sizeof desc, .text = neighbours, .rows = 3, .columns = 3};
    if (!problem->recurrence) HW_TRY(hw_recurrence_create(&desc, &alike));
    add_order(hw_recurrence_describe(alike ? alike : problem->recurrence), hw_wave_describe(model), found);
    hw_recurrence_destroy(alike);
    return HW_OK;
}
