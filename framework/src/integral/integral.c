/* Sharing a round's batches among the workers of a farm, and gathering what they find. */
#include "core/core.h"
#include "integral/batch.h"
#include "integral/state.h"

#include <halowave/farm.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Enough tasks for the workers to finish together, each long enough that handing it out costs nothing. */
enum { TASKS_A_WORKER = 128, MOST_BATCHES_A_TASK = 256 };

struct hw_integral {
    hwi_sampler sampler;
    MPI_Comm comm;
    hw_farm *farm;
    int threads, all_workers;
    int mapped_axes;
    hwi_batch_worker **workers;
    hwi_integral_state *saved;
    size_t saved_bytes;
    hwi_vegas_map *maps;
    hw_index end_batch, batches_a_task; /* of the farm's current run */
    double batches_a_second;
};

static hw_status check_box(const hw_integral_desc *desc)
{
    if (desc->dimensions < 1 || desc->dimensions > HW_INTEGRAL_MAX_DIMENSIONS)
        return hw_error_set(HW_ERR_ARGUMENT, "the integral has %" PRId64 " dimensions; 1 to %d work.", desc->dimensions,
                            HW_INTEGRAL_MAX_DIMENSIONS);
    for (int axis = 0; axis < desc->dimensions; axis++)
        if (!(desc->lower[axis] < desc->upper[axis]) || !isfinite(desc->upper[axis] - desc->lower[axis]))
            return hw_error_set(HW_ERR_ARGUMENT, "axis %d runs from %g to %g. The limits must be finite and ascend.",
                                axis, desc->lower[axis], desc->upper[axis]);
    if (isnormal(hwi_box_volume(desc))) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "the volume of the box is beyond double precision. Rescale the variables.");
}

static hw_status check_desc(const hw_integral_desc *desc)
{
    if (!desc->point == !desc->batch)
        return hw_error_set(HW_ERR_ARGUMENT, "an integral needs one integrand: either point or batch.");
    if (desc->samples < 2 || desc->samples > INT64_C(1) << 62)
        return hw_error_set(HW_ERR_ARGUMENT, "%" PRId64 " samples are outside 2 to 2^62.", desc->samples);
    if (!(desc->tolerance >= 0))
        return hw_error_set(HW_ERR_ARGUMENT, "the tolerance is %g. It must be positive, or 0 for none.",
                            desc->tolerance);
    if (desc->method < HW_SAMPLING_PLAIN || desc->method > HW_SAMPLING_VEGAS)
        return hw_error_set(HW_ERR_ARGUMENT, "%" PRId64 " is not an hw_sampling.", desc->method);
    return check_box(desc);
}

static hw_status set_up(hw_integral *integral, const hw_integral_desc *given, const hw_options *options)
{
    hw_integral_desc *desc = &integral->sampler.desc;
    HW_TRY(hwi_read_descriptor("hw_integral_desc", given, desc, sizeof *desc));
    HW_TRY(check_desc(desc));
    integral->sampler.kernels = hwi_kernels_for(hw_options_isa(options));
    integral->threads = hw_options_threads(options);
    integral->mapped_axes = desc->method == HW_SAMPLING_VEGAS ? (int)desc->dimensions : 0;
    integral->saved_bytes =
        sizeof(hwi_integral_state) + integral->mapped_axes * (sizeof(hwi_histogram) + sizeof(hwi_vegas_map));
    integral->saved = calloc(1, integral->saved_bytes);
    integral->workers = calloc((size_t)integral->threads, sizeof(hwi_batch_worker *));
    if (!integral->saved || !integral->workers) return hwi_out_of_memory("an integral");
    for (int thread = 0; thread < integral->threads; thread++) {
        const size_t bytes = sizeof(hwi_batch_worker) + desc->dimensions * sizeof integral->workers[0]->axes[0];
        integral->workers[thread] = aligned_alloc(_Alignof(hwi_batch_worker), bytes);
        if (!integral->workers[thread]) return hwi_out_of_memory("an integral");
    }

    integral->saved->estimator.estimate.most_rounds = hwi_round_count(desc);
    integral->maps = (hwi_vegas_map *)(integral->saved->histograms + integral->mapped_axes);
    if (integral->mapped_axes > 0) integral->sampler.maps = integral->maps;
    const hwi_round first = hwi_round_plan(desc, 0, 0);
    for (int axis = 0; axis < integral->mapped_axes; axis++)
        hwi_vegas_map_start(&integral->maps[axis], first.bins[axis]);
    return HW_OK;
}

static hw_status run_task(void *context, hw_index task, int thread, int64_t *work)
{
    const hw_integral *integral = context;
    const hw_index first = integral->saved->batches_done + task * integral->batches_a_task;
    *work = hwi_min(integral->batches_a_task, integral->end_batch - first);
    for (hw_index batch = first; batch < first + *work; batch++)
        HW_TRY(hwi_batch_run(&integral->sampler, integral->workers[thread], batch));
    return HW_OK;
}

static hw_status create_farm(hw_integral *integral, const hw_options *options)
{
    const hw_farm_desc desc = {sizeof desc, run_task, integral, integral->sampler.desc.schedule};
    HW_TRY(hw_farm_create(integral->comm, &desc, options, &integral->farm));
    MPI_Allreduce(&integral->threads, &integral->all_workers, 1, MPI_INT, MPI_SUM, integral->comm);
    return HW_OK;
}

hw_status hw_integral_create(MPI_Comm comm, const hw_integral_desc *desc, const hw_options *options,
                             hw_integral **integral)
{
    *integral = NULL;
    HW_TRY(hwi_require_mpi());
    hw_integral *made = calloc(1, sizeof *made);
    if (made) made->comm = MPI_COMM_NULL;
    hw_status status = hw_error_agree(comm, made ? set_up(made, desc, options) : hwi_out_of_memory("an integral"));
    if (made && status == HW_OK) {
        MPI_Comm_dup(comm, &made->comm);
        MPI_Comm_set_errhandler(made->comm, MPI_ERRORS_ARE_FATAL);
        status = create_farm(made, options);
    }
    if (status == HW_OK)
        *integral = made;
    else
        hw_integral_destroy(made);
    return status;
}

void hw_integral_destroy(hw_integral *integral)
{
    if (!integral) return;
    hw_farm_destroy(integral->farm);
    if (integral->comm != MPI_COMM_NULL) MPI_Comm_free(&integral->comm);
    for (int thread = 0; integral->workers && thread < integral->threads; thread++) free(integral->workers[thread]);
    free(integral->workers);
    free(integral->saved);
    free(integral);
}

static void merge_histogram(hwi_histogram *histogram, const hwi_histogram *other, int bins)
{
    for (int bin = 0; bin < bins; bin++) {
        hwi_mean_square_merge(&histogram->values[bin], other->values[bin]);
        hwi_mean_square_merge(&histogram->spreads[bin], other->spreads[bin]);
    }
}

/* Add what all workers of all ranks hold to the saved state. */
static void gather(hw_integral *integral)
{
    hwi_batch_worker **workers = integral->workers;
    for (int thread = 1; thread < integral->threads; thread++)
        hwi_totals_merge(&workers[0]->totals, &workers[thread]->totals);
    hwi_totals_reduce(integral->comm, &workers[0]->totals);
    hwi_totals_merge(&integral->saved->estimator.totals, &workers[0]->totals);
    for (int axis = 0; axis < integral->mapped_axes && !integral->sampler.round.last; axis++) {
        const int bins = integral->sampler.round.bins[axis];
        hwi_histogram *histogram = &workers[0]->axes[axis].histogram;
        for (int thread = 1; thread < integral->threads; thread++)
            merge_histogram(histogram, &workers[thread]->axes[axis].histogram, bins);
        hwi_mean_square_reduce(integral->comm, histogram->values, bins);
        hwi_mean_square_reduce(integral->comm, histogram->spreads, bins);
        merge_histogram(&integral->saved->histograms[axis], histogram, bins);
    }
}

static hw_status run_batches(hw_integral *integral, hw_index count)
{
    for (int thread = 0; thread < integral->threads; thread++) {
        hwi_batch_worker *worker = integral->workers[thread];
        worker->totals = (hwi_totals){0};
        for (int axis = 0; axis < integral->mapped_axes; axis++) worker->axes[axis].histogram = (hwi_histogram){0};
    }
    const hw_index a_task = hwi_clamp(count / integral->all_workers / TASKS_A_WORKER, 1, MOST_BATCHES_A_TASK);
    integral->batches_a_task = a_task;
    integral->end_batch = integral->saved->batches_done + count;
    const double started = MPI_Wtime();
    HW_TRY(hw_farm_run(integral->farm, 0, (count + a_task - 1) / a_task));
    double seconds = MPI_Wtime() - started;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, integral->comm);
    integral->batches_a_second = (double)count / fmax(seconds, 1e-6);
    gather(integral);
    integral->saved->batches_done = integral->end_batch;
    integral->saved->estimator.estimate.drawn = hwi_round_batch_start(&integral->sampler.round, integral->end_batch);
    return HW_OK;
}

static hw_status close_round(hw_integral *integral)
{
    const hwi_sampler *sampler = &integral->sampler;
    hwi_integral_state *saved = integral->saved;
    const hw_estimate *estimate = &saved->estimator.estimate;
    HW_TRY(hwi_estimator_close_round(&saved->estimator, &sampler->desc, &sampler->round));
    saved->batches_done = 0;
    if (estimate->finished) return HW_OK;
    const hwi_round next = hwi_round_plan(&sampler->desc, estimate->rounds, estimate->samples);
    for (int axis = 0; axis < integral->mapped_axes; axis++) {
        hwi_vegas_map_refine(&integral->maps[axis], &saved->histograms[axis], axis, integral->mapped_axes,
                             &sampler->round, &next);
        saved->histograms[axis] = (hwi_histogram){0};
    }
    return HW_OK;
}

hw_status hw_integral_advance(hw_integral *integral, double seconds)
{
    const hw_estimate *estimate = hw_integral_estimate(integral);
    if (estimate->finished) return HW_OK;
    integral->sampler.round = hwi_round_plan(&integral->sampler.desc, estimate->rounds, estimate->samples);
    const hw_index left = integral->sampler.round.batches - integral->saved->batches_done;
    const double in_time = seconds > 0 ? fmax(seconds * integral->batches_a_second, integral->all_workers) : INFINITY;
    const hw_index count = in_time < (double)left ? (hw_index)in_time : left;
    HW_TRY(run_batches(integral, count));
    return count == left ? close_round(integral) : HW_OK;
}

hw_status hw_integral_run(hw_integral *integral)
{
    while (!hw_integral_estimate(integral)->finished) HW_TRY(hw_integral_advance(integral, 0));
    return HW_OK;
}

const hw_estimate *hw_integral_estimate(const hw_integral *integral)
{
    return &integral->saved->estimator.estimate;
}

hwi_integral_state *hwi_integral_state_of(hw_integral *integral, int *mapped_axes)
{
    *mapped_axes = integral->mapped_axes;
    return integral->saved;
}

void *hw_integral_state(hw_integral *integral, size_t *bytes)
{
    *bytes = integral->saved_bytes;
    return integral->saved;
}
