/* Making and releasing all that a run of equations holds, and joining it to what an earlier attempt saved. */
#include "equations/identity.h"
#include "equations/run.h"
#include "program/allocate.h"
#include "program/run/accuracy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static hw_status add_text(const equations_attempt *self, const char *dataset, const char *attribute, const char *key)
{
    const char *text = run_file_find(self->system.file, key);
    return text ? hw_output_add_text(self->loop->output, dataset, attribute, text) : HW_OK;
}

static hw_status add_fields(const equations_attempt *self)
{
    const evolution *state = &self->state;
    const char *first = self->system.unknowns[0].name;
    for (int i = 0; i < state->carried_count; i++)
        HW_TRY(hw_output_add_field(self->loop->output, state->work.fields[state->carried[i]]));
    for (int axis = 0; axis < self->system.dimensions; axis++)
        HW_TRY(add_text(self, (const char[]){"xyz"[axis], '\0'}, "units", "output.length_units"));
    HW_TRY(add_text(self, "time", "units", "output.time_units"));
    HW_TRY(add_text(self, first, "units", "output.units"));
    return add_text(self, first, "long_name", "output.label");
}

static hw_status add_series(equations_attempt *self)
{
    const equation_system *system = &self->system;
    self->sample = allocate(system->sample_width, sizeof *self->sample);
    self->loop->series = self->series = allocate(system->reading_count, sizeof *self->series);
    for (const reading *probe = system->readings; probe < system->readings + system->reading_count; probe++) {
        char *name = allocate_text(HW_PROBES_GROUP "/%s", probe->name);
        const hw_status status = probe->count == 0 ? hw_output_add_series(self->loop->output, name) : HW_OK;
        free(name);
        HW_TRY(status);
    }
    return HW_OK;
}

static hw_status add_values(equations_attempt *self)
{
    evolution_clock *now = &self->state.now;
    const hw_value values[] = {
        {0, "time", HW_F64, 1, &now->time, 0, 0},
        {0, "steps", HW_I64, 1, &now->steps, 0, 0},
        {0, "is_framed", HW_I64, 1, &now->is_framed, 0, 0},
        {0, "step.origin", HW_F64, 1, &now->origin, 0, 0},
        {0, "step.length", HW_F64, 1, &now->length, 0, 0},
        {0, "step.first", HW_I64, 1, &now->first, 0, 0},
        {0, "step.goal", HW_F64, 1, &now->goal, 0, 0},
        {0, "step.last", HW_F64, 1, &now->last, 0, 0},
        {0, "step.reaches_goal", HW_I64, 1, &now->reaches_goal, 0, 0},
        {0, "guards", HW_F64, self->state.guard_count, now->guard_sizes, 0, 0},
        {0, "step.window", HW_I64, 1, &now->window, 0, 0},
        {0, "step.next", HW_F64, 2, now->proposals, 0, 0},
        {0, "ranges", HW_F64, 2 * self->state.model.rate_count, now->ranges, 0, 0},
        {0},
    };
    return run_add_values(self->loop, values);
}

hw_status equations_create_state(equations_attempt *self, steady_terms *maps)
{
    const solver_job *job = self->job;
    evolution *state = &self->state;
    HW_TRY(hw_error_agree(job->comm, evolution_plan(&self->system, state)));
    HW_TRY(evolution_create(state, job->comm, job->options, maps));
    HW_TRY(survey_take(state, 0));
    survey_widen_ranges(state);
    HW_TRY(precision_check_start(state));
    HW_TRY(step_length_choose(state, maps));
    return step_length_check(state);
}

hw_status equations_set_up(void *context, run_loop *loop)
{
    equations_attempt *self = context;
    solver_job *job = self->job = (self->loop = loop)->job;
    steady_terms maps;
    HW_TRY(hw_error_agree(job->comm, system_read(job->file, &self->system)));
    HW_TRY(equations_create_state(self, &maps));
    char *identity = system_identity(&self->system, maps.checksums);
    const hw_status status = run_claim_output(job, (hw_output_desc){.identity = identity}, &loop->output);
    free(identity);
    HW_TRY(status);
    HW_TRY(add_fields(self));
    HW_TRY(add_values(self));
    return add_series(self);
}

/* The first frame brings a sample, and so does each step. */
static hw_status create_history(equations_attempt *self, hw_index restored, hw_index frames, run_remainder left)
{
    const equation_system *system = &self->system;
    history_probe *probes = allocate(system->reading_count, sizeof *probes);
    for (int i = 0; i < system->reading_count; i++) {
        const reading *probe = &system->readings[i];
        probes[i] = (history_probe){.name = probe->name, .count = probe->count, .quantity = probe->checksum};
        memcpy(probes[i].place, probe->from, sizeof probe->from);
        memcpy(probes[i].to, probe->to, sizeof probe->to);
    }
    const history_desc desc = {.comm = self->job->comm,
                               .output = self->loop->output,
                               .probes = probes,
                               .probe_count = system->reading_count,
                               .frames = frames,
                               .samples_left = left.steps < 0 ? -1 : left.steps + (restored <= 0),
                               .end = left.end,
                               .samples_done = restored > 0 ? self->state.now.steps + 1 : 0,
                               .time = self->state.now.time,
                               .frames_restored = restored > 0 ? restored : 0};
    const hw_status status = history_create(&desc, &self->history);
    free(probes);
    return status;
}

static hw_status join_restored_state(equations_attempt *self)
{
    const equation_system *system = &self->system;
    const evolution_clock *now = &self->state.now;
    if (system->steps >= 0 ? now->steps > system->steps : now->time * (1 - 1e-13) > system->end)
        return run_file_error(
            system->file, system->steps >= 0 ? "time.steps" : "time.end",
            "is already behind %s, which has reached t = %.15g (step %lld). A resumed run can only end later.",
            self->job->output, now->time, (long long)now->steps);
    self->first_step = self->state.surveyed_steps = now->steps;
    self->state.is_kept = false;
    return survey_take(&self->state, now->time);
}

hw_status equations_start(void *context, hw_index restored, hw_index *frames)
{
    equations_attempt *self = context;
    const equation_system *system = &self->system;
    evolution *state = &self->state;
    run_remainder left;
    if (restored >= 0) HW_TRY(join_restored_state(self));
    HW_TRY(frames_count(state, &left));
    if (system->end < 0) HW_TRY(system_check_tables(system, evolution_chooses_steps(state) ? 0 : left.end));
    *frames = (restored > 0 ? restored : 0) + left.frames;
    if (system->step == 0 || system->method == METHOD_ADAPTIVE)
        HW_TRY(accuracy_check_resumed(self->loop, (accuracy_key){"time.accuracy", system->default_accuracy, true},
                                      state->now.steps > 0, left.frames > 0));
    HW_TRY(create_history(self, restored, *frames, left));
    if (left.steps > 0) HW_TRY(pass_prepare(&state->step, left.steps * evolution_substeps(state)));
    if (restored < 0) HW_TRY(fixed_steps_begin(state, frames_next_time(system, 0)));
    const double cells = system_cell_count(system);
    self->loop->total = left.steps < 0 ? 0 : (double)(state->now.steps + left.steps) * cells;
    self->loop->batch = batch_first(state->step.stencil ? hw_stencil_depth(state->step.stencil) : 1,
                                    2e-9 * cells * system->field_count / self->job->ranks,
                                    cells * (double)(state->carried_count * hw_type_size(system->type)));
    equations_update_loop(self, state->now.steps == 0);
    return HW_OK;
}

void equations_release(void *context)
{
    equations_attempt *self = context;
    history_destroy(self->history);
    free(self->sample);
    free(self->series);
    evolution_release(&self->state);
    system_release(&self->system);
}
