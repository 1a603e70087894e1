/* The graph of tiles, which every schedule executes and the models estimate.
 *
 * A rank's cells are cut into strips, numbered from upstream, and each passes through the same steps: a step is one
 * block of one sweep. Tile (step, strip) follows (step - 1, strip), (step, strip - 1) and (step - lag, strip + 1). The
 * last supplies old values to sweeps that overlap, or frees the buffer that the tile's edge goes to. */
#ifndef HWI_WAVE_TILE_GRAPH_H
#define HWI_WAVE_TILE_GRAPH_H

#include "core/core.h"

#include <halowave/wave.h>

/* The lag of tiles that need nothing from downstream. */
#define HWI_NO_LAG (INT64_C(1) << 60)

typedef struct hwi_tile_graph {
    hw_wave_schedule schedule;
    hw_index ranks, threads; /* those that have cells */
    hw_index strips;         /* on each rank */
    hw_index block, blocks;  /* rows in a step; steps in a sweep (0 for a line) */
    hw_index lag;
    hw_index pitch; /* in lock step, tile (step, strip) runs in phase step * pitch + strip */
    bool by_cells;  /* no tiles: the threads share each anti-diagonal of cells */
} hwi_tile_graph;

/* Set the pitch and at most `most` strips, from the rest. */
static inline void hwi_tile_graph_cut_strips(hwi_tile_graph *graph, hw_index most)
{
    enum { TILES_PER_THREAD = 4 }; /* on a diagonal of the `tiles` schedule, so that there is something to balance */
    /* With a lag of 1 neighbouring strips cannot run at once, so a worker needs two of them to stay busy. */
    graph->pitch = graph->lag == 1 ? 2 : 1;
    const bool balances = graph->schedule == HW_WAVE_TILES && graph->threads > 1;
    const bool alone = graph->by_cells || graph->ranks * graph->threads == 1;
    graph->strips = alone ? 1 : hwi_min(graph->pitch * (balances ? TILES_PER_THREAD : 1) * graph->threads, most);
}

#endif
