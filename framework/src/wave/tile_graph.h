/* The graph of tiles, which every schedule executes and the model estimates. Pure functions.
 *
 * Strips of columns are numbered from west to east, and each passes through the same steps: a step is one block of rows
 * in one sweep. Tile (step, strip) follows (step - 1, strip), (step, strip - 1) and (step - lag, strip + 1). The last
 * supplies old eastern values to a sweep in place; for a table it only frees the buffer that the tile's edge goes
 * to. */
#ifndef HWI_WAVE_TILE_GRAPH_H
#define HWI_WAVE_TILE_GRAPH_H

#include <halowave/wave.h>
#include <stdbool.h>

/* The deepest block of a line on several strips, which bounds its ghost cells. */
enum { HWI_LINE_DEPTH = 4096 };

/* The cells that a sweep computes, without the fixed edges. */
typedef struct hwi_wave_extent {
    hw_wave_form form;
    hw_index rows, columns;
    hw_index edge_bytes; /* of all planes of a cell */
} hwi_wave_extent;

typedef struct hwi_tile_graph {
    hwi_wave_extent extent;
    hw_wave_schedule schedule;
    hw_index ranks, threads; /* those that have columns */
    hw_index strips;         /* on each rank */
    hw_index block, blocks;  /* rows in a step; steps in a sweep (0 for a line) */
    hw_index lag;
    hw_index pitch; /* in lock step, tile (step, strip) runs in phase step * pitch + strip */
    bool by_cells;  /* no tiles: the threads share each anti-diagonal of cells */
} hwi_tile_graph;

/* What a step computes. The rows of a line are its sweeps. */
typedef struct hwi_wave_step {
    hw_index sweep, row, height;
} hwi_wave_step;

hwi_wave_extent hwi_wave_extent_of(const hw_wave_desc *desc);

/* The graph nearest to the one asked for that fits the extent. Its ranks and threads do not depend on `block`. */
hwi_tile_graph hwi_tile_graph_make(hwi_wave_extent extent, hw_wave_schedule schedule, hw_index ranks, hw_index threads,
                                   hw_index block);

hw_index hwi_tile_graph_steps(const hwi_tile_graph *graph, hw_index sweeps);

/* Sweeps count from 0 and rows from 1, the first that is computed. */
hwi_wave_step hwi_tile_graph_step(const hwi_tile_graph *graph, hw_index sweeps, hw_index step);

#endif
