/* Equations on the run loop: batches of steps. */
#include "equations/run.h"

#include <math.h>

/* Where the steps left are unknown, progress is the work so far, and its total is extrapolated. */
void equations_update_loop(equations_attempt *self, bool is_at_frame)
{
    const equation_system *system = &self->system;
    const evolution_clock *now = &self->state.now;
    run_loop *loop = self->loop;
    loop->done = (double)now->steps * system_cell_count(system);
    if (evolution_chooses_steps(&self->state) && system->steps < 0 && now->time > 0)
        loop->total = loop->done * system->end / now->time;
    loop->finished = frames_is_end(system, now->time, now->steps);
    loop->frame_due = (is_at_frame || loop->finished) && !now->is_framed;
}

static bool is_batch_over(const equations_attempt *self, hw_index steps, hw_index wanted)
{
    if (!evolution_chooses_steps(&self->state)) return steps >= wanted;
    bool is_late = MPI_Wtime() - self->loop->stops.batch_started > BATCH_SECONDS;
    MPI_Bcast(&is_late, 1, MPI_C_BOOL, 0, self->job->comm);
    return is_late;
}

/* Chosen steps are cut by nothing but the frames, so that the batches leave no trace in them. */
static hw_status advance(void *context, hw_index *steps)
{
    equations_attempt *self = context;
    const equation_system *system = &self->system;
    evolution *state = &self->state;
    const double until = fmin(frames_next_time(system, state->now.time), state->pole),
                 left = (self->loop->total - self->loop->done) / system_cell_count(system);
    const hw_index wanted =
        evolution_chooses_steps(state) ? 1 : batch_steps(&self->loop->batch, (hw_index)(left + 0.5));
    do {
        hw_index count = system->method == METHOD_ADAPTIVE ? 1 : wanted - *steps;
        HW_TRY(system->method == METHOD_ADAPTIVE ? adaptive_take(state, until)
                                                 : fixed_steps_take(state, until, &count));
        if (system->reading_count > 0) history_add(self->history, state->samples, count);
        if (state->now.time >= state->pole * (1 - 1e-6))
            return survey_report_blow_up(state, state->pole_field,
                                         "A term in t of its equation or its walls is infinite at that time.");
        *steps += count;
        equations_update_loop(self, state->now.time == until);
    } while (!self->loop->frame_due && !is_batch_over(self, *steps, wanted));
    return system->end < 0 && evolution_chooses_steps(state) ? system_check_tables(system, state->now.time) : HW_OK;
}

const run_methods equations_run = {
    .bytes = sizeof(equations_attempt),
    .unit = "cell updates",
    .set_up = equations_set_up,
    .start = equations_start,
    .advance = advance,
    .measure = equations_measure,
    .report = equations_report,
    .release = equations_release,
};
