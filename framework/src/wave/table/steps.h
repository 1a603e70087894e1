/* A table's graph of tiles: strips of columns from west to east, and steps that are blocks of rows. Pure functions. */
#ifndef HWI_WAVE_STEPS_H
#define HWI_WAVE_STEPS_H

#include "wave/tile_graph.h"

/* The deepest block of a line on several strips, which bounds its ghost cells. */
enum { HWI_LINE_DEPTH = 4096 };

/* The cells that a sweep computes, without the fixed edges. */
typedef struct hwi_wave_extent {
    hw_wave_form form;
    hw_index rows, columns;
    hw_index edge_bytes; /* of all planes of a cell */
} hwi_wave_extent;

typedef struct hwi_table_graph {
    hwi_wave_extent extent;
    hwi_tile_graph tiles;
} hwi_table_graph;

/* What a step computes. The rows of a line are its sweeps. */
typedef struct hwi_wave_step {
    hw_index sweep, row, height;
} hwi_wave_step;

hwi_wave_extent hwi_wave_extent_of(const hw_wave_desc *desc);

/* The graph nearest to the one asked for that fits the extent. Its ranks and threads do not depend on `block`. */
hwi_table_graph hwi_table_graph_make(hwi_wave_extent extent, hw_wave_schedule schedule, hw_index ranks,
                                     hw_index threads, hw_index block);

hw_index hwi_table_graph_steps(const hwi_table_graph *graph, hw_index sweeps);

/* Sweeps count from 0 and rows from 1, the first that is computed. */
hwi_wave_step hwi_table_graph_step(const hwi_table_graph *graph, hw_index sweeps, hw_index step);

#endif
