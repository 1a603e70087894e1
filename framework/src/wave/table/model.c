#include "wave/table/model.h"

#include "core/core.h"

#include <math.h>

enum {
    LONG_DIAGONAL_BYTES = 2048 /* beyond this, loads across pages cancel the saving in start-up cost */
};

static const double MEMORY_SECONDS = 0.05e-9; /* a byte */

static double tile_seconds(const hwi_costs *costs, const hwi_local_table *table, hw_index height, hw_index width)
{
    if (height == 0) return 0;
    const double h = (double)height, w = (double)width, bands = ceil(h / (double)hwi_wave_band_limit(table, width));
    const double lanes = (double)hwi_wave_band_lanes(table, height, width);
    /* Unlike diagonals, rows are not streamed, so each line of a large table is first read from memory. */
    if (lanes == 0) return costs->tile + (costs->row_cell + table->streamed * table->size * MEMORY_SECONDS) * h * w;
    /* A diagonal takes whole vectors, and a narrow vector costs as much as a wide one. */
    const double length = fmin(h, w), padding_factor = ceil(length / lanes) * fmax(lanes, costs->lanes) / length;
    const double diagonals = fmax(h + bands * (w - 1), h * w * table->size / LONG_DIAGONAL_BYTES);
    return costs->tile + costs->cell * h * w * padding_factor + costs->diagonal * diagonals;
}

/* Every anti-diagonal costs a call and a barrier; the cells are shared out. */
static double by_cells_seconds(const hwi_costs *costs, const hwi_table_graph *graph, hw_index sweeps)
{
    const double rows = (double)graph->extent.rows, columns = (double)graph->extent.columns, passes = (double)sweeps;
    const double diagonals = graph->extent.form == HW_WAVE_LINE ? columns + 2 * passes : passes * (rows + columns - 1);
    return passes * rows * columns * costs->cell / (double)graph->tiles.threads +
           diagonals * (costs->diagonal + (graph->tiles.threads > 1 ? costs->barrier : 0));
}

/* One worker's time for a block: its tiles, and handing their edge on. */
static double step_seconds(const hwi_costs *costs, const hwi_local_table *table, const hwi_table_graph *graph,
                           hw_index height)
{
    if (height == 0) return 0;
    const hw_index strips = graph->tiles.ranks * graph->tiles.strips,
                   width = (graph->extent.columns + strips - 1) / strips;
    const double edges = graph->extent.form == HW_WAVE_TABLE ? 1 : 2;
    double seconds =
        tile_seconds(costs, table, height, width) * (double)graph->tiles.strips / (double)graph->tiles.threads;
    if (graph->tiles.ranks > 1)
        seconds += edges * (costs->message + costs->byte * (double)(height * graph->extent.edge_bytes));
    return graph->tiles.threads > 1 ? seconds + edges * costs->barrier : seconds;
}

/* T(b) = (N / b + P - 1) t(b): the last of P workers starts P - 1 steps late, and then takes every step. */
double hwi_table_seconds(const hwi_costs *costs, const hwi_local_table *table, const hwi_table_graph *graph,
                         hw_index sweeps)
{
    if (graph->extent.columns == 0 || sweeps == 0) return 0;
    if (graph->tiles.by_cells) return by_cells_seconds(costs, graph, sweeps);
    const bool line = graph->extent.form == HW_WAVE_LINE;
    const hw_index rows = line ? sweeps : graph->extent.rows, block = hwi_min(graph->tiles.block, rows),
                   whole = rows / block;
    const double step = step_seconds(costs, table, graph, block);
    const double pass = (double)whole * step + step_seconds(costs, table, graph, rows % block);
    return (line ? 1 : (double)sweeps) * pass + (double)(graph->tiles.ranks * graph->tiles.threads - 1) * step;
}

typedef struct {
    const hwi_costs *costs;
    const hwi_local_table *table;
    const hwi_table_graph *graph;
    hw_index sweeps;
} block_search;

static hwi_table_graph with_block(const hwi_table_graph *graph, hw_index block)
{
    return hwi_table_graph_make(graph->extent, graph->tiles.schedule, graph->tiles.ranks, graph->tiles.threads, block);
}

static double seconds_with(const void *context, hw_index block)
{
    const block_search *search = context;
    const hwi_table_graph candidate = with_block(search->graph, block);
    return hwi_table_seconds(search->costs, search->table, &candidate, search->sweeps);
}

hwi_table_graph hwi_table_best(const hwi_costs *costs, const hwi_local_table *table, const hwi_table_graph *graph,
                               hw_index sweeps)
{
    const hw_index rows = graph->extent.form == HW_WAVE_LINE ? sweeps : graph->extent.rows;

    return with_block(graph, hwi_best_block(rows, seconds_with, &(block_search){costs, table, graph, sweeps}));
}

/* With n steps, T = (n + P - 1) (C / (n P) + alpha), which is least at n^2 = (P - 1) C / (P alpha). */
hw_index hwi_table_rough_block(const hwi_table_graph *graph, hw_index sweeps)
{
    const hwi_wave_extent extent = graph->extent;
    const hwi_costs costs = hwi_costs_typical(hwi_max(64 / extent.edge_bytes, 1));
    const hw_index rows = hwi_max(extent.form == HW_WAVE_LINE ? sweeps : extent.rows, 1);
    const double workers = (double)(graph->tiles.ranks * graph->tiles.threads),
                 width = (double)extent.columns / workers;
    const double steps =
        sqrt((workers - 1) * costs.cell * (double)rows * width / (costs.message + costs.diagonal * width));
    return hwi_divide_up(rows, hwi_max((hw_index)(steps + 0.5), 1));
}
