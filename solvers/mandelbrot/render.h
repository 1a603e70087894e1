/* Rows of a view, computed by a farm in batches. Only one batch's rows are in memory. */
#ifndef SOLVERS_MANDELBROT_RENDER_H
#define SOLVERS_MANDELBROT_RENDER_H

#include "mandelbrot/mandelbrot.h"

/** What is done so far, the same on all ranks. */
typedef struct {
    int64_t iterations, inside, rows;
    uint8_t done[]; /**< A bit a row. */
} render_tally;

static inline bool render_is_done(const render_tally *tally, hw_index row)
{
    return tally->done[row / 8] >> row % 8 & 1;
}

typedef struct render render;

/** These are collective. Destroy it after a failure too. */
hw_status render_create(const solver_job *job, const mandelbrot_view *view, render **created);
void render_destroy(render *self);

/** The tally may be replaced with a checkpoint's before the first batch. */
render_tally *render_progress(render *self);

/** Work for half a second at most. A row that takes longer goes on in the next batch. */
hw_status render_batch(render *self);

/** Write the rows that the last batch finished. */
hw_status render_write(const render *self, hw_output *output);

/** The workers' loads, in iterations, and the busiest one's over the mean. */
int render_loads(render *self, const hw_load **loads, double *imbalance);

#endif
