/* A diffusion run's loop over steps, frames and stops. */
#include "diffusion/run.h"

#include <math.h>

/* Steps go in batches of about this many seconds: long enough to hide what starting one costs, and short enough for
 * a lively progress bar. The field is searched for a blow-up at each frame, and after this much computing. */
static const double batch_seconds = 0.3, search_seconds = 20;

static hw_index stride_of(const run *self)
{
    return self->explicit ? explicit_stride(self->explicit) : 1;
}

/* Tiling gains most on grids so large that a whole stride takes seconds. A stop then waits for a batch about as long
 * as for its checkpoint. */
static double longest_batch_seconds(const run *self)
{
    const double least_seconds = 2, disk_bytes_a_second = 5e8;
    return fmax(least_seconds, run_cell_count(self) * sizeof(double) / disk_bytes_a_second);
}

/* `wanted` steps rounded up to whole strides, unless even one stride would keep a stop waiting. */
static hw_index size_batch(const run *self, double wanted, double step_seconds)
{
    const double stride = (double)stride_of(self), affordable = floor(longest_batch_seconds(self) / step_seconds);
    return (hw_index)(affordable < stride ? fmax(1, affordable) : stride * ceil(wanted / stride));
}

/* No step has been timed yet. A wall that varies in space and time is integrated at each step, at any cost. */
static hw_index first_batch(const run *self)
{
    const double cell_seconds = 2e-9;
    for (int face = 0; face < 2 * self->task.shape.dimensions; face++) {
        const quantity *value = &self->task.walls[face].value;
        if (value->uses[TIME] && quantity_varies(value)) return 1;
    }
    return size_batch(self, 1, cell_seconds * run_cell_count(self) / self->job->ranks);
}

/* An interruption lowers `steps` to the number that were finished. */
static hw_status advance(run *self, hw_index first, hw_index *steps, interruption *pause)
{
    return self->explicit ? explicit_advance(self->explicit, first, *steps)
                          : implicit_advance(self->implicit, first, steps, self->watched, pause);
}

static void record_probes(run *self, hw_index first, hw_index steps)
{
    const double *cells = watch_gather(self->watched, steps);
    const hw_index cell_count = probes_cells(self->probes).count, width = self->task.probe_count + 1;
    for (hw_index done = 0; done < steps && self->job->rank == 0;) {
        hw_index count = 0;
        for (double *sample = self->samples; count < SAMPLE_BLOCK && done < steps; count++, done++, sample += width) {
            sample[0] = plan_time(&self->plan, first + done + 1);
            probes_evaluate(self->probes, &self->plan, first + done + 1, cells + done * cell_count, sample + 1);
        }
        history_add(self->history, self->samples, count);
    }
}

static hw_status advance_with_probes(run *self, hw_index *steps, interruption *pause)
{
    for (hw_index done = 0, count; done < *steps; done += count) {
        const hw_index first = self->step + done;
        count = watch_begin(self->watched, first, *steps - done, stride_of(self));
        HW_TRY(advance(self, first, &count, pause));
        record_probes(self, first, count);
        if (pause->happened) *steps = done + count;
    }
    return HW_OK;
}

/* All ranks size the next batch from the same time, and so agree on it. */
static hw_status take_batch(run *self, hw_index until)
{
    const hw_index left = until - self->step;
    hw_index steps = left < self->batch + self->batch / 2 ? left : self->batch;
    interruption *pause = pauses_for_steps(&self->breaks, self->saved.steps > self->first_step);
    const double started = MPI_Wtime();
    HW_TRY(self->task.probe_count > 0 ? advance_with_probes(self, &steps, pause)
                                      : advance(self, self->step, &steps, pause));
    double seconds = MPI_Wtime() - started;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, self->job->comm);
    self->job->compute_seconds += seconds;
    if (steps == 0) return HW_OK;
    self->step += steps;
    self->saved.steps += steps;
    self->saved.time = plan_time(&self->plan, self->step);
    self->saved.flags &= ~SAVED_FRAMED;

    const double wanted = fmin((double)steps * batch_seconds / seconds, 16 * (double)steps);
    if (steps >= self->batch || seconds > batch_seconds)
        self->batch = size_batch(self, wanted, seconds / (double)steps);
    progress_update(&self->bar, (double)self->step * run_cell_count(self));
    return self->job->compute_seconds > self->searched_at + search_seconds ? run_summarise(self) : HW_OK;
}

/* Only the first frame's sample comes from no step. */
static hw_status write_frame(run *self)
{
    HW_TRY(run_measure(self));
    if (self->frame == 0) history_add(self->history, self->samples, 1);
    self->saved.flags |= SAVED_FRAMED;
    return hw_output_write_frame(self->output, plan_frame_time(&self->plan, self->frame++), self->series);
}

/* Measuring comes first, so that a field that has blown up never replaces a good checkpoint. */
static hw_status heed_stop(run *self)
{
    const hw_verdict verdict = pauses_verdict(&self->breaks);
    if (verdict == HW_CONTINUE) return HW_OK;
    self->job->stopped = verdict == HW_STOP;
    HW_TRY(run_measure(self));
    return hw_output_checkpoint(self->output);
}

static hw_status settle(run *self)
{
    while (!self->job->stopped) {
        interruption *pause = pauses_for_steady(&self->breaks, self->saved.books.iterations);
        const double started = MPI_Wtime();
        HW_TRY(implicit_settle(self->implicit, pause));
        self->job->compute_seconds += MPI_Wtime() - started;
        if (!pause->happened) break;
        HW_TRY(heed_stop(self));
    }
    return HW_OK;
}

static hw_status march(run *self)
{
    const double cells = run_cell_count(self);
    self->batch = first_batch(self);
    self->bar = progress_start(self->job, (double)self->step * cells, (double)self->plan.steps * cells, "cell updates");
    if (self->frame == self->plan.frames) HW_TRY(run_measure(self)); /* nothing was left to do */
    if (self->frame == 0 && self->task.scheme == SCHEME_STEADY) HW_TRY(settle(self));
    while (self->frame < self->plan.frames && !self->job->stopped) {
        const hw_index until = plan_frame_step(&self->plan, self->frame);
        if (self->step < until) HW_TRY(take_batch(self, until));
        if (self->step == until) HW_TRY(write_frame(self));
        /* Every sitting takes a step, so that requeued jobs end however short their time. */
        const bool may_stop = self->saved.steps > self->first_step || self->breaks.pause.happened;
        if (self->step < self->plan.steps && may_stop) HW_TRY(heed_stop(self));
    }
    return self->job->stopped ? HW_OK : hw_output_finish(self->output);
}

hw_status diffusion_run(solver_job *job)
{
    run self = {.job = job};
    hw_status status = run_set_up(&self);
    if (status == HW_OK) status = march(&self);
    progress_finish(&self.bar);
    if (status == HW_OK) run_report(&self);
    run_release(&self);
    return status;
}
