#include "program/run/loop.h"

#include "program/allocate.h"
#include "program/inspect/repeat.h"
#include "program/run/early_stop.h"

#include <halowave/compiler.h>
#include <math.h>
#include <stdlib.h>

/* A run with few frames is measured after this much computing too, so that a blow-up does not go unnoticed. */
static const double measure_seconds = 20;

typedef struct {
    run_loop loop;
    const run_methods *methods;
    void *problem;
    bool measured, saved; /* whether the last measurement, and a restart point, are of the present state */
    double unmeasured_seconds;
    bool told_of_compiler;
} attempt;

hw_status run_claim_output(const solver_job *job, hw_output_desc desc, hw_output **output)
{
    if (!desc.identity) HW_TRY(repeat_check(job));
    const int on_resume = desc.identity ? HW_OUTPUT_RESUME : HW_OUTPUT_REPLACE;
    desc.size = sizeof desc;
    desc.path = job->output;
    desc.flags = (job->force ? HW_OUTPUT_REPLACE : 0) | (job->resume ? on_resume : 0);
    desc.replace_option = "--force";
    desc.resume_option = "--resume";
    desc.run_file = job->resolved;
    HW_TRY(hw_output_create(job->comm, &desc, output));
    return hw_output_add_attribute(*output, "solver", job->solver->name);
}

hw_status run_add_values(const run_loop *loop, const hw_value *values)
{
    for (; values->name; values++) {
        hw_value value = *values;
        value.size = sizeof value;
        HW_TRY(hw_output_add_value(loop->output, &value));
    }
    return HW_OK;
}

hw_status run_check_restored(const run_loop *loop, const char *series, hw_index frame, double value, double tolerance)
{
    double found;
    HW_TRY(hw_output_restored_series(loop->output, series, frame, 1, &found));
    if (found == value || fabs(found - value) <= tolerance || (isnan(found) && isnan(value))) return HW_OK;
    return hw_error_set(HW_ERR_IO,
                        "frame %lld of %s is damaged: its %s is %.17g instead of %.17g. Put a good copy in its place, "
                        "or start again with --force instead of --resume.",
                        (long long)frame, loop->job->output, series, found, value);
}

static hw_status begin(attempt *self)
{
    run_loop *loop = &self->loop;
    const solver_job *job = loop->job;
    const bool resumable = restart_is_supported(job->solver, job->file);
    hw_index restored = -1, frames = 0;
    hw_stop_desc limits;
    HW_TRY(restart_read(job->solver, job->file, &limits));
    HW_TRY(self->methods->set_up(self->problem, loop));
    if (resumable) HW_TRY(hw_output_restore(loop->output, &restored));
    if (self->methods->start) HW_TRY(self->methods->start(self->problem, restored, &frames));
    HW_TRY(hw_output_begin(loop->output, frames));
    if (resumable) HW_TRY(early_stop_hand_over(job->comm, limits, &loop->stops.stop));
    self->saved = restored >= 0;
    loop->bar = progress_start(job, loop->done, loop->total, self->methods->unit);
    return HW_OK;
}

/* Code may be compiled at any batch, once that has become worth while. */
static void tell_of_compiler(attempt *self)
{
    const solver_job *job = self->loop.job;
    if (self->told_of_compiler || job->rank != 0 || job->quiet || !hw_compiler_notice()) return;
    progress_finish(&self->loop.bar);
    fprintf(stderr, "halowave: %s\n", hw_compiler_notice());
    self->told_of_compiler = true;
}

static hw_status measure(attempt *self)
{
    self->measured = true;
    self->unmeasured_seconds = 0;
    return self->methods->measure ? self->methods->measure(self->problem) : HW_OK;
}

static hw_status write_due_frame(attempt *self)
{
    run_loop *loop = &self->loop;
    if (!loop->frame_due) return HW_OK;
    HW_TRY(measure(self));
    loop->frame_due = false;
    return hw_output_write_frame(loop->output, loop->time, loop->series);
}

/* All ranks size the next batch from the same time, and so agree on it. */
static hw_status take_batch(attempt *self)
{
    run_loop *loop = &self->loop;
    hw_index steps = 0;
    MPI_Barrier(loop->job->comm); /* rank 0 may still be writing, which is not compute time */
    loop->stops.batch_started = MPI_Wtime();
    HW_TRY(self->methods->advance(self->problem, &steps));
    double seconds = MPI_Wtime() - loop->stops.batch_started;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, loop->job->comm);
    loop->job->compute_seconds += seconds;
    self->unmeasured_seconds += seconds;
    if (steps == 0) return HW_OK;
    if (loop->batch.steps > 0) batch_resize(&loop->batch, steps, seconds);
    loop->stops.progressed = true;
    self->measured = self->saved = false;
    return HW_OK;
}

/* Measuring comes first, so that a state that has blown up never replaces a good checkpoint. One with nothing new is
 * not written, because a batch script takes a fresh checkpoint for progress. */
static hw_status obey_stop_requests(attempt *self)
{
    run_loop *loop = &self->loop;
    const hw_verdict verdict = loop->stops.stop ? stop_requests_poll(&loop->stops) : HW_CONTINUE;
    if (verdict == HW_CONTINUE) return HW_OK;
    loop->job->stopped = verdict == HW_STOP;
    if (!self->measured) HW_TRY(measure(self));
    if (!self->saved) HW_TRY(hw_output_checkpoint(loop->output));
    self->saved = true;
    return HW_OK;
}

static hw_status iterate(attempt *self)
{
    run_loop *loop = &self->loop;
    HW_TRY(write_due_frame(self));
    while (!loop->finished && !loop->job->stopped) {
        HW_TRY(take_batch(self));
        tell_of_compiler(self);
        if (self->methods->write) HW_TRY(self->methods->write(self->problem));
        HW_TRY(write_due_frame(self));
        if (loop->finished) break;
        if (self->unmeasured_seconds > measure_seconds) HW_TRY(measure(self));
        loop->bar.total = loop->total;
        progress_update(&loop->bar, loop->done);
        HW_TRY(obey_stop_requests(self));
    }
    if (!self->measured) HW_TRY(measure(self));
    return loop->job->stopped ? HW_OK : hw_output_finish(loop->output);
}

hw_status run_attempt(solver_job *job)
{
    const run_methods *methods = job->solver->run;
    attempt self = {{.job = job, .stops.comm = job->comm}, methods, .problem = allocate(1, methods->bytes)};
    hw_status status = begin(&self);
    if (status == HW_OK) status = iterate(&self);
    progress_finish(&self.loop.bar);
    if (status == HW_OK) status = methods->report(self.problem);
    if (status == HW_OK && job->stopped) report_text(job->result, "stopped_by", hw_stop_reason(self.loop.stops.stop));
    hw_output_destroy(self.loop.output);
    methods->release(self.problem);
    hw_stop_destroy(self.loop.stops.stop);
    free(self.problem);
    return status;
}
