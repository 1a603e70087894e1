/* The few times from which the pipeline models work. */
#ifndef HWI_WAVE_COSTS_H
#define HWI_WAVE_COSTS_H

#include "wave/pipeline.h"

/* All in seconds. A band of h x w cells costs `cell` h w + `diagonal` (h + w - 1), so the time a cell falls with h. */
typedef struct hwi_costs {
    double cell, diagonal; /* with the widest vectors that the table can fill */
    double lanes;          /* of those vectors */
    double row_cell;       /* a cell, going row by row */
    double tile;           /* setting a tile up */
    double message, byte;  /* one way between ranks */
    double barrier;        /* between threads; a flag costs about the same */
} hwi_costs;

/* Those of a light kernel on a present-day core. */
hwi_costs hwi_costs_typical(hw_index lanes);

/* Times a rank's sample tiles, and leaves its cells alone. Local. */
typedef hw_status hwi_tile_sampler(void *cells, hw_index first, hw_index sweeps, hwi_costs *costs);

typedef struct hwi_cost_record {
    hwi_costs costs;
    int rounds; /* of which they are the medians */
} hwi_cost_record;

/* Bring the record up to what it takes to choose a block for `cells` cells, with vectors of so many lanes. For little
 * work those are typical costs, since measuring would lose more than it gained. Collective, like the next; every rank
 * gets the same costs. */
hw_status hwi_costs_for_block(const hwi_pipeline *pipeline, hwi_tile_sampler *sample, hw_index first, hw_index sweeps,
                              double cells, hw_index lanes, hwi_cost_record *record);

hw_status hwi_costs_for_forecast(const hwi_pipeline *pipeline, hwi_tile_sampler *sample, hw_index first,
                                 hw_index sweeps, hwi_cost_record *record);

/* Set `cell` and `diagonal` from two tiles of different heights. */
typedef struct hwi_tile_sample {
    double seconds, cells, diagonals;
} hwi_tile_sample;

void hwi_costs_fit(hwi_tile_sample tall, hwi_tile_sample flat, hwi_costs *costs);

/* The block up to about `length` for which `seconds` is least.  */
hw_index hwi_best_block(hw_index length, double (*seconds)(const void *context, hw_index block), const void *context);

#endif
