/* The pipeline model of a table: what its graph of tiles costs. */
#ifndef HWI_WAVE_MODEL_H
#define HWI_WAVE_MODEL_H

#include "wave/costs.h"
#include "wave/table/tile.h"

/* No sample tile reaches past this row or column. */
enum { HWI_SAMPLE_SIDE = 1024 + 2 };

/* Time sample tiles on a local table of their own, in a small part of the time that `sweeps` sweeps will take. */
hw_status hwi_table_sample(const hw_wave_desc *desc, const hwi_local_table *table, const hwi_tile_graph *graph,
                           hw_index first, hw_index sweeps, hwi_costs *costs);

/* These are pure. They use only the table's layout, not its cells. */
double hwi_table_seconds(const hwi_costs *costs, const hwi_local_table *table, const hwi_table_graph *graph,
                         hw_index sweeps);

/* The graph like `graph` with the block that minimises the modelled time. */
hwi_table_graph hwi_table_best(const hwi_costs *costs, const hwi_local_table *table, const hwi_table_graph *graph,
                               hw_index sweeps);

/* That block in closed form, from typical costs. It is the same on every rank. */
hw_index hwi_table_rough_block(const hwi_table_graph *graph, hw_index sweeps);

#endif
