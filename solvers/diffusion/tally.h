/* The heat that crosses the walls in explicit steps, and the watched cells: both are taken inside the tiles, so that
 * time tiling stays. */
#ifndef SOLVERS_DIFFUSION_TALLY_H
#define SOLVERS_DIFFUSION_TALLY_H

#include "diffusion/balance.h"
#include "diffusion/kernels.h"
#include "diffusion/watch.h"

/** One thread's count for one wall. Exact sums are fast only in blocks, so flows wait until there are enough. */
enum { TALLY_BLOCK = 256 };
typedef struct {
    hw_index waiting;
    double flows[TALLY_BLOCK];
    hw_sum sum;
} tally_sheet;

typedef struct {
    int face, account;   /* as stored, and as the user has it */
    hw_box cells;        /* this rank's, beside the wall */
    double conductance;  /* between a cell and its ghost; 0 where a field holds it */
    tally_sheet *sheets; /* by thread */
} tally_wall;

typedef struct {
    diffusion_params params; /**< The stage's. They come first, so that a tile's params lead back to the tally. */
    double step;             /**< The length of the steps being taken. */
    hw_kernel kernel;        /**< For the stage, in place of the one that was wrapped. */

    hw_tile_function *wrapped;
    watch *watched; /* NULL if this rank has none of its cells */
    int wall_count, threads;
    tally_wall walls[6];
} tally;

/** Local, like the rest. Leaves `params` and `step` alone. */
void tally_create(const problem *task, const material *matter, const hw_grid *grid, const hw_kernel *kernel,
                  watch *watched, tally *self);
void tally_release(tally *self);

/** Move what has been counted to the entries of the faces. */
void tally_collect(tally *self, hw_sum entries[ACCOUNTS]);

#endif
