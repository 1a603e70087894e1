/* halowave run: one wavefront, and its output. */
#include "program/inspect/repeat.h"
#include "program/run/progress.h"
#include "wavefront/problem.h"
#include "wavefront/wavefront.h"

#include <stdlib.h>
#include <string.h>

/* Fewer cells than this are done before a bar could be read. */
static const double CELLS_WORTH_A_BAR = 1e9;

typedef struct {
    solver_job *job;
    wavefront_problem problem;
    hw_wave *wave;
    hw_output *output;
    progress bar;
    double cells_done, workers;
} run;

hw_status wavefront_claim_output(const solver_job *job, hw_output **output)
{
    HW_TRY(repeat_check(job));
    const hw_output_desc desc = {.size = sizeof desc,
                                 .path = job->output,
                                 .run_file = job->resolved,
                                 .flags = job->force || job->resume ? HW_OUTPUT_REPLACE : 0};
    HW_TRY(hw_output_create(job->comm, &desc, output));
    return hw_output_add_attribute(*output, "solver", wavefront_solver.name);
}

static hw_type wide_type(const wavefront_problem *problem)
{
    return problem->type == HW_F64 ? HW_F64 : HW_I64;
}

/* The table of `relax` is its array before the first sweep and after each one. */
static bool keeps_history(const wavefront_problem *problem)
{
    return problem->kernel == RELAX && problem->desc.keep_table;
}

static hw_status begin_output(run *self)
{
    const wavefront_problem *problem = &self->problem;
    const hw_index columns = problem->desc.columns,
                   rows = keeps_history(problem) ? problem->sweeps + 1 : problem->desc.rows;
    const bool modular = problem->kernel == PATHS;
    const hw_dataset datasets[] = {{sizeof(hw_dataset), "value", wide_type(problem), modular, 0, {0}},
                                   {sizeof(hw_dataset), "last_row", wide_type(problem), modular, 1, {columns}},
                                   {sizeof(hw_dataset), "table", problem->type, modular, 2, {columns, rows}}};
    for (int number = 0; number < (problem->desc.keep_table ? 3 : 2); number++)
        HW_TRY(hw_output_add_dataset(self->output, &datasets[number]));
    return hw_output_begin(self->output, 0);
}

static hw_status write_table(run *self, hw_index first_row)
{
    hw_view view;
    HW_TRY(hw_error_agree(self->job->comm, hw_wave_view(self->wave, 0, &view)));
    hw_piece piece = {view.owned, view.data, {1, view.stride[1]}};
    piece.box.lo[1] += first_row;
    piece.box.hi[1] += first_row;
    return hw_output_write(self->output, "table", &piece, 1);
}

static hw_status write_last_row(run *self)
{
    hw_view row;
    hw_status status = wavefront_last_row(&self->problem, self->job->comm, self->wave, 0, &row);
    if (status == HW_OK) status = hw_output_write(self->output, "last_row", &(hw_piece){row.owned, row.data, {0}}, 1);
    free(row.data);
    return status;
}

/* The first thread of rank 0 stands for all the workers. */
static void show_progress(void *context, int thread, double cells, double begin, double end)
{
    (void)begin, (void)end;
    if (thread != 0) return;
    run *self = ((wavefront_problem *)context)->watcher;
    self->cells_done += cells * self->workers;
    progress_update(&self->bar, self->cells_done < self->bar.total ? self->cells_done : self->bar.total);
}

static hw_status sweep(run *self)
{
    const wavefront_problem *problem = &self->problem;
    if (!keeps_history(problem)) {
        MPI_Barrier(self->job->comm);
        const double begin = MPI_Wtime();
        HW_TRY(wavefront_sweep(problem, self->wave));
        MPI_Barrier(self->job->comm);
        self->job->compute_seconds = MPI_Wtime() - begin;
        return problem->desc.keep_table ? write_table(self, 0) : HW_OK;
    }
    for (hw_index done = 0; done <= problem->sweeps; done++) {
        const double begin = MPI_Wtime();
        if (done > 0) HW_TRY(hw_wave_run(self->wave, done - 1, 1));
        self->job->compute_seconds += MPI_Wtime() - begin;
        HW_TRY(write_table(self, done));
    }
    return HW_OK;
}

static hw_status conclude(run *self)
{
    const solver_job *job = self->job;
    const wavefront_problem *problem = &self->problem;
    wavefront_answer answer;
    hw_wave_report report = {.size = sizeof report};
    HW_TRY(wavefront_value(problem, job->comm, self->wave, &answer));
    HW_TRY(hw_wave_summarise(self->wave, &report));
    HW_TRY(write_last_row(self));
    HW_TRY(
        hw_output_write(self->output, "value", &(hw_piece){{{0, 0, 0}, {1, 1, 1}}, &answer.bits, {0}}, job->rank == 0));
    report_text(job->result, "value", answer.text);
    report_integer(job->result, "rows", problem->desc.rows);
    report_integer(job->result, "columns", problem->desc.columns);
    report_text(job->result, "schedule", wavefront_schedule_names[problem->desc.schedule]);
    report_integer(job->result, "block", report.block);
    report_integer(job->result, "messages", report.messages + report.synchronisations);
    return hw_output_finish(self->output);
}

static hw_status solve(run *self)
{
    const solver_job *job = self->job;
    wavefront_problem *problem = &self->problem;
    HW_TRY(wavefront_load(job->comm, job->file, problem));
    HW_TRY(wavefront_claim_output(job, &self->output));
    problem->watcher = self;
    if (job->rank == 0 && !job->quiet && wavefront_cells(problem) > CELLS_WORTH_A_BAR)
        problem->desc.observer = show_progress;
    HW_TRY(hw_wave_create(job->comm, &problem->desc, job->options, &self->wave));
    HW_TRY(begin_output(self));
    hw_wave_report report = {.size = sizeof report};
    HW_TRY(hw_wave_summarise(self->wave, &report));
    self->workers = (double)(report.ranks * report.threads);
    self->bar = progress_start(job, 0, wavefront_cells(problem), "cells");
    const hw_status status = sweep(self);
    progress_finish(&self->bar);
    return status == HW_OK ? conclude(self) : status;
}

hw_status wavefront_run(solver_job *job)
{
    run self = {.job = job};
    const hw_status status = solve(&self);
    hw_output_destroy(self.output);
    hw_wave_destroy(self.wave);
    wavefront_release(&self.problem);
    return status;
}
