/* The block interpreter: a graph at many points, an operation at a time. It has the bits of hwi_graph_value. */
#ifndef HWI_INTERPRETER_H
#define HWI_INTERPRETER_H

#include "expression/graph.h"

#include <halowave/options.h>

enum { HWI_BLOCK_POINTS = 256 };

/* One thread's. It keeps its memory from one graph to the next, so loading is cheap. */
typedef struct hwi_interpreter hwi_interpreter;

/* NULL for want of memory. */
hwi_interpreter *hwi_interpreter_create(hw_isa isa);
void hwi_interpreter_destroy(hwi_interpreter *interpreter);

/* The variables in the set `varying` differ from point to point of a block, and the others from block to block. The
 * graph must stay as it is while it is run. False for want of memory. */
bool hwi_interpreter_load(hwi_interpreter *interpreter, const hwi_graph *graph, uint32_t varying);

/* Give the varying variables' values at up to HWI_BLOCK_POINTS points: variable v at points[v][i], with no padding
 * needed. Whatever depends on them alone is computed now, once for all the runs that follow. */
void hwi_interpreter_set_points(hwi_interpreter *interpreter, const double *const *points, int count);

/* The result at those points, with `fixed[v]` for each other variable. Whatever depends on those alone is computed
 * once, and not for each point. Valid until the next call. */
const double *hwi_interpreter_run(hwi_interpreter *interpreter, const double *fixed);

/* For a graph with several results. Load it, write the points' values in place, run it, and read the results. */

bool hwi_interpreter_load_results(hwi_interpreter *interpreter, const hwi_graph *graph, uint32_t varying,
                                  const int *results, int result_count);

/* Where a varying variable's values go, before each hwi_interpreter_set_points with NULL; or where a result's are after
 * a run. Valid until the next load. */
double *hwi_interpreter_values(const hwi_interpreter *interpreter, int node);

#endif
