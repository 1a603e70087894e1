/* A wavefront on the run loop. */
#include "program/run/loop.h"
#include "wavefront/recurrence.h"
#include "wavefront/wavefront.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fewer cells than this are done before a bar could be read. */
static const double CELLS_WORTH_A_BAR = 1e9;

typedef struct {
    run_loop *loop;
    const solver_job *job;
    wavefront_problem problem;
    hw_wave *wave;
    double workers;
    hw_index batches; /* so far */
    hw_wave_progress progress;
    hw_index first_sweep; /* of this attempt */
    int64_t is_finished;
    bool restarts;
    wavefront_answer answer;
} run;

static hw_type wide_type(const wavefront_problem *problem)
{
    return problem->type == HW_F64 || problem->type == HW_F32 ? HW_F64 : HW_I64;
}

/* The table of `relax` is its array before the first sweep and after each one. */
static bool keeps_history(const wavefront_problem *problem)
{
    return problem->kernel == RELAX && problem->desc.keep_table;
}

static hw_status add_datasets(run *self)
{
    const wavefront_problem *problem = &self->problem;
    const hw_index columns = problem->desc.columns,
                   rows = keeps_history(problem) ? problem->sweeps + 1 : problem->desc.rows;
    const bool modular = problem->kernel == PATHS;
    hw_dataset datasets[] = {{sizeof(hw_dataset), "value", wide_type(problem), modular, 0, {0}},
                             {sizeof(hw_dataset), "last_row", wide_type(problem), modular, 1, {columns}},
                             {sizeof(hw_dataset), "table", problem->type, modular, 2, {columns, rows}}};
    for (hw_dataset *dataset = datasets + 1; problem->layers > 1 && dataset < datasets + 3; dataset++) {
        memmove(dataset->cells + 1, dataset->cells, 2 * sizeof *dataset->cells);
        dataset->cells[0] = problem->layers;
        dataset->dimensions++;
    }
    for (int number = 0; number < (problem->desc.keep_table ? 3 : 2); number++)
        HW_TRY(hw_output_add_dataset(self->loop->output, &datasets[number]));
    for (int number = 1; problem->kernel == RECURRENCE && number < (problem->desc.keep_table ? 3 : 2); number++)
        HW_TRY(hw_output_add_text(self->loop->output, datasets[number].name, "indices",
                                  &(problem->layers > 1 ? "ijk" : "ij")[2 - number]));
    return HW_OK;
}

/* A recurrence's table has its indices for coordinates, like the field of its checkpoints. */
static hw_status claim_output(run *self, const char *identity)
{
    const wavefront_problem *problem = &self->problem;
    const hw_index sides[3] = {problem->layers, problem->desc.columns, problem->desc.rows};
    hw_output_desc desc = {.identity = identity};
    if (problem->kernel == RECURRENCE && problem->desc.keep_table) desc.dimensions = problem->layers > 1 ? 3 : 2;
    for (int axis = 0; axis < desc.dimensions; axis++) {
        desc.cells[axis] = sides[axis + 3 - desc.dimensions];
        desc.origin[axis] = -0.5;
    }
    return run_claim_output(self->job, desc, &self->loop->output);
}

static hw_status write_table(run *self, hw_index first_row)
{
    hw_view view;
    HW_TRY(hw_error_agree(self->job->comm, wavefront_view(&self->problem, self->wave, 0, &view)));
    hw_piece piece = {view.owned, view.data, {1, view.stride[1], view.stride[2]}};
    piece.box.lo[1] += first_row;
    piece.box.hi[1] += first_row;
    return hw_output_write(self->loop->output, "table", &piece, 1);
}

static hw_status write_last_row(run *self)
{
    hw_view row;
    hw_status status = wavefront_last_row(&self->problem, self->job->comm, self->wave, 0, &row);
    if (status == HW_OK)
        status = hw_output_write(self->loop->output, "last_row", &(hw_piece){row.owned, row.data, {0}}, 1);
    free(row.data);
    return status;
}

/* The first thread of rank 0 stands for all the workers. */
static void show_progress(void *context, int thread, double cells, double begin, double end)
{
    (void)begin, (void)end;
    if (thread != 0) return;
    const run *self = ((wavefront_problem *)context)->observer_data;
    progress_update(&self->loop->bar, self->loop->done += cells * self->workers);
}

/* A checkpoint holds the table, if later sweeps need it, and how far they have come. */
static hw_status claim_resumable_output(run *self)
{
    run_loop *loop = self->loop;
    char *identity = recurrence_identity(&self->problem);
    const hw_status status = claim_output(self, identity);
    free(identity);
    HW_TRY(status);
    hw_field *table;
    HW_TRY(hw_recurrence_wave_field(self->wave, &table));
    if (table) HW_TRY(hw_output_add_field(loop->output, table));
    return run_add_values(loop, (hw_value[]){{.name = "sweeps", .type = HW_I64, .data = &self->progress.sweeps},
                                             {.name = "unchanged", .type = HW_I64, .data = &self->progress.unchanged},
                                             {.name = "finished", .type = HW_I64, .data = &self->is_finished},
                                             {0}});
}

static hw_status set_up(void *context, run_loop *loop)
{
    run *self = context;
    const solver_job *job = self->job = loop->job;
    wavefront_problem *problem = &self->problem;
    self->loop = loop;
    self->restarts = problem->wants_checksums = wavefront_restarts(job->file);
    HW_TRY(wavefront_load(job->comm, job->file, problem));
    if (!self->restarts) HW_TRY(claim_output(self, NULL));
    loop->total = problem->settles ? INFINITY : (double)problem->sweeps * wavefront_cells(problem);
    problem->observer_data = self;
    if (job->rank == 0 && !job->quiet && !self->restarts && loop->total > CELLS_WORTH_A_BAR)
        problem->desc.observer = show_progress;
    HW_TRY(wavefront_create(problem, job->comm, job->options, &self->wave));
    if (self->restarts) HW_TRY(claim_resumable_output(self));
    hw_wave_report report = {.size = sizeof report};
    HW_TRY(hw_wave_summarise(self->wave, &report));
    self->workers = (double)(report.ranks * report.threads);
    return add_datasets(self);
}

/* A finished output has no frame to go on from, so it is computed again. Sweeps overlap only within a batch, and those
 * of a line are its rows. */
static hw_status start(void *context, hw_index restored, hw_index *frames)
{
    enum { LINE_SWEEPS = 512, TABLE_SWEEPS = 4 };
    run *self = context;
    const wavefront_problem *problem = &self->problem;
    *frames = 0;
    if (restored >= 0 && self->is_finished) self->progress = (hw_wave_progress){0};
    self->is_finished = false;
    self->first_sweep = self->progress.sweeps;
    if (!self->restarts) return HW_OK;
    if (self->progress.sweeps > 0 && self->progress.sweeps >= problem->sweeps)
        return run_file_error(self->job->file, problem->settles ? "wavefront.sweep_limit" : "wavefront.sweeps",
                              "must be beyond the checkpoint, which is of sweep %lld.",
                              (long long)self->progress.sweeps);
    const double cells = wavefront_cells(problem);
    const bool is_line = hw_wave_describe(self->wave).pipeline_axis == HW_AXIS_OF_SWEEPS;
    self->loop->batch = batch_first(is_line ? LINE_SWEEPS : TABLE_SWEEPS, 1e-9 * cells / self->workers, 8 * cells);
    self->loop->done = (double)self->progress.sweeps * cells;
    return HW_OK;
}

/* With a history, batch n makes its row n, and the first has nothing to do. */
static hw_status advance(void *context, hw_index *steps)
{
    run *self = context;
    const wavefront_problem *problem = &self->problem;
    const hw_index left = problem->sweeps - self->progress.sweeps;
    *steps = keeps_history(problem) ? self->batches > 0 : self->restarts ? batch_steps(&self->loop->batch, left) : left;
    self->batches++;
    HW_TRY(wavefront_sweep(problem, self->wave, *steps, &self->progress));
    self->loop->finished = self->progress.settled || self->progress.sweeps == problem->sweeps;
    self->is_finished = self->loop->finished;
    if (self->restarts) self->loop->done = (double)self->progress.sweeps * wavefront_cells(problem);
    return HW_OK;
}

static hw_status prepare_checkpoint(void *context)
{
    const run *self = context;
    return self->restarts && !self->is_finished ? hw_recurrence_wave_field(self->wave, &(hw_field *){NULL}) : HW_OK;
}

static hw_status write_results(void *context)
{
    run *self = context;
    const bool has_history = keeps_history(&self->problem);
    if (has_history || (self->problem.desc.keep_table && self->loop->finished))
        HW_TRY(write_table(self, has_history ? self->batches - 1 : 0));
    if (!self->loop->finished) return HW_OK;
    HW_TRY(wavefront_value(&self->problem, self->job->comm, self->wave, &self->answer));
    HW_TRY(write_last_row(self));
    const hw_piece value = {.box = {{0, 0, 0}, {1, 1, 1}}, .data = &self->answer.bits};
    return hw_output_write(self->loop->output, "value", &value, self->job->rank == 0);
}

static hw_status report_result(void *context)
{
    const run *self = context;
    const hw_wave_desc *desc = &self->problem.desc;
    report *result = self->job->result;
    hw_wave_report summary = {.size = sizeof summary};
    HW_TRY(hw_wave_summarise(self->wave, &summary));
    if (!self->job->stopped) report_text(result, "value", self->answer.text);
    report_integer(result, "rows", desc->rows);
    report_integer(result, "columns", desc->columns);
    if (self->problem.kernel == RECURRENCE) report_integer(result, "layers", self->problem.layers);
    report_integer(result, "sweeps", self->progress.sweeps);
    if (self->first_sweep > 0) report_integer(result, "first_sweep", self->first_sweep);
    if (self->problem.recurrence) recurrence_report(&self->problem, self->wave, result);
    report_text(result, "schedule", wavefront_schedule_names[desc->schedule]);
    report_integer(result, "block", summary.block);
    report_integer(result, "messages", summary.messages + summary.synchronisations);
    return HW_OK;
}

static void release(void *context)
{
    run *self = context;
    hw_wave_destroy(self->wave);
    wavefront_release(&self->problem);
}

const run_methods wavefront_run = {
    .bytes = sizeof(run),
    .unit = "cells",
    .set_up = set_up,
    .start = start,
    .advance = advance,
    .write = write_results,
    .measure = prepare_checkpoint,
    .report = report_result,
    .release = release,
};
