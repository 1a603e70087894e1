/* Timing a table's sample tiles. */
#include "wave/table/model.h"

#include "core/core.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLE_WIDTH = 512,
    SAMPLE_VECTORS = 16, /* along the taller sample's diagonals */
    WORK_TO_SAMPLES = 400
};

typedef struct sampler {
    hwi_local_table table;
    char *scratch, *east;
    char *start; /* a copy of the cells, if they are swept in place */
    hw_index sweep, tries;
} sampler;

/* The stored rows that a tile of this height changes, and those above. */
static void copy_rows(const hwi_local_table *table, hw_index height, char *to, const char *from)
{
    const hw_index bytes = table->form == HW_WAVE_LINE ? table->plane_step : (height + 1) * table->row_step;
    for (int plane = 0; plane < table->planes; plane++)
        memcpy(to + plane * table->plane_step, from + plane * table->plane_step, bytes);
}

static double time_tile(const sampler *sampler, hw_index height, hw_index width)
{
    const hwi_local_table *table = &sampler->table;
    const hwi_wave_tile tile = {{sampler->sweep, table->form != HW_WAVE_LINE, height},
                                1,
                                1 + width,
                                table->first_column,
                                sampler->east,
                                sampler->scratch};
    double least = INFINITY;
    for (hw_index try = 0; try < sampler->tries; try++) {
        if (sampler->start) copy_rows(table, height, table->cells, sampler->start);
        const double begin = hwi_now();
        hwi_wave_tile_compute(table, &tile);
        least = fmin(least, hwi_now() - begin);
    }
    return least;
}

/* The cells of a tile at the west edge. A line's tile is skewed past the array's start, unless it also reaches the east
 * end. */
static double cells_of(const hwi_local_table *table, hw_index height, hw_index width)
{
    const hw_index skew_columns =
        table->form == HW_WAVE_LINE && width < table->columns - 2 ? hwi_min(height, width) : 0;
    return (double)((skew_columns ? skew_columns : height) * width) - 0.5 * (double)(skew_columns * (skew_columns - 1));
}

/* Two tiles of different heights separate the cost of a cell from that of a diagonal. */
static void fit_tiles(const sampler *sampler, hw_index height, hw_index width, hwi_costs *costs)
{
    const hwi_local_table *table = &sampler->table;
    const hw_index lanes = hwi_wave_band_lanes(table, height, width);
    hw_index low = hwi_max(2 * lanes, 8);
    while (low < height && hwi_wave_band_lanes(table, low, width) != lanes) low *= 2; /* else it would go by rows */
    const double tall = time_tile(sampler, height, width), tall_cells = cells_of(table, height, width);
    costs->tile = time_tile(sampler, 1, 1);
    costs->row_cell = fmax(time_tile(sampler, 1, width) - costs->tile, costs->tile) / (double)width;
    costs->lanes = (double)lanes;
    costs->cell = tall / tall_cells;
    if (lanes == 0 || height < 2 * low) return;
    const hwi_tile_sample flat = {time_tile(sampler, low, width), cells_of(table, low, width),
                                  (double)(low + width - 1)};
    hwi_costs_fit((hwi_tile_sample){tall, tall_cells, (double)(height + width - 1)}, flat, costs);
}

/* The samples are the table's north-west corner, so the kernel sees only indices and values that it would see anyway.
 */
hw_status hwi_table_sample(const hw_wave_desc *desc, const hwi_local_table *table, const hwi_tile_graph *graph,
                           hw_index first, hw_index sweeps, hwi_costs *costs)
{
    const hw_isa isa = table->isa;
    const hwi_wave_extent extent = hwi_wave_extent_of(desc);
    const bool line = extent.form == HW_WAVE_LINE;
    const hw_index lanes = desc->kernel->variants[isa].vector_bytes / desc->kernel->cell_bytes;
    const hw_index workers = graph->ranks * graph->threads;
    const hw_index width = hwi_min(extent.columns / workers, SAMPLE_WIDTH);
    const hw_index height =
        hwi_min(line ? hwi_min(sweeps, width) : extent.rows, hwi_min(SAMPLE_VECTORS * lanes, HWI_SAMPLE_SIDE - 2));
    const double work = (double)sweeps * (double)extent.rows * (double)extent.columns / (double)workers;
    sampler sampler = {
        .table = hwi_local_table_plan(desc, isa, desc->rows - extent.rows + (line ? 1 : height), 1, 1 + width),
        .sweep = first,
        .tries = (hw_index)fmin(fmax(work / (double)(height * width * WORK_TO_SAMPLES), 2), 20)};
    const hw_index scratch_bytes = hwi_wave_scratch_bytes(&sampler.table, height, false);
    const hw_index east_bytes = hwi_round_up((height + 1) * extent.edge_bytes, HWI_LINE);
    const hw_index start_bytes =
        extent.form == HW_WAVE_TABLE ? 0 : hwi_round_up((hw_index)sampler.table.bytes, HWI_LINE);
    sampler.table.guard = table->guard;
    sampler.scratch = aligned_alloc(HWI_LINE, scratch_bytes + east_bytes + start_bytes);
    if (!sampler.scratch) return hwi_out_of_memory("timing a wavefront's tiles");
    sampler.east = sampler.scratch + scratch_bytes;
    const hw_status status = hwi_local_table_fill(&sampler.table, desc, 1);
    if (status == HW_OK && start_bytes) {
        sampler.start = sampler.east + east_bytes;
        copy_rows(&sampler.table, height, sampler.start, sampler.table.cells);
    }
    if (status == HW_OK) fit_tiles(&sampler, height, width, costs);
    hwi_local_table_release(&sampler.table);
    free(sampler.scratch);
    return status;
}
