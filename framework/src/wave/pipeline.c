/* The schedules. They differ only in which thread takes a tile and how it learns that the tile is ready. */
#include "wave/pipeline.h"

#include "core/core.h"
#include "wave/link.h"

#include <stdlib.h>
#include <string.h>

void hwi_pipeline_begin(hwi_pipeline *pipeline, MPI_Comm comm, int threads, hw_wave_observer *observer, void *context)
{
    pipeline->comm = comm;
    MPI_Comm_rank(comm, &pipeline->rank);
    pipeline->observer = observer;
    pipeline->context = context;
    pipeline->spin_seconds = hwi_team_spin_seconds(comm, threads);
}

hw_status hwi_pipeline_connect(hwi_pipeline *pipeline, hwi_channel *channels, int count)
{
    const hw_index counter_bytes = (pipeline->graph.strips + 2) * (hw_index)sizeof(hwi_counter);
    const hw_index head_bytes = hwi_round_up(count * (hw_index)sizeof(MPI_Request), HWI_LINE);
    hw_index bytes = counter_bytes + head_bytes;
    for (int number = 0; number < count; number++)
        bytes += HWI_MESSAGES_AHEAD * hwi_round_up(channels[number].bytes, HWI_LINE);
    if (bytes > pipeline->memory_bytes) {
        hwi_pipeline_release(pipeline);
        if (!(pipeline->memory = aligned_alloc(HWI_LINE, bytes))) return hwi_out_of_memory("a wavefront's messages");
        pipeline->memory_bytes = bytes;
    }
    memset(pipeline->memory, 0, counter_bytes);
    pipeline->done = (hwi_counter *)pipeline->memory + 1;
    pipeline->heads = (MPI_Request *)(pipeline->memory + counter_bytes);
    pipeline->channels = channels;
    pipeline->channel_count = count;
    char *buffers = pipeline->memory + counter_bytes + head_bytes;
    for (int number = 0; number < count; number++) {
        channels[number].buffers = buffers;
        buffers += HWI_MESSAGES_AHEAD * hwi_round_up(channels[number].bytes, HWI_LINE);
    }
    return HW_OK;
}

void hwi_pipeline_release(hwi_pipeline *pipeline)
{
    free(pipeline->memory);
    pipeline->memory = NULL;
    pipeline->memory_bytes = 0;
}

/* Waiting */

static bool is_mpi_thread(const hwi_pipeline *pipeline, const hwi_team_thread *thread)
{
    return thread->id == 0 && pipeline->channel_count > 0;
}

static hw_index tiles_done(const hwi_pipeline *pipeline)
{
    hw_index total = 0;
    for (hw_index strip = 0; strip < pipeline->graph.strips; strip++) total += hwi_counter_read(&pipeline->done[strip]);
    return total;
}

/* Whether no strip has finished a tile since there were `total`, and none can until a message comes. */
static bool stalled(const hwi_pipeline *pipeline, hw_index total)
{
    for (hw_index strip = 0; strip < pipeline->graph.strips; strip++) {
        const hwi_counter *done = &pipeline->done[strip];
        const hw_index step = hwi_counter_read(done);
        if (step < pipeline->steps && hwi_counter_read(done - 1) > step &&
            hwi_counter_read(done + 1) > step - pipeline->graph.lag)
            return false;
    }
    return tiles_done(pipeline) == total;
}

/* The master thread's wait: until `counter` reaches `value` or, if it is NULL, until all messages are done. Only the
 * master may call MPI, so it must not block there while another thread may still produce an edge that a neighbour
 * needs. In lock step no thread can. */
static void progress_until(hwi_pipeline *pipeline, hwi_team_thread *thread, hwi_counter *counter, hw_index value)
{
    const bool only_messages = thread->team_size == 1 || pipeline->graph.schedule != HW_WAVE_COARSE;
    hwi_counter *last = &pipeline->done[pipeline->graph.strips - 1];
    const double begin = hwi_now();
    for (;;) {
        const hw_index total = tiles_done(pipeline), sendable = hwi_counter_read(last);
        const bool finished = hwi_link_progress(pipeline);
        if (counter ? hwi_counter_read(counter) >= value : finished) break;
        if (only_messages || stalled(pipeline, total))
            hwi_link_wait(pipeline);
        else if (hwi_now() - begin < thread->spin_seconds)
            continue;
        else if (counter && counter >= pipeline->done && counter <= last)
            hwi_counter_timed_wait(counter, value);
        else
            hwi_counter_timed_wait(last, sendable + 1);
    }
    thread->waited += hwi_now() - begin;
}

static void wait_for_strip(hwi_pipeline *pipeline, hwi_team_thread *thread, hw_index strip, hw_index steps)
{
    hwi_counter *counter = &pipeline->done[strip];
    if (steps <= 0 || hwi_counter_read(counter) >= steps) return;
    if (is_mpi_thread(pipeline, thread))
        progress_until(pipeline, thread, counter, steps);
    else
        hwi_counter_wait(counter, steps, thread);
}

/* Tiles */

static void run_tile(hwi_pipeline *pipeline, hwi_team_thread *thread, hw_index step, hw_index strip)
{
    wait_for_strip(pipeline, thread, strip - 1, step + 1);
    wait_for_strip(pipeline, thread, strip + 1, step + 1 - pipeline->graph.lag);
    const double begin = pipeline->observer ? hwi_now() - pipeline->began : 0;
    const double cells = pipeline->work->compute(pipeline->cells, step, strip, thread->id);
    thread->cells += cells;
    if (pipeline->observer && cells > 0)
        pipeline->observer(pipeline->context, thread->id, cells, begin, hwi_now() - pipeline->began);
    hwi_counter_raise(&pipeline->done[strip], step + 1);
}

/* The first of a thread's own strips, or with `next` 1 the end of them. */
static hw_index own_strips(const hwi_pipeline *pipeline, const hwi_team_thread *thread, int next)
{
    const int place = pipeline->mirrored ? thread->team_size - 1 - thread->id : thread->id;
    return hwi_share(pipeline->graph.strips, thread->team_size, place + next);
}

/* Each thread keeps to its strips and waits for its two neighbours only. Returns its number of synchronisations. */
static hw_index run_coarse(hwi_pipeline *pipeline, hwi_team_thread *thread)
{
    const hw_index lo = own_strips(pipeline, thread, 0), hi = own_strips(pipeline, thread, 1);
    for (hw_index step = 0; step < pipeline->steps; step++)
        for (hw_index strip = lo; strip < hi; strip++) {
            run_tile(pipeline, thread, step, strip);
            if (is_mpi_thread(pipeline, thread)) hwi_link_progress(pipeline);
        }
    const bool both_ways = !pipeline->reuses_edges && pipeline->graph.lag != HWI_NO_LAG;
    return thread->id == 0 ? 0 : pipeline->steps * (both_ways ? 2 : 1);
}

/* The step that a strip takes in a phase of lock step, or -1 for a dummy tile. */
static hw_index step_in_phase(const hwi_pipeline *pipeline, hw_index phase, hw_index strip)
{
    const hw_index pitch = pipeline->graph.pitch, step = (phase - strip) / pitch;
    return phase >= strip && step * pitch == phase - strip && step < pipeline->steps ? step : -1;
}

/* Send what the last phase made, and take in what this one needs, before the master is busy with a tile. */
static void exchange_for_phase(hwi_pipeline *pipeline, hwi_team_thread *thread, hw_index phase)
{
    const hw_index strips = pipeline->graph.strips;
    hwi_link_progress(pipeline);
    wait_for_strip(pipeline, thread, -1, step_in_phase(pipeline, phase, 0) + 1);
    wait_for_strip(pipeline, thread, strips, step_in_phase(pipeline, phase, strips - 1) + 1 - pipeline->graph.lag);
}

static void run_in_phase(hwi_pipeline *pipeline, hwi_team_thread *thread, hw_index phase, hw_index strip)
{
    const hw_index step = step_in_phase(pipeline, phase, strip);
    if (step >= 0) run_tile(pipeline, thread, step, strip);
}

/* A phase is an anti-diagonal of tiles. The `tiles` schedule assigns them dynamically, and the others statically. */
static void run_lock_step(hwi_pipeline *pipeline, hwi_team_thread *thread)
{
    const hwi_tile_graph *graph = &pipeline->graph;
    const hw_index phases = (pipeline->steps - 1) * graph->pitch + graph->strips;
    const hw_index lo = own_strips(pipeline, thread, 0), hi = own_strips(pipeline, thread, 1);
    for (hw_index phase = 0; phase < phases; phase++) {
        if (is_mpi_thread(pipeline, thread)) exchange_for_phase(pipeline, thread, phase);
        if (graph->schedule == HW_WAVE_TILES) {
            const hw_index first_ticket =
                phase * (graph->strips + thread->team_size); /* each thread takes one ticket past the end */
            for (hw_index strip; (strip = atomic_fetch_add(&pipeline->tickets, 1) - first_ticket) < graph->strips;)
                run_in_phase(pipeline, thread, phase, strip);
        } else {
            for (hw_index strip = lo; strip < hi; strip++) run_in_phase(pipeline, thread, phase, strip);
        }
        hwi_team_barrier(thread);
    }
}

void hwi_pipeline_run(hwi_pipeline *pipeline, hw_index steps)
{
    const hwi_tile_graph *graph = &pipeline->graph;
    pipeline->steps = steps;
    if (pipeline->steps == 0) return;
    memset(&pipeline->barrier, 0, sizeof pipeline->barrier);
    atomic_store(&pipeline->tickets, 0);
    for (hw_index strip = 0; strip < graph->strips; strip++) atomic_store(&pipeline->done[strip].value, 0);
    hwi_link_open(pipeline);

    int64_t synchronisations = 0;
    double working = 0, cells = 0;
#pragma omp parallel num_threads(graph->threads) reduction(+ : synchronisations, working, cells)
    {
        hwi_team_thread thread = hwi_team_join(&pipeline->barrier, pipeline->spin_seconds);
        const double begin = hwi_now();
        if (graph->by_cells)
            pipeline->work->share(pipeline->cells, &thread);
        else if (graph->schedule == HW_WAVE_COARSE)
            synchronisations += run_coarse(pipeline, &thread);
        else
            run_lock_step(pipeline, &thread);
        if (is_mpi_thread(pipeline, &thread)) progress_until(pipeline, &thread, NULL, 0);
        if (thread.id == 0) synchronisations += thread.barriers;
        working += hwi_now() - begin - thread.waited;
        cells += thread.cells;
    }
    hwi_link_close(pipeline);
    pipeline->synchronisations += synchronisations;
    pipeline->working += working;
    pipeline->cells_computed += cells;
}
