/* A reduction's partial results, by thread and step, and their way to the results that all ranks share. */
#ifndef HWI_REDUCTION_H
#define HWI_REDUCTION_H

#include "grid/grid.h"
#include "stencil/accumulate.h"

/* The steps whose results travel between the ranks together. */
enum { HWI_BATCHED_STEPS = 128 };

typedef struct {
    hw_sum sums[HWI_BATCHED_STEPS];
    hwi_extremes extremes[HWI_BATCHED_STEPS];
    int count;
} hwi_step_batch;

struct hw_reduction {
    hw_grid *grid;
    int64_t flags;
    hwi_accumulator *accumulators; /* by thread */
    hwi_partial *partials;         /* by thread: one for each step of a round, or one for the run */
    hw_index threads, slots;
    hw_reduced *results;
    hw_index result_count, result_capacity;

    /* Only with HW_REDUCE_EACH_STEP. */
    hwi_step_batch *batch; /* this rank's part of the steps that follow those in `results` */
    hw_sum run_sum;        /* this rank's part of all steps so far */
};

/* Local. Make room for a run. */
hw_status hwi_reduction_reserve(hw_reduction *reduction, hw_index threads, hw_index depth, hw_index steps);
void hwi_reduction_begin_run(hw_reduction *reduction);

/* Collective. */
void hwi_reduction_end_round(hw_reduction *reduction, hw_index steps);

/* Where a thread puts its values for a step of the round. */
static inline hwi_accumulator *hwi_reduction_open(hw_reduction *reduction, int thread, hw_index round_step)
{
    hwi_accumulator *accumulator = &reduction->accumulators[thread];
    if (!reduction->batch) return accumulator;
    hwi_partial *target = &reduction->partials[thread * reduction->slots + round_step];
    if (target != accumulator->target) hwi_accumulator_flush(accumulator);
    accumulator->target = target;
    return accumulator;
}

#endif
