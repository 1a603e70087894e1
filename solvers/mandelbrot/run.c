/* A Mandelbrot run from start to finish, with its restarts. */
#include "mandelbrot/render.h"
#include "program/allocate.h"
#include "program/run/early_stop.h"
#include "program/run/progress.h"
#include "program/run/stopping.h"

#include <stdlib.h>

typedef struct {
    solver_job *job;
    mandelbrot_view view;
    render *rows;
    render_tally *tally;
    hw_output *output;
    hw_stop *stop;
    progress bar;
    int64_t first_rows, saved_rows; /* As this attempt started, and in the checkpoint or else -1. */
} run;

/* The rows must add up to the tally. That also holds for files of 0.1.0, which have no checksums of rows. */
static hw_status check_restored_rows(run *self)
{
    const hw_index width = self->view.pixels[0];
    int32_t *counts = allocate(width, sizeof *counts);
    int64_t iterations = 0, inside = 0;
    hw_status status = HW_OK;
    for (hw_index row = 0; row < self->view.pixels[1] && status == HW_OK; row++) {
        if (!render_is_done(self->tally, row)) continue;
        status = hw_output_restored_dataset(self->output, "iterations", row * width, width, counts);
        for (hw_index x = 0; x < width; x++) {
            iterations += counts[x];
            inside += counts[x] == self->view.limit;
        }
    }
    free(counts);
    if (status != HW_OK || (iterations == self->tally->iterations && inside == self->tally->inside)) return status;
    return hw_error_set(HW_ERR_IO,
                        "the saved rows of %s are damaged: they hold %lld iterations instead of %lld. Put a good copy "
                        "in their place, or start again with --force instead of --resume.",
                        self->job->output, (long long)iterations, (long long)self->tally->iterations);
}

static hw_status open_output(run *self)
{
    const mandelbrot_view *view = &self->view;
    char *identity =
        allocate_text("run.solver = mandelbrot\nmandelbrot.pixels = %lld %lld\nmandelbrot.real = %.17g %.17g\n"
                      "mandelbrot.imaginary = %.17g %.17g\nmandelbrot.iterations = %d",
                      (long long)view->pixels[0], (long long)view->pixels[1], view->low[0], view->high[0], view->low[1],
                      view->high[1], view->limit);
    hw_output_desc desc = {.flags = self->job->resume ? HW_OUTPUT_RESUME : 0, .identity = identity};
    desc.state = self->tally = render_progress(self->rows, &desc.state_bytes);
    const hw_status status = mandelbrot_claim_output(self->job, view, desc, &self->output);
    free(identity);
    HW_TRY(status);
    hw_index frames;
    HW_TRY(hw_output_restore(self->output, &frames));
    HW_TRY(hw_error_agree(self->job->comm, frames >= 0 && self->job->rank == 0 ? check_restored_rows(self) : HW_OK));
    self->first_rows = self->tally->rows;
    self->saved_rows = frames >= 0 ? self->tally->rows : -1;
    return hw_output_begin(self->output, 0);
}

/* Rows under way are lost, so the wall-time limit lets an attempt finish one. A batch script takes a checkpoint that
 * is written again for progress. */
static hw_status heed_stop(run *self)
{
    const hw_verdict verdict = hw_stop_poll(self->stop);
    self->job->stopped = verdict == HW_STOP && (stopping_is_urgent(self->stop) || self->tally->rows > self->first_rows);
    if (!(self->job->stopped || verdict == HW_CHECKPOINT) || self->tally->rows == self->saved_rows) return HW_OK;
    self->saved_rows = self->tally->rows;
    return hw_output_checkpoint(self->output);
}

static hw_status compute(run *self)
{
    solver_job *job = self->job;
    const double width = (double)self->view.pixels[0];
    self->bar = progress_start(job, (double)self->tally->rows * width, (double)self->view.pixels[1] * width, "pixels");
    while (self->tally->rows < self->view.pixels[1]) {
        HW_TRY(render_shift(self->rows, self->output, &job->compute_seconds));
        progress_update(&self->bar, (double)self->tally->rows * width);
        if (self->tally->rows < self->view.pixels[1]) HW_TRY(heed_stop(self));
        if (job->stopped) return HW_OK;
    }
    return hw_output_finish(self->output);
}

static void report_result(const run *self)
{
    report *result = self->job->result;
    const hw_load *loads;
    double imbalance;
    render_loads(self->rows, &loads, &imbalance);
    report_integer(result, "rows", self->tally->rows);
    report_integer(result, "total_iterations", self->tally->iterations);
    report_integer(result, "inside", self->tally->inside);
    report_number(result, "area",
                  (double)self->tally->inside * mandelbrot_spacing(&self->view, 0) *
                      mandelbrot_spacing(&self->view, 1));
    report_number(result, "imbalance", imbalance);
    if (self->job->stopped) report_text(result, "stopped_by", hw_stop_reason(self->stop));
}

static hw_status solve(run *self)
{
    hw_stop_desc stopping;
    HW_TRY(mandelbrot_read(self->job->file, &self->view));
    HW_TRY(stopping_read(self->job->file, &stopping));
    HW_TRY(render_create(self->job, &self->view, &self->rows));
    HW_TRY(open_output(self));
    HW_TRY(early_stop_hand_over(self->job->comm, stopping, &self->stop));
    HW_TRY(compute(self));
    report_result(self);
    return HW_OK;
}

hw_status mandelbrot_run(solver_job *job)
{
    run self = {.job = job};
    const hw_status status = solve(&self);
    progress_finish(&self.bar);
    hw_output_destroy(self.output);
    render_destroy(self.rows);
    hw_stop_destroy(self.stop);
    return status;
}
