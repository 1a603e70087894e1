/* How many steps to take between two looks at the clock and at signals. All calls are local. */
#ifndef SOLVERS_PROGRAM_RUN_BATCH_H
#define SOLVERS_PROGRAM_RUN_BATCH_H

#include <halowave/base.h>

/** Long enough to hide what starting a batch costs, and short enough for a lively progress bar. */
#define BATCH_SECONDS 0.3

typedef struct {
    hw_index steps;         /**< Of the next batch. */
    hw_index stride;        /**< Multiples of this many steps are the fastest. The solver may change it at any time. */
    double longest_seconds; /**< If a stride takes longer, batches are shorter than a stride. */
} batch_size;

/** The first batch, from a guess at a step's time, which may be infinite. A stop waits for a batch about as long as for
 *  a checkpoint of `checkpoint_bytes`: give infinity for a run that cannot stop. */
batch_size batch_first(hw_index stride, double step_seconds, double checkpoint_bytes);

/** How many of the `left` steps to take now. A short remainder joins the batch before it. */
hw_index batch_steps(const batch_size *self, hw_index left);

/** Size the next batch, after one of `steps` steps has taken `seconds`. */
void batch_resize(batch_size *self, hw_index steps, double seconds);

#endif
