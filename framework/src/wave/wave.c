#include <halowave/wave.h>

#include "core/core.h"
#include "wave/accesses.h"
#include "wave/descriptor.h"
#include "wave/model.h"
#include "wave/pipeline.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct hw_wave {
    hwi_pipeline pipeline;
    hw_wave_desc desc;     /* its data arrays point into `sample_data` */
    hwi_local_table table; /* only planned, on a rank without columns */
    hwi_wave_accesses accesses;
    hwi_costs costs;
    int rounds_measured;
    bool prepared;
    double seconds;
    char *sample_data; /* the start of each data array, for the model's sample tiles */
    char *line;        /* a line's plane in column order, for hw_wave_view */
};

static bool has_columns(const hw_wave *wave)
{
    return wave->pipeline.rank < wave->pipeline.graph.ranks;
}

/* The first column that a rank computes. */
static hw_index first_computed(const hwi_tile_graph *graph, hw_index rank)
{
    return 1 + hwi_share(graph->extent.columns, graph->ranks, hwi_min(rank, graph->ranks));
}

/* The fixed edges go to the outermost ranks. */
static hw_index first_owned(const hw_wave *wave, hw_index rank)
{
    const hwi_tile_graph *graph = &wave->pipeline.graph;
    return rank == 0 ? 0 : rank >= graph->ranks ? wave->desc.columns : first_computed(graph, rank);
}

/* The caller's arrays may be gone by the time that the model takes its samples. */
static hw_status copy_sample_data(hw_wave *wave)
{
    hw_wave_desc *desc = &wave->desc;
    const hw_index size = desc->kernel->cell_bytes, each = HWI_SAMPLE_SIDE * size;
    wave->sample_data = malloc(2 * HW_WAVE_MAX_DATA * each);
    if (!wave->sample_data) return hwi_out_of_memory("a wavefront");
    for (int number = 0; number < 2 * HW_WAVE_MAX_DATA; number++) {
        const void **array = &(number % 2 ? desc->row_data : desc->column_data)[number / 2];
        const hw_index bytes = hwi_min(each, (number % 2 ? desc->rows : desc->columns) * size);
        if (*array) *array = memcpy(wave->sample_data + number * each, *array, bytes);
    }
    return HW_OK;
}

static hw_status set_up(hw_wave *wave, const hw_options *options)
{
    hwi_pipeline *pipeline = &wave->pipeline;
    const hw_wave_desc *desc = &wave->desc;
    int ranks, threads = hw_options_threads(options);
    MPI_Comm_size(pipeline->comm, &ranks);
    MPI_Comm_rank(pipeline->comm, &pipeline->rank);
    MPI_Allreduce(MPI_IN_PLACE, &threads, 1, MPI_INT, MPI_MIN, pipeline->comm);
    pipeline->graph = hwi_tile_graph_make(hwi_wave_extent_of(desc), (hw_wave_schedule)desc->schedule, ranks, threads,
                                          hwi_max(desc->block, 1));
    const hwi_tile_graph *graph = &pipeline->graph;
    pipeline->table = &wave->table;
    pipeline->observer = desc->observer;
    pipeline->context = desc->context;
    pipeline->spin_seconds = hwi_team_spin_seconds(pipeline->comm, (int)graph->threads);

    const hw_index lo = first_computed(graph, pipeline->rank);
    const hw_index hi = graph->extent.columns ? first_computed(graph, pipeline->rank + 1) : desc->columns;
    wave->table = hwi_local_table_plan(desc, hw_options_isa(options), desc->rows, lo, hi);
    wave->accesses = hwi_wave_inspect(desc);
    if (wave->accesses.checking == HWI_CHECK_POINTS) wave->table.guard = &wave->accesses.guard;
    HW_TRY(hwi_wave_check_sweeps(pipeline->comm, desc, &wave->accesses, 0, 1));
    HW_TRY(hw_memory_check(pipeline->comm, has_columns(wave) ? wave->table.bytes : 0, "the wavefront's cells"));
    const hw_status status = has_columns(wave) ? hwi_local_table_fill(&wave->table, desc, (int)graph->threads) : HW_OK;
    return hw_error_agree(pipeline->comm, status == HW_OK ? copy_sample_data(wave) : status);
}

hw_status hw_wave_create(MPI_Comm comm, const hw_wave_desc *desc, const hw_options *options, hw_wave **wave)
{
    *wave = NULL;
    HW_TRY(hwi_require_mpi());
    hw_wave *made = aligned_alloc(HWI_LINE, sizeof *made);
    if (made) memset(made, 0, sizeof *made);
    hw_status status =
        hw_error_agree(comm, made ? hwi_wave_read_descriptor(desc, &made->desc) : hwi_out_of_memory("a wavefront"));
    if (!made || status != HW_OK) {
        free(made);
        return status;
    }
    MPI_Comm_dup(comm, &made->pipeline.comm);
    status = set_up(made, options);
    if (status == HW_OK)
        *wave = made;
    else
        hw_wave_destroy(made);
    return status;
}

void hw_wave_destroy(hw_wave *wave)
{
    if (!wave) return;
    hwi_pipeline_release(&wave->pipeline);
    hwi_local_table_release(&wave->table);
    MPI_Comm_free(&wave->pipeline.comm);
    free(wave->sample_data);
    free(wave->line);
    free(wave);
}

/* A core's first wide vectors are several times too slow, and so are first messages. That hardly moves the best block,
 * but a forecast needs the times themselves, so it takes the median of many rounds. */
enum { ROUNDS_FOR_A_BLOCK = 1, ROUNDS_FOR_A_FORECAST = 15 };

static hw_status measure(hw_wave *wave, hw_index first, hw_index sweeps, int rounds)
{
    if (wave->rounds_measured >= rounds) return HW_OK;
    const hwi_pipeline *pipeline = &wave->pipeline;
    hwi_costs samples[ROUNDS_FOR_A_FORECAST];
    for (int round = 0; round < rounds; round++)
        HW_TRY(hwi_costs_measure(pipeline->comm, &wave->desc, &wave->table, &pipeline->graph, first, sweeps,
                                 pipeline->spin_seconds, &samples[round]));
    wave->costs = hwi_costs_median(samples, rounds);
    wave->rounds_measured = rounds;
    return HW_OK;
}

static hw_status prepare(hw_wave *wave, hw_index first, hw_index sweeps)
{
    hwi_pipeline *pipeline = &wave->pipeline;
    hwi_tile_graph *graph = &pipeline->graph;
    if (wave->desc.block == 0 && graph->schedule != HW_WAVE_FINE) {
        HW_TRY(measure(wave, first, sweeps, ROUNDS_FOR_A_BLOCK));
        /* Ranks may differ in their caches and vectors, so one decides. */
        hw_index block = hwi_model_best(&wave->costs, &wave->table, graph, sweeps).block;
        MPI_Bcast(&block, 1, MPI_INT64_T, 0, pipeline->comm);
        *graph = hwi_tile_graph_make(graph->extent, graph->schedule, graph->ranks, graph->threads, block);
    }
    hwi_pipeline_release(pipeline);
    HW_TRY(hw_error_agree(pipeline->comm, has_columns(wave) ? hwi_pipeline_allocate(pipeline) : HW_OK));
    wave->prepared = true;
    return HW_OK;
}

static hw_status check_sweeps(const hw_wave *wave, hw_index sweeps)
{
    const hw_index most = (INT64_C(1) << 56) / wave->desc.rows;
    if (sweeps >= 0 && sweeps <= most) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%" PRId64 " sweeps: this table takes from 0 to %" PRId64 ".", sweeps, most);
}

hw_status hw_wave_run(hw_wave *wave, hw_index first, hw_index sweeps)
{
    HW_TRY(check_sweeps(wave, sweeps));
    if (sweeps == 0) return HW_OK;
    const double begin = hwi_now();
    HW_TRY(hwi_wave_check_sweeps(wave->pipeline.comm, &wave->desc, &wave->accesses, first, sweeps));
    if (!wave->prepared) HW_TRY(prepare(wave, first, sweeps));
    if (has_columns(wave)) hwi_pipeline_run(&wave->pipeline, first, sweeps);
    wave->seconds += hwi_now() - begin;
    return hwi_wave_check_run(wave->pipeline.comm, &wave->desc, &wave->accesses);
}

static hw_status check_cell(const hw_wave *wave, hw_index row, hw_index column, bool allowed, const char *otherwise)
{
    const bool inside = row >= 0 && row < wave->desc.rows && column >= 0 && column < wave->desc.columns;
    if (inside && allowed) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "the cell in row %" PRId64 ", column %" PRId64 " %s.", row, column,
                        inside ? otherwise : "lies outside the table");
}

hw_status hw_wave_get(hw_wave *wave, hw_index row, hw_index column, void *planes)
{
    HW_TRY(hwi_wave_check_defined(&wave->accesses));
    HW_TRY(check_cell(wave, row, column, !wave->table.rolling || row == wave->desc.rows - 1,
                      "is not kept. Set keep_table"));
    int owner = (int)wave->pipeline.graph.ranks - 1;
    while (first_owned(wave, owner) > column) owner--;
    if (owner == wave->pipeline.rank) hwi_local_table_read(&wave->table, row, column, 1, planes);
    MPI_Bcast(planes, (int)wave->pipeline.graph.extent.edge_bytes, MPI_BYTE, owner, wave->pipeline.comm);
    return HW_OK;
}

hw_status hw_wave_set(hw_wave *wave, hw_index row, hw_index column, const void *planes)
{
    HW_TRY(check_cell(wave, row, column, wave->table.form != HW_WAVE_TABLE || row == 0 || column == 0,
                      "is computed; only a table's first row and column can be set"));
    if (has_columns(wave)) hwi_local_table_store(&wave->table, row, column, planes);
    return HW_OK;
}

hw_status hw_wave_view(hw_wave *wave, int plane, hw_view *view)
{
    const hwi_local_table *table = &wave->table;
    HW_TRY(hwi_wave_check_defined(&wave->accesses));
    if (plane < 0 || plane >= table->planes)
        return hw_error_set(HW_ERR_ARGUMENT, "there is no plane %d: the kernel has %d.", plane, table->planes);
    const hw_index lo = first_owned(wave, wave->pipeline.rank), hi = first_owned(wave, wave->pipeline.rank + 1);
    const hw_index top = table->rolling ? table->rows - 1 : 0, size = table->size;
    *view = (hw_view){.stride = {1, table->row_step / size, 0}, .owned = {{lo, top, 0}, {hi, table->rows, 1}}};
    if (lo == hi) return HW_OK;
    view->data = hwi_local_table_cell(table, top, lo) + plane * table->plane_step;
    if (table->form != HW_WAVE_LINE) return HW_OK;
    if (!wave->line) wave->line = malloc((hi - lo) * size);
    if (!wave->line) return hwi_out_of_memory("a view of a line");
    for (hw_index column = lo; column < hi; column++)
        hwi_copy_value(wave->line + (column - lo) * size,
                       hwi_local_table_cell(table, 0, column) + plane * table->plane_step, table->size);
    view->data = wave->line;
    view->stride[1] = hi - lo;
    return HW_OK;
}

hw_status hw_wave_summarise(hw_wave *wave, hw_wave_report *report)
{
    hw_wave_report made;
    HW_TRY(hwi_read_descriptor("hw_wave_report", report, &made, sizeof made));
    const hwi_pipeline *pipeline = &wave->pipeline;
    const hwi_tile_graph *graph = &pipeline->graph;
    int64_t counts[2] = {pipeline->messages, pipeline->synchronisations};
    double seconds = wave->seconds, working = pipeline->working;
    MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT64_T, MPI_SUM, pipeline->comm);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, pipeline->comm);
    MPI_Allreduce(MPI_IN_PLACE, &working, 1, MPI_DOUBLE, MPI_SUM, pipeline->comm);
    const double waiting = working > 0 ? fmax(1 - working / (seconds * (double)(graph->ranks * graph->threads)), 0) : 0;
    made = (hw_wave_report){report->size, graph->block, graph->ranks, graph->threads,
                            counts[0],    counts[1],    seconds,      waiting};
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
    const hw_index first = wave->pipeline.first;
    HW_TRY(hwi_wave_check_sweeps(wave->pipeline.comm, &wave->desc, &wave->accesses, first, hwi_max(asked.sweeps, 1)));
    HW_TRY(measure(wave, first, asked.sweeps, ROUNDS_FOR_A_FORECAST));
    hwi_costs costs = wave->costs;
    if (asked.latency > 0) costs.message = asked.latency;
    hwi_tile_graph graph = hwi_tile_graph_make(wave->pipeline.graph.extent, (hw_wave_schedule)asked.schedule,
                                               asked.ranks, asked.threads, hwi_max(asked.block, 1));
    if (asked.block == 0) graph = hwi_model_best(&costs, &wave->table, &graph, asked.sweeps);
    asked.size = forecast->size;
    asked.block = graph.block;
    asked.latency = costs.message;
    asked.seconds = hwi_model_seconds(&costs, &wave->table, &graph, asked.sweeps);
    memcpy(forecast, &asked, hwi_min(asked.size, sizeof asked));
    return HW_OK;
}
