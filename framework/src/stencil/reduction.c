#include "stencil/reduction.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static hw_status set_up(hw_reduction *reduction)
{
    const int64_t flags = reduction->flags, kinds = HW_REDUCE_SUM | HW_REDUCE_EXTREMES;
    if (flags & ~(kinds | HW_REDUCE_EACH_STEP) || !(flags & kinds))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "a reduction's flags are %" PRId64 ". Give HW_REDUCE_SUM, HW_REDUCE_EXTREMES or both, and "
                            "optionally HW_REDUCE_EACH_STEP.",
                            flags);
    if (flags & HW_REDUCE_EACH_STEP && !(reduction->batch = calloc(1, sizeof *reduction->batch)))
        return hwi_out_of_memory("a reduction");
    return hwi_reduction_reserve(reduction, 1, 1, 1);
}

hw_status hw_reduction_create(hw_grid *grid, int64_t flags, hw_reduction **created)
{
    hw_reduction *reduction = calloc(1, sizeof *reduction);
    if (reduction) *reduction = (hw_reduction){.grid = grid, .flags = flags};
    const hw_status status =
        hw_error_agree(grid->comm, reduction ? set_up(reduction) : hwi_out_of_memory("a reduction"));
    if (status != HW_OK) hw_reduction_destroy(reduction);
    *created = status == HW_OK ? reduction : NULL;
    return status;
}

void hw_reduction_destroy(hw_reduction *reduction)
{
    if (!reduction) return;
    free(reduction->accumulators);
    free(reduction->partials);
    free(reduction->results);
    free(reduction->batch);
    free(reduction);
}

static hwi_partial empty_partial(void)
{
    return (hwi_partial){.extremes = hwi_no_extremes()};
}

static hw_status reserve_threads(hw_reduction *reduction, hw_index threads, hw_index slots)
{
    hwi_accumulator *accumulators = aligned_alloc(_Alignof(hwi_accumulator), (size_t)threads * sizeof *accumulators);
    hwi_partial *partials = malloc((size_t)(threads * slots) * sizeof *partials);
    if (!accumulators || !partials) {
        free(accumulators);
        free(partials);
        return hwi_out_of_memory("a reduction");
    }
    const hw_isa isa = hw_options_isa(&reduction->grid->options);
    for (hw_index i = 0; i < threads * slots; i++) partials[i] = empty_partial();
    for (hw_index i = 0; i < threads; i++)
        accumulators[i] = (hwi_accumulator){.target = &partials[i * slots], .flags = reduction->flags, .isa = isa};
    free(reduction->accumulators);
    free(reduction->partials);
    reduction->accumulators = accumulators;
    reduction->partials = partials;
    reduction->threads = threads;
    reduction->slots = slots;
    return HW_OK;
}

hw_status hwi_reduction_reserve(hw_reduction *reduction, hw_index threads, hw_index depth, hw_index steps)
{
    const hw_index slots = reduction->batch ? depth : 1, results = reduction->batch ? steps : 1;
    if (threads > reduction->threads || slots > reduction->slots)
        HW_TRY(reserve_threads(reduction, hwi_max(threads, reduction->threads), hwi_max(slots, reduction->slots)));
    if (results <= reduction->result_capacity) return HW_OK;
    hw_reduced *grown = reallocarray(reduction->results, (size_t)results, sizeof *grown);
    if (!grown)
        return hw_error_set(HW_ERR_MEMORY, "no memory for the reductions of %" PRId64 " steps. Take fewer in a run.",
                            steps);
    reduction->results = grown;
    reduction->result_capacity = results;
    return HW_OK;
}

void hwi_reduction_begin_run(hw_reduction *reduction)
{
    reduction->result_count = 0;
    if (reduction->batch) {
        reduction->batch->count = 0;
        reduction->run_sum = (hw_sum){0};
        return;
    }
    for (hw_index thread = 0; thread < reduction->threads; thread++) {
        reduction->accumulators[thread].waiting = 0;
        reduction->partials[thread] = empty_partial();
    }
}

static hwi_partial merge_threads(hw_reduction *reduction, hw_index slot)
{
    for (hw_index thread = 0; thread < reduction->threads; thread++)
        hwi_accumulator_flush(&reduction->accumulators[thread]);
    hwi_partial merged = reduction->partials[slot];
    for (hw_index thread = 1; thread < reduction->threads; thread++) {
        const hwi_partial *partial = &reduction->partials[thread * reduction->slots + slot];
        hw_sum_merge(&merged.sum, &partial->sum);
        hwi_extremes_merge(&merged.extremes, &partial->extremes);
    }
    return merged;
}

/* Collective. Adding 0 makes an extreme of -0 and one of 0 alike, whichever came first. */
static void merge_ranks(const hw_reduction *reduction, hw_sum sums[], hwi_extremes extremes[], int count,
                        hw_reduced results[])
{
    const bool summed = reduction->flags & HW_REDUCE_SUM, bounded = reduction->flags & HW_REDUCE_EXTREMES;
    for (int i = 0; i < count; i++) extremes[i].min = -extremes[i].min;
    if (summed && reduction->grid->ranks > 1) hw_sum_reduce(reduction->grid->comm, sums, count);
    if (bounded) MPI_Allreduce(MPI_IN_PLACE, extremes, 3 * count, MPI_DOUBLE, MPI_MAX, reduction->grid->comm);
    for (int i = 0; i < count; i++) {
        results[i] = (hw_reduced){summed ? hw_sum_value(&sums[i]) : 0, INFINITY, -INFINITY};
        if (!bounded) continue;
        results[i].min = extremes[i].unordered != 0 ? NAN : 0.0 - extremes[i].min;
        results[i].max = extremes[i].unordered != 0 ? NAN : 0.0 + extremes[i].max;
    }
}

static void finish_batch(hw_reduction *reduction)
{
    hwi_step_batch *batch = reduction->batch;
    if (batch->count == 0) return;
    merge_ranks(reduction, batch->sums, batch->extremes, batch->count, reduction->results + reduction->result_count);
    reduction->result_count += batch->count;
    batch->count = 0;
}

void hwi_reduction_end_round(hw_reduction *reduction, hw_index steps)
{
    hwi_step_batch *batch = reduction->batch;
    for (hw_index step = 0; batch && step < steps; step++) {
        const hwi_partial merged = merge_threads(reduction, step);
        for (hw_index thread = 0; thread < reduction->threads; thread++)
            reduction->partials[thread * reduction->slots + step] = empty_partial();
        hw_sum_merge(&reduction->run_sum, &merged.sum);
        batch->sums[batch->count] = merged.sum;
        batch->extremes[batch->count] = merged.extremes;
        if (++batch->count == HWI_BATCHED_STEPS) finish_batch(reduction);
    }
}

const hw_reduced *hw_reduction_read(hw_reduction *reduction)
{
    if (reduction->batch) {
        finish_batch(reduction);
        if (reduction->result_count == 0) reduction->results[0] = (hw_reduced){0, INFINITY, -INFINITY};
    } else {
        hwi_partial merged = merge_threads(reduction, 0);
        merge_ranks(reduction, &merged.sum, &merged.extremes, 1, reduction->results);
    }
    return reduction->results;
}

void hw_reduction_add_to(hw_reduction *reduction, hw_sum *sum)
{
    if (!(reduction->flags & HW_REDUCE_SUM)) return;
    const hw_sum own = reduction->batch ? reduction->run_sum : merge_threads(reduction, 0).sum;
    hw_sum_merge(sum, &own);
}
