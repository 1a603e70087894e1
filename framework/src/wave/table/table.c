/* A wave whose cells are a table of its own, for a kernel of HW_WAVE. */
#include "wave/table/accesses.h"
#include "wave/table/descriptor.h"
#include "wave/table/model.h"
#include "wave/table/work.h"
#include "wave/wave.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    hw_wave wave;
    hwi_table_work work;
    hw_wave_desc desc; /* its data arrays point into `sample_data` */
    hwi_wave_accesses accesses;
    hwi_cost_record measured;
    bool prepared;
    char *sample_data; /* the start of each data array, for the model's sample tiles */
    char *line;        /* a line's plane in column order, for hw_wave_view */
} table_wave;

static MPI_Comm comm_of(const table_wave *self)
{
    return self->work.pipeline.comm;
}

static bool has_columns(const table_wave *self)
{
    return self->work.pipeline.rank < self->work.graph.tiles.ranks;
}

/* The first column that a rank computes. */
static hw_index first_computed(const hwi_table_graph *graph, hw_index rank)
{
    return 1 + hwi_share(graph->extent.columns, graph->tiles.ranks, hwi_min(rank, graph->tiles.ranks));
}

/* The fixed edges go to the outermost ranks. */
static hw_index first_owned(const table_wave *self, hw_index rank)
{
    const hwi_table_graph *graph = &self->work.graph;
    return rank == 0 ? 0 : rank >= graph->tiles.ranks ? self->desc.columns : first_computed(graph, rank);
}

/* The caller's arrays may be gone by the time that the model takes its samples. */
static void keep_sample_data(table_wave *self, const hw_wave_desc *given)
{
    const hw_index size = given->kernel->cell_bytes, each = HWI_SAMPLE_SIDE * size;
    for (int number = 0; number < 2 * HW_WAVE_MAX_DATA; number++) {
        const void *array = (number % 2 ? given->row_data : given->column_data)[number / 2];
        const hw_index bytes = hwi_min(each, (number % 2 ? given->rows : given->columns) * size);
        const void **kept = &(number % 2 ? self->desc.row_data : self->desc.column_data)[number / 2];
        if (array) *kept = memcpy(self->sample_data + number * each, array, bytes);
    }
}

static void take_graph(table_wave *self, hwi_table_graph graph)
{
    self->work.graph = graph;
    self->work.pipeline.graph = graph.tiles;
}

static hw_status set_up(table_wave *self, MPI_Comm comm, const hw_options *options)
{
    hwi_table_work *work = &self->work;
    const hw_wave_desc *desc = &self->desc;
    const hwi_table_graph *graph = &work->graph;
    int ranks, threads = hw_options_threads(options);
    MPI_Comm_size(comm, &ranks);
    MPI_Allreduce(MPI_IN_PLACE, &threads, 1, MPI_INT, MPI_MIN, comm);
    take_graph(self, hwi_table_graph_make(hwi_wave_extent_of(desc), (hw_wave_schedule)desc->schedule, ranks, threads,
                                          hwi_max(desc->block, 1)));
    threads = (int)graph->tiles.threads;
    hwi_pipeline_begin(&work->pipeline, comm, threads, desc->observer, desc->context);
    work->pipeline.cells = work;

    const hw_index lo = first_computed(graph, work->pipeline.rank);
    const hw_index hi = graph->extent.columns ? first_computed(graph, work->pipeline.rank + 1) : desc->columns;
    work->table = hwi_local_table_plan(desc, hw_options_isa(options), desc->rows, lo, hi);
    self->accesses = hwi_wave_inspect(desc);
    if (self->accesses.checking == HWI_CHECK_POINTS) work->table.guard = &self->accesses.guard;
    HW_TRY(hwi_wave_check_sweeps(comm, desc, &self->accesses, 0, 1));
    HW_TRY(hw_memory_check(comm, has_columns(self) ? work->table.bytes : 0, "the wavefront's cells"));
    self->sample_data = malloc(2 * HW_WAVE_MAX_DATA * HWI_SAMPLE_SIDE * desc->kernel->cell_bytes);
    if (!self->sample_data) return hw_error_agree(comm, hwi_out_of_memory("a wavefront"));
    const hw_status status = has_columns(self) ? hwi_local_table_fill(&work->table, desc, threads) : HW_OK;
    keep_sample_data(self, desc);
    return hw_error_agree(comm, status);
}

static void destroy(hw_wave *wave)
{
    table_wave *self = (table_wave *)wave;
    hwi_table_work_release(&self->work);
    MPI_Comm_free(&self->work.pipeline.comm);
    free(self->sample_data);
    free(self->line);
    free(self);
}

static hw_status sample(void *work, hw_index first, hw_index sweeps, hwi_costs *costs)
{
    const table_wave *self = (table_wave *)((char *)work - offsetof(table_wave, work));
    if (!has_columns(self) || self->work.graph.extent.columns == 0) return HW_OK;
    return hwi_table_sample(&self->desc, &self->work.table, &self->work.graph.tiles, first, sweeps, costs);
}

static hw_status choose_block(table_wave *self, hw_index first, hw_index sweeps)
{
    enum { FEW_CELLS = 1000000 }; /* beside them, even a search of the model would show */
    hwi_table_work *work = &self->work;
    const hwi_table_graph *graph = &work->graph;
    const double cells = (double)sweeps * (double)graph->extent.rows * (double)graph->extent.columns;
    hw_index block = hwi_table_rough_block(graph, sweeps);
    if (cells > FEW_CELLS) {
        const hw_index lanes = self->desc.kernel->variants[work->table.isa].vector_bytes / work->table.size;
        HW_TRY(hwi_costs_for_block(&work->pipeline, sample, first, sweeps, cells, lanes, &self->measured));
        /* Ranks may differ in their caches and vectors, so one decides. */
        block = hwi_table_best(&self->measured.costs, &work->table, graph, sweeps).tiles.block;
        MPI_Bcast(&block, 1, MPI_INT64_T, 0, comm_of(self));
    }
    const hwi_tile_graph *tiles = &graph->tiles;
    take_graph(self, hwi_table_graph_make(graph->extent, tiles->schedule, tiles->ranks, tiles->threads, block));
    return HW_OK;
}

static hw_status run(hw_wave *wave, hw_index first, hw_index sweeps)
{
    table_wave *self = (table_wave *)wave;
    HW_TRY(hwi_wave_check_sweeps(comm_of(self), &self->desc, &self->accesses, first, sweeps));
    if (!self->prepared) {
        if (self->desc.block == 0 && self->desc.schedule != HW_WAVE_FINE) HW_TRY(choose_block(self, first, sweeps));
        HW_TRY(hw_error_agree(comm_of(self), has_columns(self) ? hwi_table_work_prepare(&self->work) : HW_OK));
        self->prepared = true;
    }
    if (has_columns(self)) hwi_table_work_run(&self->work, first, sweeps);
    return hwi_wave_check_run(comm_of(self), &self->desc, &self->accesses);
}

static hw_status view_plane(hw_wave *wave, int plane, hw_view *view)
{
    table_wave *self = (table_wave *)wave;
    const hwi_local_table *table = &self->work.table;
    HW_TRY(hwi_wave_check_defined(&self->accesses));
    if (plane < 0 || plane >= table->planes)
        return hw_error_set(HW_ERR_ARGUMENT, "there is no plane %d: the kernel has %d.", plane, table->planes);
    const hw_index lo = first_owned(self, wave->pipeline->rank), hi = first_owned(self, wave->pipeline->rank + 1);
    const hw_index top = table->rolling ? table->rows - 1 : 0, size = table->size;
    *view = (hw_view){.stride = {1, table->row_step / size, 0}, .owned = {{lo, top, 0}, {hi, table->rows, 1}}};
    if (lo == hi) return HW_OK;
    view->data = hwi_local_table_cell(table, top, lo) + plane * table->plane_step;
    if (table->form != HW_WAVE_LINE) return HW_OK;
    if (!self->line) self->line = malloc((hi - lo) * size);
    if (!self->line) return hwi_out_of_memory("a view of a line");
    for (hw_index column = lo; column < hi; column++)
        hwi_copy_value(self->line + (column - lo) * size,
                       hwi_local_table_cell(table, 0, column) + plane * table->plane_step, table->size);
    view->data = self->line;
    view->stride[1] = hi - lo;
    return HW_OK;
}

static hw_status predict(hw_wave *wave, hw_wave_forecast *forecast)
{
    table_wave *self = (table_wave *)wave;
    const hwi_table_work *work = &self->work;
    const hw_index sweeps = forecast->sweeps;
    HW_TRY(hwi_wave_check_sweeps(comm_of(self), &self->desc, &self->accesses, work->first, hwi_max(sweeps, 1)));
    HW_TRY(hwi_costs_for_forecast(&work->pipeline, sample, work->first, sweeps, &self->measured));
    hwi_costs costs = self->measured.costs;
    if (forecast->latency > 0) costs.message = forecast->latency;
    hwi_table_graph graph = hwi_table_graph_make(work->graph.extent, (hw_wave_schedule)forecast->schedule,
                                                 forecast->ranks, forecast->threads, hwi_max(forecast->block, 1));
    if (forecast->block == 0) graph = hwi_table_best(&costs, &work->table, &graph, sweeps);
    forecast->block = graph.tiles.block;
    forecast->latency = costs.message;
    forecast->seconds = hwi_table_seconds(&costs, &work->table, &graph, sweeps);
    return HW_OK;
}

static void describe(const hw_wave *wave, hw_wave_tiling *tiling)
{
    const hwi_table_graph *graph = &((const table_wave *)wave)->work.graph;
    const bool line = graph->extent.form == HW_WAVE_LINE;
    tiling->pipeline_axis = line ? HW_AXIS_OF_SWEEPS : 1;
    tiling->strip_axis = 0;
    tiling->length = line ? 0 : graph->extent.rows;
    tiling->ranks[0] = graph->tiles.ranks;
}

static const hwi_wave_methods methods = {run, NULL, view_plane, predict, describe, destroy};

hw_status hw_wave_create(MPI_Comm comm, const hw_wave_desc *desc, const hw_options *options, hw_wave **wave)
{
    *wave = NULL;
    HW_TRY(hwi_require_mpi());
    table_wave *self = aligned_alloc(HWI_LINE, sizeof *self);
    if (self) memset(self, 0, sizeof *self);
    hw_status status =
        hw_error_agree(comm, self ? hwi_wave_read_descriptor(desc, &self->desc) : hwi_out_of_memory("a wavefront"));
    if (!self || status != HW_OK) {
        free(self);
        return status;
    }
    self->wave = (hw_wave){&methods, &self->work.pipeline, (INT64_C(1) << 56) / self->desc.rows, .directions = 1};
    MPI_Comm own;
    MPI_Comm_dup(comm, &own);
    status = set_up(self, own, options);
    if (status == HW_OK)
        *wave = &self->wave;
    else
        destroy(&self->wave);
    return status;
}

/* The calls that only a table has */

static hw_status check_table(const hw_wave *wave, const char *call)
{
    if (wave->methods == &methods) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "%s takes only a wave of hw_wave_create. Use its fields, or hw_wave_view.",
                        call);
}

static hw_status check_cell(const table_wave *self, hw_index row, hw_index column, bool allowed, const char *otherwise)
{
    const bool inside = row >= 0 && row < self->desc.rows && column >= 0 && column < self->desc.columns;
    if (inside && allowed) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "the cell in row %" PRId64 ", column %" PRId64 " %s.", row, column,
                        inside ? otherwise : "lies outside the table");
}

hw_status hw_wave_get(hw_wave *wave, hw_index row, hw_index column, void *planes)
{
    HW_TRY(check_table(wave, "hw_wave_get"));
    const table_wave *self = (table_wave *)wave;
    const hwi_table_work *work = &self->work;
    HW_TRY(hwi_wave_check_defined(&self->accesses));
    HW_TRY(check_cell(self, row, column, !work->table.rolling || row == self->desc.rows - 1,
                      "is not kept. Set keep_table"));
    int owner = (int)work->graph.tiles.ranks - 1;
    while (first_owned(self, owner) > column) owner--;
    if (owner == work->pipeline.rank) hwi_local_table_read(&work->table, row, column, 1, planes);
    MPI_Bcast(planes, (int)work->graph.extent.edge_bytes, MPI_BYTE, owner, comm_of(self));
    return HW_OK;
}

hw_status hw_wave_set(hw_wave *wave, hw_index row, hw_index column, const void *planes)
{
    HW_TRY(check_table(wave, "hw_wave_set"));
    table_wave *self = (table_wave *)wave;
    HW_TRY(check_cell(self, row, column, self->work.table.form != HW_WAVE_TABLE || row == 0 || column == 0,
                      "is computed; only a table's first row and column can be set"));
    if (has_columns(self)) hwi_local_table_store(&self->work.table, row, column, planes);
    return HW_OK;
}

hw_status hw_wave_set_data(hw_wave *wave, int array, const void *row_data, const void *column_data)
{
    HW_TRY(check_table(wave, "hw_wave_set_data"));
    table_wave *self = (table_wave *)wave;
    if (array < 0 || array >= HW_WAVE_MAX_DATA || (row_data && !self->desc.row_data[array]) ||
        (column_data && !self->desc.column_data[array]))
        return hw_error_set(HW_ERR_ARGUMENT, "the wave was created without that array number %d.", array);
    hw_wave_desc given = {.kernel = self->desc.kernel, .rows = self->desc.rows, .columns = self->desc.columns};
    given.row_data[array] = row_data;
    given.column_data[array] = column_data;
    if (has_columns(self)) hwi_local_table_copy_data(&self->work.table, &given);
    keep_sample_data(self, &given);
    return HW_OK;
}
