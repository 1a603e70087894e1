/* halowave run: one integral. Each round's estimate is a frame of the output, whose time is the number of samples. */
#include "monte_carlo/monte_carlo.h"
#include "monte_carlo/problem.h"
#include "program/allocate.h"
#include "program/run/early_stop.h"
#include "program/run/progress.h"
#include "program/run/stopping.h"

#include <halowave/output.h>
#include <math.h>
#include <stdlib.h>

/* Between looks at the clock and at signals. */
static const double SECONDS_A_STRETCH = 0.25;

typedef struct {
    solver_job *job;
    hw_integral_desc desc;
    hw_integral *integral;
    const hw_estimate *estimate;
    hw_output *output;
    hw_stop *stop;
    progress bar;
} run;

static hw_status check_round(const run *self, hw_index frame, const hw_estimate *saved)
{
    static const char *const names[] = {"time", "samples", "estimate", "standard_error"};
    const double values[] = {(double)saved->samples, (double)saved->samples, saved->value, saved->standard_error};
    for (size_t which = 0; which < sizeof names / sizeof *names; which++) {
        double found;
        HW_TRY(hw_output_restored_series(self->output, names[which], frame, 1, &found));
        if (found != values[which] && !(isnan(found) && isnan(values[which])))
            return hw_error_set(HW_ERR_IO,
                                "frame %lld of %s is damaged: its %s is %.17g instead of %.17g. Put a good copy in its "
                                "place, or start again with --force instead of --resume.",
                                (long long)frame, self->job->output, names[which], found, values[which]);
    }
    return HW_OK;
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
        status = hw_output_restored_state(self->output, frame, state);
        if (status == HW_OK) status = check_round(self, frame, saved);
    }
    free(state);
    return status;
}

static hw_status open_output(run *self)
{
    const solver_job *job = self->job;
    char *identity = monte_carlo_identity(job->file, &self->desc);
    hw_output_desc desc = {.size = sizeof desc,
                           .path = job->output,
                           .flags = (job->force ? HW_OUTPUT_REPLACE : 0) | (job->resume ? HW_OUTPUT_RESUME : 0),
                           .run_file = job->resolved,
                           .identity = identity};
    desc.state = hw_integral_state(self->integral, &desc.state_bytes);
    const hw_status status = hw_output_create(job->comm, &desc, &self->output);
    free(identity);
    HW_TRY(status);
    HW_TRY(hw_output_add_attribute(self->output, "solver", monte_carlo_solver.name));
    HW_TRY(hw_output_add_series(self->output, "estimate"));
    HW_TRY(hw_output_add_series(self->output, "standard_error"));
    HW_TRY(hw_output_add_series(self->output, "samples"));
    hw_index restored;
    HW_TRY(hw_output_restore(self->output, &restored));
    HW_TRY(hw_error_agree(job->comm, job->rank == 0 ? check_rounds(self, restored) : HW_OK));
    return hw_output_begin(self->output, self->estimate->finished ? restored : self->estimate->most_rounds);
}

/* With a tolerance, the bar ends where an error that falls as the root of the samples would meet it. */
static void show_progress(run *self)
{
    const hw_estimate *estimate = self->estimate;
    if (self->desc.tolerance > 0 && estimate->standard_error > self->desc.tolerance) {
        const double needed = (double)estimate->samples * pow(estimate->standard_error / self->desc.tolerance, 2);
        self->bar.total = fmin(fmax(needed, (double)estimate->drawn), (double)self->desc.samples);
    }
    progress_update(&self->bar, fmin((double)estimate->drawn, self->bar.total));
}

static hw_status sample(run *self)
{
    const hw_estimate *estimate = self->estimate;
    while (!estimate->finished && !self->job->stopped) {
        const int64_t rounds = estimate->rounds;
        const double started = MPI_Wtime();
        HW_TRY(hw_integral_advance(self->integral, SECONDS_A_STRETCH));
        self->job->compute_seconds += MPI_Wtime() - started;
        const double row[] = {estimate->value, estimate->standard_error, (double)estimate->samples};
        if (estimate->rounds > rounds) HW_TRY(hw_output_write_frame(self->output, (double)estimate->samples, row));
        show_progress(self);
        const hw_verdict verdict = estimate->finished ? HW_CONTINUE : hw_stop_poll(self->stop);
        if (verdict != HW_CONTINUE) HW_TRY(hw_output_checkpoint(self->output));
        self->job->stopped = verdict == HW_STOP;
    }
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

static void report_result(const run *self, int64_t first_sample)
{
    const hw_estimate *estimate = self->estimate;
    report *result = self->job->result;
    report_number(result, "estimate", estimate->rounds > 0 ? estimate->value : NAN);
    report_number(result, "standard_error", estimate->rounds > 0 ? estimate->standard_error : NAN);
    report_integer(result, "samples", estimate->samples);
    report_integer(result, "first_sample", first_sample);
    report_integer(result, "dimensions", self->desc.dimensions);
    report_text(result, "error_bar", estimate->doubtful || estimate->rounds == 0 ? "doubtful" : "sound");
    if (self->job->stopped)
        report_text(result, "stopped_by", hw_stop_reason(self->stop));
    else if (self->job->rank == 0 && !self->job->quiet)
        warn(self);
}

static hw_status solve(run *self)
{
    solver_job *job = self->job;
    hw_stop_desc stop;
    HW_TRY(stopping_read(job->file, &stop));
    HW_TRY(hw_error_agree(job->comm, monte_carlo_read(job->file, hw_options_isa(job->options), &self->desc)));
    HW_TRY(hw_integral_create(job->comm, &self->desc, job->options, &self->integral));
    self->estimate = hw_integral_estimate(self->integral);
    HW_TRY(open_output(self));
    HW_TRY(early_stop_hand_over(job->comm, stop, &self->stop));

    const int64_t first_sample = self->estimate->drawn;
    self->bar = progress_start(job, (double)first_sample, (double)self->desc.samples, "samples");
    const hw_status status = sample(self);
    progress_finish(&self->bar);
    HW_TRY(status);
    if (!job->stopped) HW_TRY(hw_output_finish(self->output));
    report_result(self, first_sample);
    return HW_OK;
}

hw_status monte_carlo_run(solver_job *job)
{
    run self = {.job = job};
    const hw_status status = solve(&self);
    hw_output_destroy(self.output);
    hw_integral_destroy(self.integral);
    hw_stop_destroy(self.stop);
    monte_carlo_release(&self.desc);
    return status;
}
