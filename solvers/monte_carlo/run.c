/* halowave run: one integral. Each round's estimate is a frame of the output, whose time is the number of samples. */
#include "monte_carlo/monte_carlo.h"
#include "monte_carlo/problem.h"
#include "program/inspect/results.h"
#include "program/run/loop.h"

#include <math.h>
#include <stdlib.h>

enum { ESTIMATE, STANDARD_ERROR, SAMPLES, SERIES };
static const char *const series_names[SERIES] = {"estimate", "standard_error", "samples"};

typedef struct {
    run_loop *loop;
    hw_integral_desc desc;
    hw_integral *integral;
    const hw_estimate *estimate;
    int64_t first_sample;
    double series[SERIES];
} run;

/* A file of 0.1.0 has no checksums of its series, but each frame's values hold its estimate. For rank 0. */
static hw_status check_rounds(const run *self, hw_index frames)
{
    hw_output *output = self->loop->output;
    for (hw_index frame = 0; frame < frames; frame++) {
        int64_t samples;
        double series[SERIES];
        HW_TRY(hw_output_restored_value(output, "integral.estimate", frame, &series[ESTIMATE]));
        HW_TRY(hw_output_restored_value(output, "integral.standard_error", frame, &series[STANDARD_ERROR]));
        HW_TRY(hw_output_restored_value(output, "integral.samples", frame, &samples));
        series[SAMPLES] = (double)samples;
        HW_TRY(run_check_restored(self->loop, "time", frame, series[SAMPLES], 0));
        for (int which = 0; which < SERIES; which++)
            HW_TRY(run_check_restored(self->loop, series_names[which], frame, series[which], 0));
    }
    return HW_OK;
}

static hw_status set_up(void *context, run_loop *loop)
{
    run *self = context;
    const solver_job *job = loop->job;
    self->loop = loop;
    HW_TRY(hw_error_agree(job->comm, monte_carlo_read(job->file, hw_options_isa(job->options), &self->desc)));
    HW_TRY(hw_integral_create(job->comm, &self->desc, job->options, &self->integral));
    self->estimate = hw_integral_estimate(self->integral);
    char *identity = monte_carlo_identity(job->file, &self->desc);
    const hw_status status = run_claim_output(job, (hw_output_desc){.identity = identity}, &loop->output);
    free(identity);
    HW_TRY(status);
    for (int which = 0; which < SERIES; which++) HW_TRY(hw_output_add_series(loop->output, series_names[which]));
    loop->series = self->series;
    loop->total = (double)self->desc.samples;
    return hw_output_add_integral(loop->output, self->integral);
}

/* With a tolerance, the total is where an error that falls as the root of the samples would meet it. */
static void update_loop(run *self)
{
    const hw_estimate *estimate = self->estimate;
    run_loop *loop = self->loop;
    loop->done = (double)estimate->drawn;
    loop->finished = estimate->finished;
    loop->time = self->series[SAMPLES] = (double)estimate->samples;
    self->series[ESTIMATE] = estimate->value;
    self->series[STANDARD_ERROR] = estimate->standard_error;
    if (self->desc.tolerance > 0 && estimate->standard_error > self->desc.tolerance) {
        const double needed = (double)estimate->samples * pow(estimate->standard_error / self->desc.tolerance, 2);
        loop->total = fmin(fmax(needed, loop->done), (double)self->desc.samples);
    }
}

static hw_status start(void *context, hw_index restored, hw_index *frames)
{
    run *self = context;
    const solver_job *job = self->loop->job;
    self->first_sample = self->estimate->drawn;
    *frames = self->estimate->finished ? restored : self->estimate->most_rounds;
    update_loop(self);
    if (!self->loop->finished) monte_carlo_compile(&self->desc, job->comm, job->options, self->first_sample);
    return hw_error_agree(job->comm, job->rank == 0 ? check_rounds(self, restored) : HW_OK);
}

static hw_status advance(void *context, hw_index *steps)
{
    run *self = context;
    const solver_job *job = self->loop->job;
    const hw_estimate before = *self->estimate;
    monte_carlo_compile(&self->desc, job->comm, job->options, before.drawn);
    HW_TRY(hw_integral_advance(self->integral, BATCH_SECONDS));
    *steps = self->estimate->drawn - before.drawn;
    self->loop->frame_due = self->estimate->rounds > before.rounds;
    update_loop(self);
    return HW_OK;
}

static void warn(const run *self)
{
    const hw_estimate *estimate = self->estimate;
    if (self->desc.tolerance > 0 && estimate->standard_error > self->desc.tolerance)
        fprintf(stderr, "Warning: all %lld samples are drawn, and the standard error %.3g is above the tolerance %g.\n",
                (long long)estimate->samples, estimate->standard_error, self->desc.tolerance);
    if (estimate->standard_error == 0)
        fprintf(stderr, "Warning: the samples show no variance. Unless the integrand is constant, they have missed a "
                        "peak or a jump: try more samples.\n");
    else if (estimate->doubtful)
        fprintf(stderr,
                "Warning: few samples make up the standard error, so it may be far too small. The integrand "
                "may have a narrow peak or an infinite variance: try more samples%s.\n",
                self->desc.method == HW_SAMPLING_VEGAS ? "" : " or method = vegas");
}

static hw_status report_result(void *context)
{
    const run *self = context;
    const solver_job *job = self->loop->job;
    const hw_estimate *estimate = self->estimate;
    report *result = job->result;
    report_number(result, "estimate", estimate->rounds > 0 ? estimate->value : NAN);
    report_number(result, "standard_error", estimate->rounds > 0 ? estimate->standard_error : NAN);
    report_integer(result, "samples", estimate->samples);
    report_integer(result, "first_sample", self->first_sample);
    report_integer(result, "dimensions", self->desc.dimensions);
    report_text(result, "error_bar", estimate->doubtful || estimate->rounds == 0 ? "doubtful" : "sound");
    if (!job->stopped && job->rank == 0 && !job->quiet) warn(self);
    return HW_OK;
}

hw_status monte_carlo_tabulate(const run_file *file, const hw_reader *output, named_cells *row)
{
    (void)file;
    const hw_array *doubtful = results_find_saved(output, "integral.doubtful");
    if (doubtful) named_cells_set(row, "result.error_bar", hw_array_value(doubtful, 0) != 0 ? "doubtful" : "sound");
    return HW_OK;
}

static void release(void *context)
{
    run *self = context;
    hw_integral_destroy(self->integral);
    monte_carlo_release(&self->desc);
}

const run_methods monte_carlo_run = {
    .bytes = sizeof(run),
    .unit = "samples",
    .set_up = set_up,
    .start = start,
    .advance = advance,
    .report = report_result,
    .release = release,
};
