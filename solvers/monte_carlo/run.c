/* halowave run: one integral. Each round's estimate is a frame of the output, whose time is the number of samples. */
#include "monte_carlo/monte_carlo.h"
#include "monte_carlo/problem.h"
#include "program/allocate.h"
#include "program/run/loop.h"

#include <math.h>
#include <stdlib.h>

enum { SERIES = 3 };
static const char *const series_names[SERIES] = {"estimate", "standard_error", "samples"};

typedef struct {
    run_loop *loop;
    hw_integral_desc desc;
    hw_integral *integral;
    const hw_estimate *estimate;
    int64_t first_sample;
    double series[SERIES];
} run;

static void list_series(const hw_estimate *estimate, double series[SERIES])
{
    series[0] = estimate->value;
    series[1] = estimate->standard_error;
    series[2] = (double)estimate->samples;
}

static hw_status check_round(const run *self, hw_index frame, const hw_estimate *saved)
{
    double series[SERIES];
    list_series(saved, series);
    for (int which = 0; which < SERIES; which++)
        HW_TRY(run_check_restored(self->loop, series_names[which], frame, series[which], 0));
    return run_check_restored(self->loop, "time", frame, (double)saved->samples, 0);
}

/* A file of 0.1.0 has no checksums of its series, but each frame's state holds its estimate. For rank 0. */
static hw_status check_rounds(const run *self, hw_index frames)
{
    size_t bytes;
    const char *current = hw_integral_state(self->integral, &bytes);
    char *state = allocate(1, bytes);
    const hw_estimate *saved = (const hw_estimate *)(state + ((const char *)self->estimate - current));
    hw_status status = HW_OK;
    for (hw_index frame = 0; frame < frames && status == HW_OK; frame++) {
        status = hw_output_restored_state(self->loop->output, frame, state);
        if (status == HW_OK) status = check_round(self, frame, saved);
    }
    free(state);
    return status;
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
    hw_output_desc desc = {.identity = identity};
    desc.state = hw_integral_state(self->integral, &desc.state_bytes);
    const hw_status status = run_claim_output(job, desc, &loop->output);
    free(identity);
    HW_TRY(status);
    for (int which = 0; which < SERIES; which++) HW_TRY(hw_output_add_series(loop->output, series_names[which]));
    loop->series = self->series;
    loop->total = (double)self->desc.samples;
    return HW_OK;
}

/* With a tolerance, the total is where an error that falls as the root of the samples would meet it. */
static void update_loop(run *self)
{
    const hw_estimate *estimate = self->estimate;
    run_loop *loop = self->loop;
    loop->done = (double)estimate->drawn;
    loop->finished = estimate->finished;
    loop->time = (double)estimate->samples;
    list_series(estimate, self->series);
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
    return hw_error_agree(job->comm, job->rank == 0 ? check_rounds(self, restored) : HW_OK);
}

static hw_status advance(void *context, hw_index *steps)
{
    run *self = context;
    const hw_estimate before = *self->estimate;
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
