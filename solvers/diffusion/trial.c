/* Diffusion in a trial of halowave compare: the steps of a run, probes included, with no frames and no history. */
#include "diffusion/run.h"
#include "program/compare/halos/halos.h"

#include <math.h>

typedef struct {
    run run;
    bool settled;
} diffusion_trial_run;

/* Planning the steps of a long run can take longer than a trial. */
static hw_status set_up(void *context, solver_job *job, hw_index steps)
{
    run *self = &((diffusion_trial_run *)context)->run;
    heat_problem *problem = &self->problem;
    self->job = job;
    HW_TRY(hw_error_agree(job->comm, problem_read(job->file, problem)));
    problem->every = 0;
    if (steps > 0 && problem->scheme != SCHEME_STEADY && !problem->chooses_steps) {
        problem->steps = steps;
        problem->end = -1;
    }
    HW_TRY(run_create_state(self));
    self->frame = self->plan.frames - 1;
    return HW_OK;
}

static bool has_run_out(void *context)
{
    hw_index *left = context;
    return --*left <= 0;
}

static bool is_never_wanted(void *context)
{
    (void)context;
    return false;
}

static hw_status advance(void *context, hw_index steps)
{
    diffusion_trial_run *trial = context;
    run *self = &trial->run;
    if (self->problem.scheme == SCHEME_STEADY) {
        hw_interruption stop = {has_run_out, &steps, false};
        HW_TRY(self->methods->settle(self->scheme, &stop));
        trial->settled = !stop.happened;
        return HW_OK;
    }
    hw_interruption stop = {is_never_wanted, NULL, false};
    const double end = run_goes_by_time(self) ? MOST_STEPS : (double)self->plan.steps;
    const hw_index last = (hw_index)fmin((double)(self->step + steps), end);
    while (self->step < last && !run_is_at_frame(self)) {
        hw_index count = last - self->step;
        if (self->problem.chooses_steps && count > RECORDER_STEPS) count = RECORDER_STEPS;
        HW_TRY(run_take_steps(self, &count, &stop));
    }
    return HW_OK;
}

static trial_state state(const void *context)
{
    const diffusion_trial_run *trial = context;
    const run *self = &trial->run;
    const scheme_kind scheme = self->problem.scheme;
    const hw_index *cells = self->problem.shape.cells, iterations = self->saved.totals.iterations;
    return (trial_state){.kind = scheme == SCHEME_EXPLICIT   ? STEPS_WITH_A_LIMIT
                                 : scheme == SCHEME_ADAPTIVE ? STEPS_ADAPTIVE
                                 : scheme == SCHEME_STEADY   ? STEPS_OF_A_SOLVE
                                                             : STEPS_OF_OWN_LENGTH,
                         .dimensions = self->problem.shape.dimensions,
                         .cells = {cells[0], cells[1], cells[2]},
                         .steps = scheme == SCHEME_STEADY ? iterations : self->step,
                         .iterations = iterations,
                         .depth = self->methods->depth(self->scheme),
                         .time = self->saved.time,
                         .is_iterative = scheme == SCHEME_ADAPTIVE ? iterations > 0 : scheme != SCHEME_EXPLICIT,
                         .finished = scheme == SCHEME_STEADY ? trial->settled : run_is_at_frame(self)};
}

static hw_field *field(const void *context, int position)
{
    return position == 0 ? ((const diffusion_trial_run *)context)->run.u : NULL;
}

static void release(void *context)
{
    run_release(&((diffusion_trial_run *)context)->run);
}

const trial_methods diffusion_trial = {sizeof(diffusion_trial_run), set_up, advance, state, field, release};
