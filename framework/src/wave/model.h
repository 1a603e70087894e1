/* The pipeline model: what a graph of tiles costs, from a few measured times. */
#ifndef HWI_WAVE_MODEL_H
#define HWI_WAVE_MODEL_H

#include "wave/tile.h"

/* No sample tile reaches past this row or column. */
enum { HWI_SAMPLE_SIDE = 1024 + 2 };

/* All in seconds. A band of h x w cells costs `cell` h w + `diagonal` (h + w - 1), so the time a cell falls with h. */
typedef struct hwi_costs {
    double cell, diagonal; /* with the widest vectors that the table can fill */
    double lanes;          /* of those vectors */
    double row_cell;       /* a cell, going row by row */
    double tile;           /* setting a tile up */
    double message, byte;  /* one way between ranks */
    double barrier;        /* between threads; a flag costs about the same */
} hwi_costs;

/* Time sample tiles on a local table of their own, and messages and barriers between the graph's workers, in a small
 * part of the time that `sweeps` sweeps will take. Collective; every rank gets the same costs. */
hw_status hwi_costs_measure(MPI_Comm comm, const hw_wave_desc *desc, const hwi_local_table *table,
                            const hwi_tile_graph *graph, hw_index first, hw_index sweeps, double spin_seconds,
                            hwi_costs *costs);

/* The median of each cost. Reorders the samples' values. */
hwi_costs hwi_costs_median(hwi_costs *samples, int count);

/* These two are pure. They use only the table's layout, not its cells. */
double hwi_model_seconds(const hwi_costs *costs, const hwi_local_table *table, const hwi_tile_graph *graph,
                         hw_index sweeps);

/* The graph like `graph` with the block that minimises the modelled time. */
hwi_tile_graph hwi_model_best(const hwi_costs *costs, const hwi_local_table *table, const hwi_tile_graph *graph,
                              hw_index sweeps);

#endif
