/* The schedules. They differ only in which thread takes a tile and how it learns that the tile is ready. */
#include "wave/pipeline.h"

#include "core/core.h"
#include "wave/link.h"

#include <stdlib.h>

/* Between the threads' scratch, so that the hardware prefetcher of one keeps out of the next one's. On Intel's Xeons
 * one or two pages are too few. The gap is never touched. */
enum { SCRATCH_GAP = 32 << 10 };

hw_status hwi_pipeline_allocate(hwi_pipeline *pipeline)
{
    const hwi_tile_graph *graph = &pipeline->graph;
    const hw_index height = graph->by_cells ? graph->extent.rows : graph->block;
    const hw_index edges = graph->extent.form != HW_WAVE_TABLE ? 0
                           : graph->by_cells                   ? 1
                                                               : (graph->strips + 1) * graph->lag;
    const hw_index messages = graph->ranks > 1 ? HWI_MESSAGES_AHEAD : 0;
    const hw_index counter_bytes = (graph->strips + 2) * (hw_index)sizeof(hwi_counter);
    pipeline->edge_step = hwi_round_up((height + 1) * graph->extent.edge_bytes, HWI_LINE);
    pipeline->scratch_step = hwi_wave_scratch_bytes(pipeline->table, height, graph->by_cells) + SCRATCH_GAP;
    const hw_index scratch_bytes = (graph->by_cells ? 1 : graph->threads) * pipeline->scratch_step;
    const hw_index bytes = counter_bytes + scratch_bytes + (edges + HWI_CHANNELS * messages) * pipeline->edge_step;
    pipeline->memory = aligned_alloc(HWI_LINE, bytes);
    if (!pipeline->memory) return hwi_out_of_memory("a wavefront's edges");
    memset(pipeline->memory, 0, counter_bytes);
    pipeline->done = (hwi_counter *)pipeline->memory + 1;
    pipeline->scratch = pipeline->memory + counter_bytes;
    pipeline->edges = pipeline->scratch + scratch_bytes;
    for (int number = 0; number < HWI_CHANNELS; number++)
        pipeline->channels[number].buffers = pipeline->edges + (edges + number * messages) * pipeline->edge_step;
    return HW_OK;
}

void hwi_pipeline_release(hwi_pipeline *pipeline)
{
    free(pipeline->memory);
    pipeline->memory = NULL;
}

/* Waiting */

static bool is_mpi_thread(const hwi_pipeline *pipeline, const hwi_team_thread *thread)
{
    return thread->id == 0 && pipeline->graph.ranks > 1;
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
    const hwi_tile_graph *graph = &pipeline->graph;
    const hwi_local_table *table = pipeline->table;
    const hw_index columns = table->hi - table->lo;
    hwi_wave_tile tile = {.step = hwi_tile_graph_step(graph, pipeline->sweeps, step),
                          .lo = table->lo + hwi_share(columns, graph->strips, strip),
                          .hi = table->lo + hwi_share(columns, graph->strips, strip + 1),
                          .scratch = pipeline->scratch + thread->id * pipeline->scratch_step};
    tile.step.sweep += pipeline->first;
    if (table->form == HW_WAVE_TABLE) {
        tile.west = tile.lo == 1 ? table->first_column + (tile.step.row - 1) * graph->extent.edge_bytes
                                 : hwi_pipeline_edge(pipeline, step, strip);
        tile.east = hwi_pipeline_edge(pipeline, step, strip + 1);
    }
    wait_for_strip(pipeline, thread, strip - 1, step + 1);
    wait_for_strip(pipeline, thread, strip + 1, step + 1 - graph->lag);
    const double begin = pipeline->observer ? hwi_now() - pipeline->began : 0;
    hwi_wave_tile_compute(table, &tile);
    if (pipeline->observer)
        pipeline->observer(pipeline->context, thread->id, (double)(tile.step.height * (tile.hi - tile.lo)), begin,
                           hwi_now() - pipeline->began);
    hwi_counter_raise(&pipeline->done[strip], step + 1);
}

/* Each thread keeps to its strips and waits for its two neighbours only. Returns its number of synchronisations. */
static hw_index run_coarse(hwi_pipeline *pipeline, hwi_team_thread *thread)
{
    const hw_index lo = hwi_share(pipeline->graph.strips, thread->team_size, thread->id);
    const hw_index hi = hwi_share(pipeline->graph.strips, thread->team_size, thread->id + 1);
    for (hw_index step = 0; step < pipeline->steps; step++)
        for (hw_index strip = lo; strip < hi; strip++) {
            run_tile(pipeline, thread, step, strip);
            if (is_mpi_thread(pipeline, thread)) hwi_link_progress(pipeline);
        }
    return thread->id == 0 ? 0 : pipeline->steps * (pipeline->graph.extent.form == HW_WAVE_TABLE ? 1 : 2);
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
    const hw_index lo = hwi_share(graph->strips, thread->team_size, thread->id);
    const hw_index hi = hwi_share(graph->strips, thread->team_size, thread->id + 1);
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

/* Anti-diagonals of cells */

typedef struct diagonal_timer {
    const hwi_pipeline *pipeline;
    const hwi_team_thread *thread;
    double cells;         /* the mean share of a diagonal */
    double since, waited; /* when the last diagonal ended, and the thread's waiting until then */
} diagonal_timer;

static void observe_diagonal(void *context)
{
    diagonal_timer *timer = context;
    const hwi_pipeline *pipeline = timer->pipeline;
    const double begin = timer->since + timer->thread->waited - timer->waited;
    timer->since = hwi_now() - pipeline->began;
    timer->waited = timer->thread->waited;
    pipeline->observer(pipeline->context, timer->thread->id, timer->cells, begin, timer->since);
}

static void run_by_cells(hwi_pipeline *pipeline, hwi_team_thread *thread)
{
    const hwi_local_table *table = pipeline->table;
    const bool line = table->form == HW_WAVE_LINE;
    hwi_wave_tile tile = {{pipeline->first, !line, line ? pipeline->sweeps : pipeline->graph.extent.rows},
                          table->lo,
                          table->hi,
                          table->first_column,
                          pipeline->edges,
                          pipeline->scratch};
    const double height = (double)tile.step.height, width = (double)(tile.hi - tile.lo);
    const double cells = height * width / ((line ? 2 : 1) * (height - 1) + width) / thread->team_size;
    diagonal_timer timer = {pipeline, thread, cells, hwi_now() - pipeline->began, thread->waited};
    for (hw_index pass = 0; pass < (line ? 1 : pipeline->sweeps); pass++, tile.step.sweep++)
        hwi_wave_tile_share(table, &tile, thread, pipeline->observer ? observe_diagonal : NULL, &timer);
}

void hwi_pipeline_run(hwi_pipeline *pipeline, hw_index first, hw_index sweeps)
{
    const hwi_tile_graph *graph = &pipeline->graph;
    pipeline->first = first;
    pipeline->sweeps = sweeps;
    pipeline->steps = hwi_tile_graph_steps(graph, sweeps);
    if (pipeline->steps == 0) return;
    memset(&pipeline->barrier, 0, sizeof pipeline->barrier);
    atomic_store(&pipeline->tickets, 0);
    for (hw_index strip = 0; strip < graph->strips; strip++) atomic_store(&pipeline->done[strip].value, 0);
    hwi_link_open(pipeline);
    pipeline->began = hwi_now();

    int64_t synchronisations = 0;
    double working = 0;
#pragma omp parallel num_threads(graph->threads) reduction(+ : synchronisations, working)
    {
        hwi_team_thread thread = hwi_team_join(&pipeline->barrier, pipeline->spin_seconds);
        const double begin = hwi_now();
        if (graph->by_cells)
            run_by_cells(pipeline, &thread);
        else if (graph->schedule == HW_WAVE_COARSE)
            synchronisations += run_coarse(pipeline, &thread);
        else
            run_lock_step(pipeline, &thread);
        if (is_mpi_thread(pipeline, &thread)) progress_until(pipeline, &thread, NULL, 0);
        if (thread.id == 0) synchronisations += thread.barriers;
        working += hwi_now() - begin - thread.waited;
    }
    hwi_link_close(pipeline);
    pipeline->synchronisations += synchronisations;
    pipeline->working += working;
}
