/* Joining a run to what an earlier attempt saved. */
#include "diffusion/identity.h"
#include "diffusion/linear/linear.h"
#include "diffusion/run.h"
#include "program/allocate.h"
#include "program/run/accuracy.h"
#include "program/run_file/grid.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* The offsets are those in the raw state of 0.1.0. */
hw_status run_add_saved_values(run *self)
{
    saved_state *saved = &self->saved;
    heat_totals *heat = &saved->totals;
    const hw_value values[] = {
        {0, "time", HW_F64, 1, &saved->time, HW_VALUE_WAS_RAW, 0},
        {0, "steps", HW_I64, 1, &saved->steps, HW_VALUE_WAS_RAW, 8},
        {0, "flags", HW_I64, 1, &saved->flags, HW_VALUE_WAS_RAW, 16},
        {0, "heat.inflows", HW_F64, 3 * INFLOWS, heat->inflows, HW_VALUE_WAS_RAW, 24},
        {0, "heat.initial", HW_F64, 1, &heat->initial_heat, HW_VALUE_WAS_RAW, 192},
        {0, "iterations", HW_I64, 1, &heat->iterations, HW_VALUE_WAS_RAW, 200},
        {0, "residual", HW_F64, 1, &heat->residual, HW_VALUE_WAS_RAW, 208},
        {0},
    };
    HW_TRY(run_add_values(self->loop, values));
    for (int which = 0; which < SAVED_RESULTS; which++) {
        self->results[which] = NAN;
        const hw_value result = {0, run_result_names[which], HW_F64, 1, &self->results[which], HW_VALUE_OPTIONAL, 0};
        HW_TRY(run_add_values(self->loop, (const hw_value[]){result, {0}}));
    }
    if (self->problem.is_linear_box) return HW_OK;
    step_memory *memory = &saved->memory;
    const hw_value more[] = {
        {0, "heat.more", HW_F64, 3 * (balance_account_count(&self->problem) - INFLOWS), heat->inflows[INFLOWS], 0, 0},
        {0, "step.next", HW_F64, 1, &memory->step, 0, 0},
        {0, "step.after_break", HW_F64, 1, &memory->step_after_break, 0, 0},
        {0, "step.longest", HW_F64, 1, &memory->longest, 0, 0},
        {0, "range", HW_F64, 2, memory->range, 0, 0},
        {0, "source.negligible", HW_F64, 1, &saved->negligible_source, HW_VALUE_OPTIONAL, 0},
        {0},
    };
    return run_add_values(self->loop, more);
}

/* False if the restored state is past the end. */
static bool join_chosen_steps(run *self)
{
    const time_plan *plan = &self->plan;
    const bool is_framed = self->saved.flags & SAVED_FRAMED;
    self->step = self->saved.steps;
    if (!run_goes_by_time(self)) {
        self->frame = self->step < plan->steps ? self->step > 0 || is_framed : plan->frames - !is_framed;
        return self->step <= plan->steps;
    }
    const double time = self->saved.time * (1 + (is_framed ? PLAN_ROUNDING : -PLAN_ROUNDING));
    while (self->frame < plan->frames && plan_frame_time(plan, self->frame) < time + (is_framed && time == 0) * DBL_MIN)
        self->frame++;
    return self->saved.time * (1 - PLAN_ROUNDING) <= plan->end;
}

static bool join_planned_steps(run *self)
{
    time_plan *plan = &self->plan;
    if (!plan_resume_at(plan, self->saved.time, &self->step)) return false;
    const hw_index first_due = self->step + ((self->saved.flags & SAVED_FRAMED) || self->step == plan->split_step);
    while (self->frame < plan->frames && plan_frame_step(plan, self->frame) < first_due) self->frame++;
    return true;
}

/* Move to where a restored run stands in this plan. Its u is NaN outside the body. */
static hw_status join_plan(run *self)
{
    self->first_step = self->saved.steps;
    self->is_blanked = true;
    if (self->problem.chooses_steps ? join_chosen_steps(self) : join_planned_steps(self)) return HW_OK;
    return run_file_error(self->problem.file, self->problem.steps >= 0 ? "time.steps" : "time.end",
                          "is already behind %s, which has reached t = %.15g (step %lld). A resumed run can only "
                          "end later.",
                          self->job->output, self->saved.time, (long long)self->saved.steps);
}

/* For free(). A probe that the earlier run file lacks has no series there, and so needs no mark. */
static bool *find_moved_probes(const run *self)
{
    const heat_problem *problem = &self->problem;
    bool *moved = allocate(problem->probes.count, sizeof *moved);
    const char *text = hw_output_restored_run_file(self->loop->output);
    run_file *earlier = NULL;
    if (!text || run_file_parse(self->job->output, text, &earlier) != HW_OK) return moved;
    for (int probe = 0; probe < problem->probes.point_count; probe++) {
        const char *key = problem->probes.points[probe].key;
        double was[3] = {0}, is[3] = {0};
        if (run_file_point(earlier, key, problem->shape.dimensions, was) != HW_OK) continue;
        if (run_file_point(problem->file, key, problem->shape.dimensions, is) != HW_OK) continue;
        for (int axis = 0; axis < 3; axis++) moved[problem->probes.points[probe].column] |= was[axis] != is[axis];
    }
    run_file_destroy(earlier);
    return moved;
}

/* For free(). No point has an infinite coordinate, so that marks a statistic, which a hash of its text defines. */
static history_probe *describe_probes(const heat_problem *problem)
{
    const probe_list *probes = &problem->probes;
    history_probe *followed = allocate(probes->count, sizeof *followed);
    for (int column = 0; column < probes->count; column++) followed[column].name = probes->names[column];
    for (const probe_point *next = probes->points; next < probes->points + probes->point_count; next++)
        memcpy(followed[next->column].place, next->at, sizeof next->at);
    for (const probe_statistic *next = probes->statistics; next < probes->statistics + probes->statistic_count;
         next++) {
        char *text = identity_of_statistic(problem, next);
        followed[next->column].place[0] = INFINITY;
        followed[next->column].place[1] = (double)crc32(0, (const Bytef *)text, (uInt)strlen(text));
        free(text);
    }
    return followed;
}

/* The first frame brings a sample, and so does each step. `restored` counts frames, and is -1 in a fresh run. */
static hw_status create_history(run *self, hw_index restored, hw_index frames, bool leave_output)
{
    const heat_problem *problem = &self->problem;
    const bool sampled = !(self->saved.flags & SAVED_INTEGRATED);
    const bool between_frames = restored > 0 && !(self->saved.flags & SAVED_FRAMED);
    if (sampled && between_frames) HW_TRY(run_read_probes(self));
    history_probe *followed = describe_probes(problem);
    bool *moved = sampled ? find_moved_probes(self) : NULL;
    const history_desc desc = {.comm = self->job->comm,
                               .output = self->loop->output,
                               .probes = followed,
                               .probe_count = problem->probes.count,
                               .frames = frames,
                               .samples_left =
                                   run_goes_by_time(self) ? -1 : self->plan.steps - self->step + (restored <= 0),
                               .end = self->plan.end,
                               .samples_done = restored > 0 ? self->saved.steps + 1 : 0,
                               .time = self->saved.time,
                               .frames_restored = restored > 0 ? restored : 0,
                               .moved = moved,
                               .reading = sampled && between_frames ? self->series : NULL,
                               .leave_output = leave_output};
    const hw_status status = history_create(&desc, &self->history);
    free(followed);
    free(moved);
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

static hw_status check_accuracy(const run *self, bool has_work)
{
    const heat_problem *problem = &self->problem;
    if (problem->scheme == SCHEME_EXPLICIT) return HW_OK;
    const accuracy_key bound = problem->scheme == SCHEME_ADAPTIVE
                                   ? (accuracy_key){"time.accuracy", DEFAULT_ACCURACY, true}
                                   : (accuracy_key){"time.tolerance", problem->tolerance, false};
    return accuracy_check_resumed(self->loop, bound, self->saved.steps > 0, has_work);
}

hw_status run_resume(run *self, hw_index restored, hw_index *frames)
{
    const solver_job *job = self->job;
    if (restored < 0) self->saved.flags = SAVED_INTEGRATED;
    if (restored >= 0) HW_TRY(join_plan(self));
    const hw_index frames_left = self->plan.frames - self->frame;
    *frames = (restored > 0 ? restored : 0) + frames_left;
    HW_TRY(check_accuracy(self, frames_left > 0));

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
    const bool was_sampled = !(self->saved.flags & SAVED_INTEGRATED);
    self->saved.flags |= SAVED_INTEGRATED;
    return was_sampled && self->saved.time > 0 ? linear_take_over_from_sampling(self->scheme) : HW_OK;
}
