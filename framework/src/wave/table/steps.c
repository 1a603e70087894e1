#include "wave/table/steps.h"

#include "core/core.h"

enum {
    MAX_BLOCK_ROWS = 1 << 24, /* keeps a message's size within an int */

    EDGE_BUFFER_BYTES = 64 << 10
};

hwi_wave_extent hwi_wave_extent_of(const hw_wave_desc *desc)
{
    const hw_wave_form form = (hw_wave_form)desc->kernel->form;
    const hw_index edges = form == HW_WAVE_TABLE ? 1 : 2;
    const hw_index rows = form == HW_WAVE_LINE ? 1 : desc->rows - edges, columns = desc->columns - edges;
    const bool empty = rows < 1 || columns < 1;
    return (hwi_wave_extent){form, empty ? 0 : rows, empty ? 0 : columns,
                             desc->kernel->planes * desc->kernel->cell_bytes};
}

hwi_table_graph hwi_table_graph_make(hwi_wave_extent extent, hw_wave_schedule schedule, hw_index ranks,
                                     hw_index threads, hw_index block)
{
    hwi_tile_graph graph = {.schedule = schedule, .ranks = 1, .threads = 1};
    const hw_index columns = hwi_max(extent.columns, 1);
    if (schedule != HW_WAVE_SERIAL) {
        graph.ranks = hwi_min(ranks, columns);
        graph.threads = hwi_min(threads, columns / graph.ranks);
    }
    graph.by_cells = schedule == HW_WAVE_FINE && graph.ranks == 1;
    graph.block = schedule == HW_WAVE_FINE ? 1 : hwi_min(block, MAX_BLOCK_ROWS);
    if (extent.form != HW_WAVE_LINE) {
        graph.block = hwi_clamp(extent.rows, 1, graph.block);
        graph.blocks = (extent.rows + graph.block - 1) / graph.block;
    }

    const bool lock_step = schedule != HW_WAVE_COARSE;
    if (extent.form != HW_WAVE_TABLE)
        graph.lag = hwi_max(graph.blocks, 1);
    else if (lock_step)
        graph.lag = 2;
    else
        graph.lag = hwi_clamp(EDGE_BUFFER_BYTES / (graph.block * extent.edge_bytes), 4, 32);

    hwi_tile_graph_cut_strips(&graph, columns / graph.ranks);

    /* A line's tile is skewed one column west for each sweep, and must not reach past the next strip. */
    if (extent.form == HW_WAVE_LINE && !graph.by_cells && graph.ranks * graph.threads > 1)
        graph.block = hwi_min(graph.block, hwi_min(columns / graph.ranks / graph.strips, HWI_LINE_DEPTH));
    return (hwi_table_graph){extent, graph};
}

hw_index hwi_table_graph_steps(const hwi_table_graph *graph, hw_index sweeps)
{
    if (graph->extent.columns == 0) return 0;
    return graph->extent.form == HW_WAVE_LINE ? (sweeps + graph->tiles.block - 1) / graph->tiles.block
                                              : sweeps * graph->tiles.blocks;
}

hwi_wave_step hwi_table_graph_step(const hwi_table_graph *graph, hw_index sweeps, hw_index step)
{
    if (graph->extent.form == HW_WAVE_LINE)
        return (hwi_wave_step){step * graph->tiles.block, 0,
                               hwi_min(graph->tiles.block, sweeps - step * graph->tiles.block)};
    const hw_index above = step % graph->tiles.blocks * graph->tiles.block;
    return (hwi_wave_step){step / graph->tiles.blocks, above + 1,
                           hwi_min(graph->tiles.block, graph->extent.rows - above)};
}
