/* The calls that take any kind of wave. */
#include "wave/wave.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

hw_status hwi_wave_check_schedule(int64_t schedule, hw_index block)
{
    if (schedule < HW_WAVE_COARSE || schedule > HW_WAVE_TILES)
        return hw_error_set(HW_ERR_ARGUMENT, "schedule %" PRId64 " is not an hw_wave_schedule.", schedule);
    if (block < 0) return hw_error_set(HW_ERR_ARGUMENT, "block is %" PRId64 ". Use 0 to have it chosen.", block);
    return HW_OK;
}

void hw_wave_destroy(hw_wave *wave)
{
    if (wave) wave->methods->destroy(wave);
}

static hw_status check_sweeps(const hw_wave *wave, hw_index sweeps)
{
    if (sweeps >= 0 && sweeps <= wave->most_sweeps) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%" PRId64 " sweeps: this table takes from 0 to %" PRId64 ".", sweeps,
                        wave->most_sweeps);
}

hw_status hw_wave_run(hw_wave *wave, hw_index first, hw_index sweeps)
{
    HW_TRY(check_sweeps(wave, sweeps));
    if (sweeps == 0) return HW_OK;
    wave->pipeline->began = hwi_now();
    const hw_status status = wave->methods->run(wave, first, sweeps);
    wave->seconds += hwi_now() - wave->pipeline->began;
    return status;
}

static hw_status settle_once(hw_wave *wave, bool continues, hw_wave_progress *progress)
{
    int changes = 0;
    if (!wave->is_stationary || progress->unchanged == 0 || !continues) {
        HW_TRY(wave->methods->run_watched(wave, progress->sweeps, continues, &changes));
        MPI_Allreduce(MPI_IN_PLACE, &changes, 1, MPI_INT, MPI_BOR, wave->pipeline->comm);
    }
    progress->sweeps++;
    progress->unchanged = changes ? 0 : progress->unchanged + 1;
    progress->settled = progress->unchanged >= wave->directions;
    if (!(changes & HWI_MADE_NAN)) return HW_OK;
    return hw_error_set(HW_ERR_FAILED, "a cell is NaN after sweep %" PRId64 ", so the table cannot settle.",
                        progress->sweeps);
}

hw_status hw_wave_settle(hw_wave *wave, hw_index sweeps, hw_wave_progress *progress)
{
    HW_TRY(check_sweeps(wave, sweeps));
    if (!wave->methods->run_watched)
        return hw_error_set(HW_ERR_ARGUMENT, "only a sweep over fields, or a recurrence that was made to, can settle.");
    hw_status status = HW_OK;
    wave->pipeline->began = hwi_now();
    for (hw_index made = 0; made < sweeps && status == HW_OK && !progress->settled; made++)
        status = settle_once(wave, made > 0, progress);
    wave->seconds += hwi_now() - wave->pipeline->began;
    return status;
}

hw_status hw_wave_view(hw_wave *wave, int plane, hw_view *view)
{
    return wave->methods->view(wave, plane, view);
}

hw_wave_tiling hw_wave_describe(const hw_wave *wave)
{
    hw_wave_tiling tiling = {.ranks = {1, 1, 1}};
    wave->methods->describe(wave, &tiling);
    return tiling;
}

hw_status hw_wave_summarise(hw_wave *wave, hw_wave_report *report)
{
    hw_wave_report made;
    HW_TRY(hwi_read_descriptor("hw_wave_report", report, &made, sizeof made));
    const hwi_pipeline *pipeline = wave->pipeline;
    const hwi_tile_graph *graph = &pipeline->graph;
    int64_t counts[2] = {pipeline->messages, pipeline->synchronisations};
    double seconds = wave->seconds, sums[2] = {pipeline->working, pipeline->cells_computed};
    MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT64_T, MPI_SUM, pipeline->comm);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, pipeline->comm);
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, pipeline->comm);
    const double working = sums[0];
    const double waiting = working > 0 ? fmax(1 - working / (seconds * (double)(graph->ranks * graph->threads)), 0) : 0;
    made = (hw_wave_report){report->size, graph->block, graph->ranks, graph->threads, counts[0],
                            counts[1],    seconds,      waiting,      sums[1]};
    memcpy(report, &made, hwi_min(report->size, sizeof made));
    return HW_OK;
}

hw_status hw_wave_predict(hw_wave *wave, hw_wave_forecast *forecast)
{
    hw_wave_forecast asked;
    HW_TRY(hwi_read_descriptor("hw_wave_forecast", forecast, &asked, sizeof asked));
    HW_TRY(hwi_wave_check_schedule(asked.schedule, asked.block));
    HW_TRY(check_sweeps(wave, asked.sweeps));
    if (asked.ranks < 1 || asked.threads < 1 || !(asked.latency >= 0))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "a forecast needs at least 1 rank and 1 thread, and a latency of 0 or more.");
    HW_TRY(wave->methods->predict(wave, &asked));
    asked.size = forecast->size;
    memcpy(forecast, &asked, hwi_min(asked.size, sizeof asked));
    return HW_OK;
}
