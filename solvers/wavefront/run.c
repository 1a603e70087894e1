/* A wavefront on the run loop. */
#include "program/run/loop.h"
#include "wavefront/problem.h"
#include "wavefront/wavefront.h"

#include <stdlib.h>

/* Fewer cells than this are done before a bar could be read. */
static const double CELLS_WORTH_A_BAR = 1e9;

typedef struct {
    run_loop *loop;
    const solver_job *job;
    wavefront_problem problem;
    hw_wave *wave;
    double workers;
    hw_index batches; /* so far */
    wavefront_answer answer;
} run;

static hw_type wide_type(const wavefront_problem *problem)
{
    return problem->type == HW_F64 ? HW_F64 : HW_I64;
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
    const hw_dataset datasets[] = {{sizeof(hw_dataset), "value", wide_type(problem), modular, 0, {0}},
                                   {sizeof(hw_dataset), "last_row", wide_type(problem), modular, 1, {columns}},
                                   {sizeof(hw_dataset), "table", problem->type, modular, 2, {columns, rows}}};
    for (int number = 0; number < (problem->desc.keep_table ? 3 : 2); number++)
        HW_TRY(hw_output_add_dataset(self->loop->output, &datasets[number]));
    return HW_OK;
}

static hw_status write_table(run *self, hw_index first_row)
{
    hw_view view;
    HW_TRY(hw_error_agree(self->job->comm, hw_wave_view(self->wave, 0, &view)));
    hw_piece piece = {view.owned, view.data, {1, view.stride[1]}};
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

static hw_status set_up(void *context, run_loop *loop)
{
    run *self = context;
    const solver_job *job = self->job = loop->job;
    wavefront_problem *problem = &self->problem;
    self->loop = loop;
    HW_TRY(wavefront_load(job->comm, job->file, problem));
    HW_TRY(run_claim_output(job, (hw_output_desc){0}, &loop->output));
    loop->total = wavefront_cells(problem);
    problem->observer_data = self;
    if (job->rank == 0 && !job->quiet && loop->total > CELLS_WORTH_A_BAR) problem->desc.observer = show_progress;
    HW_TRY(hw_wave_create(job->comm, &problem->desc, job->options, &self->wave));
    hw_wave_report report = {.size = sizeof report};
    HW_TRY(hw_wave_summarise(self->wave, &report));
    self->workers = (double)(report.ranks * report.threads);
    return add_datasets(self);
}

/* Sweeps overlap, so all go in one batch. With a history, batch n makes its row n, and the first has nothing to do. */
static hw_status advance(void *context, hw_index *steps)
{
    run *self = context;
    const wavefront_problem *problem = &self->problem;
    const hw_index row = self->batches++;
    self->loop->finished = !keeps_history(problem) || row == problem->sweeps;
    *steps = keeps_history(problem) ? row > 0 : problem->sweeps;
    if (!keeps_history(problem)) return wavefront_sweep(problem, self->wave);
    return row > 0 ? hw_wave_run(self->wave, row - 1, 1) : HW_OK;
}

static hw_status write_results(void *context)
{
    run *self = context;
    if (self->problem.desc.keep_table) HW_TRY(write_table(self, self->batches - 1));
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
    report_text(result, "value", self->answer.text);
    report_integer(result, "rows", desc->rows);
    report_integer(result, "columns", desc->columns);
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
    .advance = advance,
    .write = write_results,
    .report = report_result,
    .release = release,
};
