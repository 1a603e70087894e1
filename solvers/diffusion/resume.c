/* Joining a run to what an earlier attempt saved. */
#include "diffusion/inputs/fill.h"
#include "diffusion/run.h"
#include "program/allocate.h"

#include <stdlib.h>
#include <string.h>

/* The offsets are those in the raw state of 0.1.0. */
hw_status run_add_saved_values(run *self)
{
    saved_state *saved = &self->saved;
    heat_totals *heat = &saved->totals;
    const hw_value values[] = {
        {0, "time", HW_F64, 1, &saved->time, HW_VALUE_WAS_RAW, 0},
        {0, "steps", HW_I64, 1, &saved->steps, HW_VALUE_WAS_RAW, 8},
        {0, "flags", HW_I64, 1, &saved->flags, HW_VALUE_WAS_RAW, 16},
        {0, "heat.inflows", HW_F64, sizeof heat->inflows / sizeof(double), heat->inflows, HW_VALUE_WAS_RAW, 24},
        {0, "heat.initial", HW_F64, 1, &heat->initial_heat, HW_VALUE_WAS_RAW, 192},
        {0, "iterations", HW_I64, 1, &heat->iterations, HW_VALUE_WAS_RAW, 200},
        {0, "residual", HW_F64, 1, &heat->residual, HW_VALUE_WAS_RAW, 208},
        {0},
    };
    return run_add_values(self->loop, values);
}

/* Move to where a restored run stands in this plan. */
static hw_status join_plan(run *self)
{
    time_plan *plan = &self->plan;
    if (!plan_resume_at(plan, self->saved.time, &self->step))
        return run_file_error(self->problem.file, self->problem.steps >= 0 ? "time.steps" : "time.end",
                              "is already behind %s, which has reached t = %.15g (step %lld). A resumed run can only "
                              "end later.",
                              self->job->output, self->saved.time, (long long)self->saved.steps);
    const hw_index first_due = self->step + ((self->saved.flags & SAVED_FRAMED) || self->step == plan->split_step);
    while (self->frame < plan->frames && plan_frame_step(plan, self->frame) < first_due) self->frame++;
    self->first_step = self->saved.steps;
    return HW_OK;
}

/* For free(). A probe that the earlier run file lacks has no series there, and so needs no mark. */
static bool *find_moved_probes(const run *self)
{
    const heat_problem *problem = &self->problem;
    bool *moved = allocate(problem->probe_count, sizeof *moved);
    const char *text = hw_output_restored_run_file(self->loop->output);
    run_file *earlier = NULL;
    if (!text || run_file_parse(self->job->output, text, &earlier) != HW_OK) return moved;
    for (int probe = 0; probe < problem->probe_count; probe++) {
        const char *key = problem->probes[probe].key;
        double was[3] = {0}, is[3] = {0};
        if (geometry_read_point(&problem->shape, earlier, key, was) != HW_OK) continue;
        if (geometry_read_point(&problem->shape, problem->file, key, is) != HW_OK) continue;
        for (int axis = 0; axis < 3; axis++) moved[probe] |= was[axis] != is[axis];
    }
    run_file_destroy(earlier);
    return moved;
}

/* The first frame brings a sample, and so does each step. `restored` counts frames, and is -1 in a fresh run. */
static hw_status create_history(run *self, hw_index restored, hw_index frames, bool leave_output)
{
    const heat_problem *problem = &self->problem;
    const bool sampled = !(self->saved.flags & SAVED_INTEGRATED);
    const bool between_frames = restored > 0 && !(self->saved.flags & SAVED_FRAMED);
    if (sampled && between_frames) HW_TRY(run_read_probes(self));
    history_probe *followed = allocate(problem->probe_count, sizeof *followed);
    for (int probe = 0; probe < problem->probe_count; probe++) {
        followed[probe].name = problem->probes[probe].name;
        memcpy(followed[probe].place, problem->probes[probe].at, sizeof followed->place);
    }
    bool *moved = sampled ? find_moved_probes(self) : NULL;
    const history_desc desc = {.comm = self->job->comm,
                               .output = self->loop->output,
                               .probes = followed,
                               .probe_count = problem->probe_count,
                               .frames = frames,
                               .samples_left = self->plan.steps - self->step + (restored <= 0),
                               .samples_done = restored > 0 ? self->saved.steps + 1 : 0,
                               .time = self->saved.time,
                               .frames_restored = restored > 0 ? restored : 0,
                               .moved = moved,
                               .reading = sampled && between_frames ? self->samples : NULL,
                               .leave_output = leave_output};
    const hw_status status = history_create(&desc, &self->history);
    free(followed);
    free(moved);
    return status;
}

/* The balance works out a constant source's heat from the time, and the stored heat from the initial content. Release
 * 0.1.0 took both from values at the cells' centres. Correct for the change, so that the totals so far stay the same.
 */
static hw_status rebase_balance(run *self, hw_field *sampled)
{
    const heat_problem *problem = &self->problem;
    heat_totals *totals = &self->saved.totals;
    double range[2], was, is;
    if (quantity_is_integrated(&problem->capacity) || (self->material.cuts && problem->capacity.formula)) {
        HW_TRY(fill_cells(&problem->capacity, &problem->shape, HW_MEAN_CENTRE, NULL, sampled, range));
        HW_TRY(hw_field_dot(self->u, sampled, &was));
        HW_TRY(run_summarise(self));
        HW_TRY(balance_content(&self->heat, self->u, self->summary.sum, &is));
        totals->initial_heat += is - was;
    }
    if (!quantity_is_integrated(&problem->source) || problem->source.uses[TIME]) return HW_OK;
    hw_summary source;
    hw_sum increments[INFLOWS] = {0};
    HW_TRY(fill_cells(&problem->source, &problem->shape, HW_MEAN_CENTRE, NULL, sampled, range));
    HW_TRY(hw_field_summarise(sampled, &source));
    const double excess = self->saved.time * (source.sum - self->heat.steady_source);
    if (self->job->rank == 0) hw_sum_add(&increments[INFLOW_SOURCE], &excess, 1);
    heat_totals_add(totals, self->job->comm, increments);
    return HW_OK;
}

/* For a restart point of 0.1.0 that has work left. u and the totals are restored, and nothing has been measured. */
static hw_status take_over_from_sampling(run *self)
{
    self->saved.flags |= SAVED_INTEGRATED;
    if (self->saved.time == 0) return HW_OK;
    hw_field *sampled;
    HW_TRY(hw_field_create(self->grid, "values at centres", HW_F64, 0, &sampled));
    const hw_status status = rebase_balance(self, sampled);
    hw_field_destroy(sampled);
    return status;
}

/* A file of 0.1.0 has no checksum of a frame's time, but has one of the time in the frame's state. For rank 0. */
static hw_status check_frame_times(const run *self, hw_index frames)
{
    for (hw_index frame = 0; frame < frames; frame++) {
        double time;
        HW_TRY(hw_output_restored_value(self->loop->output, "time", frame, &time));
        HW_TRY(run_check_restored(self->loop, "time", frame, time, 1e-12 * time));
    }
    return HW_OK;
}

hw_status run_resume(run *self, hw_index restored, hw_index *frames)
{
    const solver_job *job = self->job;
    if (restored < 0) self->saved.flags = SAVED_INTEGRATED;
    if (restored >= 0) HW_TRY(join_plan(self));
    const hw_index frames_left = self->plan.frames - self->frame;
    *frames = (restored > 0 ? restored : 0) + frames_left;

    /* Only the outputs of 0.1.0 have no log. One with nothing left to do is left so. */
    int lacks_log = restored >= 0 && !hw_output_restored_log(self->loop->output);
    MPI_Bcast(&lacks_log, 1, MPI_INT, 0, job->comm);
    if (lacks_log) HW_TRY(hw_error_agree(job->comm, job->rank == 0 ? check_frame_times(self, restored) : HW_OK));
    HW_TRY(create_history(self, restored, *frames, lacks_log && frames_left == 0));
    if (frames_left == 0) return HW_OK;
    if (lacks_log && job->rank == 0 && !job->quiet)
        fprintf(stderr,
                "%s was written by halowave 0.1.0. From t = %g it goes on with inputs integrated over cells and steps "
                "rather than sampled.\n",
                job->output, self->saved.time);
    return self->saved.flags & SAVED_INTEGRATED ? HW_OK : take_over_from_sampling(self);
}
