/* Diffusion on the run loop: batches of steps, or a steady solve. */
#include "diffusion/run.h"

#include <math.h>

static hw_index stride_of(const run *self)
{
    return self->explicit ? explicit_stride(self->explicit) : 1;
}

/* No step has been timed yet. A wall that varies in space and time is integrated at each step, at any cost. */
static double guess_step_seconds(const run *self)
{
    const double cell_seconds = 2e-9;
    for (int face = 0; face < 2 * self->problem.shape.dimensions; face++) {
        const quantity *value = &self->problem.walls[face].value;
        if (value->uses[TIME] && quantity_varies(value)) return INFINITY;
    }
    return cell_seconds * run_cell_count(self) / self->job->ranks;
}

/* An interruption lowers `steps` to the number that were finished. */
static hw_status step_scheme(run *self, hw_index first, hw_index *steps, hw_interruption *stop)
{
    return self->explicit ? explicit_advance(self->explicit, first, *steps)
                          : implicit_advance(self->implicit, first, steps, self->watched, stop);
}

static void record_probes(run *self, hw_index first, hw_index steps)
{
    const double *cells = watch_gather(self->watched, steps);
    const hw_index cell_count = probes_cells(self->probes).count, width = self->problem.probe_count + 1;
    for (hw_index done = 0; done < steps && self->job->rank == 0;) {
        hw_index count = 0;
        for (double *sample = self->samples; count < SAMPLE_BLOCK && done < steps; count++, done++, sample += width) {
            sample[0] = plan_time(&self->plan, first + done + 1);
            probes_evaluate(self->probes, &self->plan, first + done + 1, cells + done * cell_count, sample + 1);
        }
        history_add(self->history, self->samples, count);
    }
}

static hw_status step_with_probes(run *self, hw_index *steps, hw_interruption *stop)
{
    for (hw_index done = 0, count; done < *steps; done += count) {
        const hw_index first = self->step + done;
        count = watch_begin(self->watched, first, *steps - done, stride_of(self));
        HW_TRY(step_scheme(self, first, &count, stop));
        record_probes(self, first, count);
        if (stop->happened) *steps = done + count;
    }
    return HW_OK;
}

/* `settled` is false until a steady solve has converged. */
static void update_loop(run *self, bool settled)
{
    run_loop *loop = self->loop;
    const time_plan *plan = &self->plan;
    loop->done = (double)self->step * run_cell_count(self);
    loop->frame_due = settled && self->frame < plan->frames && self->step == plan_frame_step(plan, self->frame);
    loop->finished = self->frame + loop->frame_due == plan->frames;
}

static hw_status start(void *context, hw_index restored, hw_index *frames)
{
    run *self = context;
    const double cells = run_cell_count(self);
    HW_TRY(run_resume(self, restored, frames));
    self->loop->total = (double)self->plan.steps * cells;
    self->loop->batch = batch_first(stride_of(self), guess_step_seconds(self), cells * sizeof(double));
    update_loop(self, self->problem.scheme != SCHEME_STEADY);
    return HW_OK;
}

/* The iterations up to an interruption are kept in u, so they count as a step. */
static hw_status settle(run *self, hw_index *steps)
{
    hw_interruption stop = {stop_requests_interrupt_solve, &self->loop->stops, false};
    self->loop->stops.iterations_owed = self->saved.totals.iterations;
    HW_TRY(implicit_settle(self->implicit, &stop));
    *steps = 1;
    update_loop(self, !stop.happened);
    return HW_OK;
}

static hw_status advance(void *context, hw_index *steps)
{
    run *self = context;
    if (self->problem.scheme == SCHEME_STEADY) return settle(self, steps);
    hw_interruption stop = {stop_requests_abandon_step, &self->loop->stops, false};
    *steps = batch_steps(&self->loop->batch, plan_frame_step(&self->plan, self->frame) - self->step);
    if (*steps > 0)
        HW_TRY(self->problem.probe_count > 0 ? step_with_probes(self, steps, &stop)
                                             : step_scheme(self, self->step, steps, &stop));
    if (*steps > 0) {
        self->step += *steps;
        self->saved.steps += *steps;
        self->saved.time = plan_time(&self->plan, self->step);
        self->saved.flags &= ~SAVED_FRAMED;
    }
    self->loop->batch.stride = stride_of(self);
    update_loop(self, true);
    return HW_OK;
}

const run_methods diffusion_run = {
    .bytes = sizeof(run),
    .unit = "cell updates",
    .set_up = run_set_up,
    .start = start,
    .advance = advance,
    .measure = run_measure,
    .report = run_report,
    .release = run_release,
};
