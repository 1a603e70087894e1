#include "wave/table/work.h"

#include <stdlib.h>

/* The buffer for a step's edge on the west side of a strip. */
static char *edge_buffer(const hwi_table_work *work, hw_index step, hw_index strip)
{
    const hw_index lag = work->graph.tiles.lag;
    return work->edges + (strip * lag + step % lag) * work->edge_step;
}

static double compute(void *cells, hw_index step, hw_index strip, int thread)
{
    const hwi_table_work *work = cells;
    const hwi_local_table *table = &work->table;
    const hw_index columns = table->hi - table->lo, strips = work->graph.tiles.strips;
    hwi_wave_tile tile = {.step = hwi_table_graph_step(&work->graph, work->sweeps, step),
                          .lo = table->lo + hwi_share(columns, strips, strip),
                          .hi = table->lo + hwi_share(columns, strips, strip + 1),
                          .scratch = work->scratch + thread * work->scratch_step};
    tile.step.sweep += work->first;
    if (table->form == HW_WAVE_TABLE) {
        tile.west = tile.lo == 1 ? table->first_column + (tile.step.row - 1) * work->graph.extent.edge_bytes
                                 : edge_buffer(work, step, strip);
        tile.east = edge_buffer(work, step, strip + 1);
    }
    hwi_wave_tile_compute(table, &tile);
    return (double)(tile.step.height * (tile.hi - tile.lo));
}

/* Copy the next step's edge between the message and the cells, and return its bytes.
 *
 * Eastwards go the new values before the border between the two ranks, and westwards those that a sweep in place has
 * left after it. A line's tile is skewed, so its edge is a run of columns that ends there. */
static int copy_edge(void *cells, const hwi_channel *channel, char *message)
{
    const hwi_table_work *work = cells;
    const hwi_local_table *table = &work->table;
    const hwi_wave_step step = hwi_table_graph_step(&work->graph, work->sweeps, channel->next);
    if (table->form == HW_WAVE_TABLE) {
        const hw_index bytes = (step.height + 1) * work->graph.extent.edge_bytes;
        if (channel->sending)
            memcpy(message, edge_buffer(work, channel->next, work->graph.tiles.strips), bytes);
        else
            memcpy(edge_buffer(work, channel->next, 0), message, bytes);
        return (int)bytes;
    }
    const hw_index border = channel->sending == channel->downstream ? table->hi : table->lo;
    const hw_index column = border - channel->downstream - (table->form == HW_WAVE_LINE ? step.height - 1 : 0);
    if (channel->sending)
        hwi_local_table_read(table, step.row, column, step.height, message);
    else
        hwi_local_table_write(table, step.row, column, step.height, message);
    return (int)(step.height * work->graph.extent.edge_bytes);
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

static void share(void *context, hwi_team_thread *thread)
{
    const hwi_table_work *work = context;
    const hwi_pipeline *pipeline = &work->pipeline;
    const hwi_local_table *table = &work->table;
    const bool line = table->form == HW_WAVE_LINE;
    hwi_wave_tile tile = {{work->first, !line, line ? work->sweeps : work->graph.extent.rows},
                          table->lo,
                          table->hi,
                          table->first_column,
                          work->edges,
                          work->scratch};
    const double height = (double)tile.step.height, width = (double)(tile.hi - tile.lo);
    const double cells = height * width / ((line ? 2 : 1) * (height - 1) + width) / thread->team_size;
    diagonal_timer timer = {pipeline, thread, cells, hwi_now() - pipeline->began, thread->waited};
    thread->cells = height * width * (double)(line ? 1 : work->sweeps) / thread->team_size;
    for (hw_index pass = 0; pass < (line ? 1 : work->sweeps); pass++, tile.step.sweep++)
        hwi_wave_tile_share(table, &tile, thread, pipeline->observer ? observe_diagonal : NULL, &timer);
}

static int list_channels(hwi_table_work *work)
{
    int count = 0;
    for (int number = 0; number < 4; number++) {
        const bool sending = number < 2, downstream = number % 2 == 0;
        const int peer = work->pipeline.rank + (sending == downstream ? 1 : -1);
        if (peer >= 0 && peer < work->graph.tiles.ranks && (downstream || work->table.form != HW_WAVE_TABLE))
            work->channels[count++] = (hwi_channel){peer, sending, downstream, .bytes = work->edge_step};
    }
    return count;
}

hw_status hwi_table_work_prepare(hwi_table_work *work)
{
    static const hwi_tile_work calls = {compute, copy_edge, share};
    const hwi_tile_graph *tiles = &work->graph.tiles;
    const hw_index height = tiles->by_cells ? work->graph.extent.rows : tiles->block;
    work->pipeline.work = &calls;
    work->pipeline.reuses_edges = work->table.form == HW_WAVE_TABLE;
    const hw_index edges = !work->pipeline.reuses_edges ? 0 : tiles->by_cells ? 1 : (tiles->strips + 1) * tiles->lag;
    work->edge_step = hwi_round_up((height + 1) * work->graph.extent.edge_bytes, HWI_LINE);
    work->scratch_step = hwi_wave_scratch_bytes(&work->table, height, tiles->by_cells) + HWI_SCRATCH_GAP;
    const hw_index scratch_bytes = (tiles->by_cells ? 1 : tiles->threads) * work->scratch_step;
    free(work->scratch);
    work->scratch = aligned_alloc(HWI_LINE, scratch_bytes + edges * work->edge_step);
    if (!work->scratch) return hwi_out_of_memory("a wavefront's edges");
    work->edges = work->scratch + scratch_bytes;
    return hwi_pipeline_connect(&work->pipeline, work->channels, list_channels(work));
}

void hwi_table_work_release(hwi_table_work *work)
{
    hwi_pipeline_release(&work->pipeline);
    hwi_local_table_release(&work->table);
    free(work->scratch);
}

void hwi_table_work_run(hwi_table_work *work, hw_index first, hw_index sweeps)
{
    work->first = first;
    work->sweeps = sweeps;
    hwi_pipeline_run(&work->pipeline, hwi_table_graph_steps(&work->graph, sweeps));
}
