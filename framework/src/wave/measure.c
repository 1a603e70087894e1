/* Measuring the model's costs. Each is the minimum of a few tries, because noise only adds time. */
#include "wave/model.h"

#include "core/core.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLE_WIDTH = 512,
    SAMPLE_VECTORS = 16, /* along the taller sample's diagonals */
    WORK_TO_SAMPLES = 400,
    LONG_MESSAGE = 1024, /* several fit a page, so at least one try has no page fault in the transport */
    BARRIERS_PER_TRY = 4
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
    const double flat = time_tile(sampler, low, width), flat_cells = cells_of(table, low, width);
    const double tall_diagonals = (double)(height + width - 1), flat_diagonals = (double)(low + width - 1);
    const double diagonal =
        (flat * tall_cells - tall * flat_cells) / (flat_diagonals * tall_cells - tall_diagonals * flat_cells);
    costs->diagonal = fmin(fmax(diagonal, 0), 0.9 * tall / tall_diagonals);
    costs->cell = (tall - costs->diagonal * tall_diagonals) / tall_cells;
}

/* The samples are the table's north-west corner, so the kernel sees only indices and values that it would see anyway.
 */
static hw_status measure_tiles(const hw_wave_desc *desc, const hwi_local_table *table, const hwi_tile_graph *graph,
                               hw_index first, hw_index sweeps, hwi_costs *costs)
{
    const hw_isa isa = table->isa;
    const hwi_wave_extent extent = graph->extent;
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

/* Half a round trip between the ranks of each even and odd pair. */
static double time_message(MPI_Comm comm, int rank, int bytes, int tries)
{
    enum { TAG = 2 }; /* edges use 0 and 1 */
    char message[LONG_MESSAGE] = {0};
    double least = INFINITY;
    for (int try = 0; try < tries; try++) {
        const double begin = hwi_now();
        for (int turn = 0; turn < 2; turn++)
            if (rank % 2 == turn)
                MPI_Send(message, bytes, MPI_BYTE, rank ^ 1, TAG, comm);
            else
                MPI_Recv(message, bytes, MPI_BYTE, rank ^ 1, TAG, comm, MPI_STATUS_IGNORE);
        least = fmin(least, (hwi_now() - begin) / 2);
    }
    return rank % 2 == 0 ? least : 0; /* the odd rank's time may lack the first leg */
}

static double time_barrier(int threads, double spin_seconds, int tries)
{
    hwi_barrier barrier = {0};
    double least = INFINITY;
#pragma omp parallel num_threads(threads)
    {
        hwi_team_thread thread = hwi_team_join(&barrier, spin_seconds);
        for (int try = 0; try < tries; try++) {
            const double begin = hwi_now();
            for (int count = 0; count < BARRIERS_PER_TRY; count++) hwi_team_barrier(&thread);
            if (thread.id == 0) least = fmin(least, (hwi_now() - begin) / BARRIERS_PER_TRY);
        }
    }
    return least;
}

hw_status hwi_costs_measure(MPI_Comm comm, const hw_wave_desc *desc, const hwi_local_table *table,
                            const hwi_tile_graph *graph, hw_index first, hw_index sweeps, double spin_seconds,
                            hwi_costs *costs)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    *costs = (hwi_costs){0};
    const bool works = rank < graph->ranks && graph->extent.columns > 0;
    HW_TRY(hw_error_agree(comm, works ? measure_tiles(desc, table, graph, first, hwi_max(sweeps, 1), costs) : HW_OK));
    if (works && (rank ^ 1) < graph->ranks) {
        costs->message = time_message(comm, rank, 8, 6);
        costs->byte = fmax(time_message(comm, rank, LONG_MESSAGE, 4) - costs->message, 0) / LONG_MESSAGE;
    }
    if (works && graph->threads > 1) costs->barrier = time_barrier((int)graph->threads, spin_seconds, 4);
    MPI_Allreduce(MPI_IN_PLACE, costs, sizeof *costs / sizeof(double), MPI_DOUBLE, MPI_MAX, comm);
    return HW_OK;
}

hwi_costs hwi_costs_median(hwi_costs *samples, int count)
{
    for (size_t offset = 0; offset < sizeof *samples; offset += sizeof(double))
        for (int sorted = 1; sorted < count; sorted++)
            for (int at = sorted; at > 0; at--) {
                double *low = (double *)((char *)&samples[at - 1] + offset);
                double *high = (double *)((char *)&samples[at] + offset), least = fmin(*low, *high);
                *high = fmax(*low, *high);
                *low = least;
            }
    return samples[count / 2];
}
