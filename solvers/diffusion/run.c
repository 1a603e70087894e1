/* Diffusion on the run loop: batches of steps, or a steady solve. */
#include "diffusion/run.h"

#include <math.h>

/* An explicit run that will take longer than this, in more steps than this, is told of a faster scheme. */
static const double long_seconds = 10, many_steps = 5000;

/* No step has been timed yet. A wall that varies in space and time is integrated at each step, at any cost. */
static double guess_step_seconds(const run *self)
{
    const double cell_seconds = 2e-9;
    for (int face = 0; face < 2 * self->problem.shape.dimensions; face++) {
        const quantity *value = &self->problem.walls[face].value;
        if (value->uses[TIME] && quantity_varies(value)) return INFINITY;
    }
    return self->problem.is_linear_box ? cell_seconds * run_cell_count(self) / self->job->ranks : INFINITY;
}

bool run_is_at_frame(const run *self)
{
    if (run_goes_by_time(self)) return self->saved.time >= plan_frame_time(&self->plan, self->frame);
    return self->step == plan_frame_step(&self->plan, self->frame);
}

hw_status run_take_steps(run *self, hw_index *steps, hw_interruption *stop)
{
    const bool chooses = self->problem.chooses_steps;
    stepping request = {self->step, *steps,
                        run_goes_by_time(self) ? plan_frame_time(&self->plan, self->frame) : INFINITY, stop};
    if (self->problem.scheme != SCHEME_EXPLICIT && !self->problem.is_linear_box) request.steps = 1;
    request.steps = recorder_begin(self->readings, self->step, request.steps, self->methods->stride(self->scheme));
    for (hw_index step = self->step; self->problem.probes.count > 0 && !chooses && step < self->step + request.steps;
         step++)
        recorder_set_time(self->readings, step, plan_time(&self->plan, step + 1));
    HW_TRY(self->methods->advance(self->scheme, &request));
    if ((*steps = request.steps) == 0) return HW_OK;
    recorder_finish(self->readings, *steps);
    if (self->problem.probes.count > 0 && self->history)
        history_add(self->history, recorder_sample(self->readings, self->step), *steps);
    self->step += *steps;
    self->saved.steps += *steps;
    if (!chooses) self->saved.time = plan_time(&self->plan, self->step);
    self->saved.flags &= ~SAVED_FRAMED;
    return HW_OK;
}

/* `settled` is false until a steady solve has converged. Where the time counts, progress is the work so far, and its
 * total is extrapolated. */
static void update_loop(run *self, bool settled)
{
    run_loop *loop = self->loop;
    const time_plan *plan = &self->plan;
    loop->done = (double)self->step * run_cell_count(self);
    loop->total = (double)plan->steps * run_cell_count(self);
    if (run_goes_by_time(self))
        loop->total = self->saved.time > 0 ? loop->done * plan->end / self->saved.time : loop->total;
    loop->frame_due = settled && self->frame < plan->frames && run_is_at_frame(self);
    loop->finished = self->frame + loop->frame_due == plan->frames;
}

static hw_status start(void *context, hw_index restored, hw_index *frames)
{
    run *self = context;
    HW_TRY(run_resume(self, restored, frames));
    self->loop->batch = batch_first(self->methods->stride(self->scheme), guess_step_seconds(self),
                                    run_cell_count(self) * sizeof(double));
    update_loop(self, self->problem.scheme != SCHEME_STEADY);
    return HW_OK;
}

/* The iterations up to an interruption are kept in u, so they count as a step. */
static hw_status settle(run *self, hw_index *steps)
{
    hw_interruption stop = {stop_requests_interrupt_solve, &self->loop->stops, false};
    self->loop->stops.iterations_owed = self->saved.totals.iterations;
    HW_TRY(self->methods->settle(self->scheme, &stop));
    *steps = 1;
    update_loop(self, !stop.happened);
    return recorder_start_peaks(self->readings, self->u);
}

static void advise(run *self)
{
    const solver_job *job = self->job;
    const double taken = (double)(self->saved.steps - self->first_step);
    const double left = (self->loop->total - self->loop->done) / run_cell_count(self);
    if (self->has_advised || self->problem.scheme != SCHEME_EXPLICIT || job->compute_seconds < 0.5 || taken == 0)
        return;
    self->has_advised = true;
    const double seconds = job->compute_seconds * left / taken;
    if (job->rank != 0 || job->quiet || self->problem.end < 0 || seconds < long_seconds || left < many_steps) return;
    progress_finish(&self->loop->bar);
    fprintf(stderr,
            "Explicit steps will take about %.0f s more, as %.2g are left. time.scheme = adaptive is usually much "
            "faster.\n",
            seconds, left);
}

/* Chosen steps are cut by nothing but the frames, so that the batches leave no trace in them. */
static hw_status advance(void *context, hw_index *steps)
{
    run *self = context;
    HW_TRY(run_blank(self, false));
    if (self->problem.scheme == SCHEME_STEADY) return settle(self, steps);
    advise(self);
    hw_interruption stop = {stop_requests_abandon_step, &self->loop->stops, false};
    const hw_index last = run_goes_by_time(self) ? MOST_STEPS : plan_frame_step(&self->plan, self->frame);
    const hw_index wanted = batch_steps(&self->loop->batch, last - self->step);
    while (*steps < wanted && !stop.happened && !run_is_at_frame(self)) {
        hw_index count =
            self->problem.chooses_steps ? (hw_index)fmin(RECORDER_STEPS, (double)(last - self->step)) : wanted - *steps;
        HW_TRY(run_take_steps(self, &count, &stop));
        *steps += count;
        if (self->problem.is_linear_box) continue;
        /* One step may cost a hundred times as much as the one before. */
        bool is_late = MPI_Wtime() - self->loop->stops.batch_started > 2 * BATCH_SECONDS;
        MPI_Bcast(&is_late, 1, MPI_C_BOOL, 0, self->job->comm);
        if (is_late) break;
    }
    self->loop->batch.stride = self->methods->stride(self->scheme);
    update_loop(self, true);
    const bool end_is_unknown = self->problem.chooses_steps && !run_goes_by_time(self);
    return end_is_unknown ? problem_check_tables(&self->problem, self->saved.time) : HW_OK;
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
