/* Equations in a trial of halowave compare: the steps of a run, probes included, with no frames and no history. */
#include "equations/run.h"
#include "program/compare/halos/halos.h"

#include <math.h>

static hw_status set_up(void *context, solver_job *job, hw_index steps)
{
    equations_attempt *self = context;
    evolution *state = &self->state;
    steady_terms maps;
    run_remainder left;
    self->job = job;
    HW_TRY(hw_error_agree(job->comm, system_read(job->file, &self->system)));
    self->system.every = 0;
    HW_TRY(equations_create_state(self, &maps));
    HW_TRY(frames_count(state, &left));
    if (left.steps > 0)
        HW_TRY(pass_prepare(&state->step, (steps > 0 ? steps : left.steps) * evolution_substeps(state)));
    return fixed_steps_begin(state, frames_next_time(&self->system, 0));
}

static bool is_finished(const equations_attempt *self)
{
    const evolution_clock *now = &self->state.now;
    return frames_is_end(&self->system, now->time, now->steps) || now->time >= self->state.pole * (1 - 1e-6);
}

static hw_status advance(void *context, hw_index steps)
{
    equations_attempt *self = context;
    evolution *state = &self->state;
    const double until = fmin(frames_next_time(&self->system, 0), state->pole);
    for (const hw_index last = state->now.steps + steps; state->now.steps < last && !is_finished(self);) {
        hw_index count = last - state->now.steps;
        HW_TRY(self->system.method == METHOD_ADAPTIVE ? adaptive_take(state, until)
                                                      : fixed_steps_take(state, until, &count));
    }
    return HW_OK;
}

static trial_state describe(const void *context)
{
    const equations_attempt *self = context;
    const equation_system *system = &self->system;
    const hw_stencil *stencil = self->state.step.stencil;
    return (trial_state){.kind = system->method == METHOD_ADAPTIVE  ? STEPS_ADAPTIVE
                                 : system->method == METHOD_UPDATES ? STEPS_OF_OWN_LENGTH
                                                                    : STEPS_WITH_A_LIMIT,
                         .dimensions = system->dimensions,
                         .cells = {system->grid.cells[0], system->grid.cells[1], system->grid.cells[2]},
                         .steps = self->state.now.steps,
                         .depth = stencil ? hw_stencil_depth(stencil) : 1,
                         .time = self->state.now.time,
                         .finished = is_finished(self)};
}

static hw_field *field(const void *context, int position)
{
    const equations_attempt *self = context;
    return position < self->system.field_count ? self->state.work.fields[position] : NULL;
}

const trial_methods equations_trial = {sizeof(equations_attempt), set_up, advance, describe, field, equations_release};
