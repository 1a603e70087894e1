/* halowave compare: one view under each schedule, as a table and a chart of the workers' loads. */
#include "mandelbrot/render.h"
#include "program/allocate.h"
#include "program/companion.h"
#include "program/run/progress.h"

#include <stdlib.h>

typedef struct {
    double seconds, predicted_seconds, imbalance;
    int64_t iterations, inside, messages;
} trial;

typedef struct {
    solver_job *job;
    mandelbrot_view view;
    hw_output *output;
    char *picture;
    progress bar;
    int workers;
    trial trials[MANDELBROT_SCHEDULES];
} comparison;

static const int shown[MANDELBROT_SCHEDULES] = {HW_FARM_BLOCK, HW_FARM_CYCLIC, HW_FARM_DYNAMIC};

/* /loads/SCHEDULE holds each worker's iterations, and /seconds/SCHEDULE the time. */
static hw_status each_dataset(comparison *self, int schedule, const int64_t *work)
{
    hw_status status = HW_OK;
    for (int timing = 0; timing < 2 && status == HW_OK; timing++) {
        char *name = allocate_text("%s/%s", timing ? "seconds" : "loads", mandelbrot_schedules[schedule]);
        const hw_dataset dataset = {
            sizeof dataset, name, timing ? HW_F64 : HW_I64, 0, !timing, {timing ? 0 : self->workers}};
        const hw_piece piece = {.box = {{0, 0, 0}, {timing ? 1 : self->workers, 1, 1}},
                                .data = timing ? (const void *)&self->trials[schedule].seconds : work};
        status = work ? hw_output_write(self->output, name, &piece, self->job->rank == 0)
                      : hw_output_add_dataset(self->output, &dataset);
        free(name);
    }
    return status;
}

/* The prediction is the busiest worker's iterations at the mean rate. */
static hw_status record_loads(comparison *self, render *rows, int schedule)
{
    trial *result = &self->trials[schedule];
    const hw_load *loads;
    render_loads(rows, &loads, &result->imbalance);
    int64_t *work = allocate(self->workers, sizeof *work);
    for (int worker = 0; worker < self->workers; worker++) {
        work[worker] = loads[worker].work;
        result->messages += loads[worker].draws;
        result->predicted_seconds += loads[worker].seconds * result->imbalance / self->workers;
    }
    const hw_status status = each_dataset(self, schedule, work);
    free(work);
    return status;
}

static hw_status run_trial(comparison *self, int number, render **rows)
{
    const int schedule = self->view.schedule = shown[number];
    const hw_index height = self->view.pixels[1];
    trial *result = &self->trials[schedule];
    HW_TRY(render_create(self->job, &self->view, rows));
    const render_tally *tally = render_progress(*rows);
    while (tally->rows < height) {
        MPI_Barrier(self->job->comm); /* rank 0 may still be writing */
        const double started = MPI_Wtime();
        HW_TRY(render_batch(*rows));
        result->seconds += MPI_Wtime() - started;
        if (number == 0) HW_TRY(render_write(*rows, self->output));
        progress_update(&self->bar, (double)((number * height + tally->rows) * self->view.pixels[0]));
    }
    self->job->compute_seconds += result->seconds;
    result->iterations = tally->iterations;
    result->inside = tally->inside;
    if (result->iterations != self->trials[shown[0]].iterations || result->inside != self->trials[shown[0]].inside)
        return hw_error_set(HW_ERR_FAILED, "the %s schedule gave other counts than the first.",
                            mandelbrot_schedules[schedule]);
    return record_loads(self, *rows, schedule);
}

static void present(const comparison *self)
{
    const solver_job *job = self->job;
    const bool printing = job->rank == 0 && !job->json && !job->quiet;
    report_text(job->result, "picture", self->picture);
    report_integer(job->result, "total_iterations", self->trials[0].iterations);
    report *rows = report_list(job->result, "rows");
    if (printing)
        printf("%d workers. All schedules agree: %lld iterations.\n\nschedule    seconds  predicted  imbalance  "
               "messages\n",
               self->workers, (long long)self->trials[0].iterations);
    for (const int *schedule = shown; schedule < shown + MANDELBROT_SCHEDULES; schedule++) {
        const trial *result = &self->trials[*schedule];
        report *row = report_object(rows, NULL);
        report_text(row, "schedule", mandelbrot_schedules[*schedule]);
        report_integer(row, "ranks", job->ranks);
        report_integer(row, "threads", job->threads);
        report_integer(row, "block", *schedule == HW_FARM_BLOCK ? (self->view.pixels[1] - 1) / self->workers + 1 : 1);
        report_number(row, "seconds", result->seconds);
        report_number(row, "predicted_seconds", result->predicted_seconds);
        report_integer(row, "messages", result->messages);
        report_number(row, "imbalance", result->imbalance);
        if (printing)
            printf("%-8s %10.4f %10.4f %10.3f %9lld\n", mandelbrot_schedules[*schedule], result->seconds,
                   result->predicted_seconds, result->imbalance, (long long)result->messages);
    }
    if (printing) printf("\nWrote %s and %s\n", job->output, self->picture);
}

static hw_status compare(comparison *self)
{
    const solver_job *job = self->job;
    MPI_Allreduce(&job->threads, &self->workers, 1, MPI_INT, MPI_SUM, job->comm);
    HW_TRY(mandelbrot_read(job->file, &self->view));
    HW_TRY(companion_check(job, self->picture));
    HW_TRY(mandelbrot_claim_output(job, &self->view, NULL, &self->output));
    for (int schedule = 0; schedule < MANDELBROT_SCHEDULES; schedule++) HW_TRY(each_dataset(self, schedule, NULL));
    HW_TRY(hw_output_begin(self->output, 0));
    self->bar =
        progress_start(job, 0, (double)(MANDELBROT_SCHEDULES * self->view.pixels[0] * self->view.pixels[1]), "pixels");
    for (int number = 0; number < MANDELBROT_SCHEDULES; number++) {
        render *rows = NULL;
        const hw_status status = run_trial(self, number, &rows);
        render_destroy(rows);
        HW_TRY(status);
    }
    HW_TRY(hw_output_finish(self->output));
    return hw_error_agree(job->comm, job->rank == 0 ? mandelbrot_plot(job->file, job->output, self->picture) : HW_OK);
}

hw_status mandelbrot_compare(solver_job *job)
{
    comparison self = {.job = job, .picture = companion_path(job->output, ".png")};
    const hw_status status = compare(&self);
    progress_finish(&self.bar);
    if (status == HW_OK) present(&self);
    hw_output_destroy(self.output);
    free(self.picture);
    return status;
}
