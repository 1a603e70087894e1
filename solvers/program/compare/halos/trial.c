#include "program/compare/halos/trial.h"

#include "program/allocate.h"
#include "program/commands/launch.h"
#include "program/commands/solvers.h"

#include <halowave/output.h>
#include <stdlib.h>

/* Deep halos need some steps to show their gain, so a trial has this many unless they take too long. */
enum { UNTIMED_STEPS = 2, WANTED_STEPS = 64, LEAST_ITERATIONS = 8 };
static const double LONGEST_SECONDS = 0.5;

typedef struct {
    solver_job team;
    const trial_methods *methods;
    void *problem;
    trial_length length;
    double wanted_seconds; /* only while the length is being found */
    trial_outcome outcome;
} trial;

static hw_status set_number(hw_options *options, const char *key, hw_index number)
{
    char text[24];
    snprintf(text, sizeof text, "%lld", (long long)number);
    return hw_options_set(options, key, number > 0 ? text : "auto");
}

/* However short a trial is, it gets the machine code that a long run would. */
static hw_status tune(const solver_job *job, trial_choice choice, hw_options **options)
{
    HW_TRY(hw_options_create(options));
    HW_TRY(solver_tune(job->file, *options));
    if (choice.ranks < job->ranks) HW_TRY(hw_options_set(*options, "layout", "auto"));
    if (!run_file_is(job->file, "tuning.compile", "never")) HW_TRY(hw_options_set(*options, "compile", "always"));
    HW_TRY(set_number(*options, "threads", job->threads));
    HW_TRY(set_number(*options, "depth", choice.depth));
    return hw_options_set(*options, "overlap", choice.overlaps ? "on" : "off");
}

static void survey_nodes(const solver_job *team, trial_outcome *outcome)
{
    MPI_Comm node;
    int rank, threads;
    MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank);
    MPI_Allreduce(&team->threads, &threads, 1, MPI_INT, MPI_SUM, node);
    int counts[2] = {rank == 0, threads > launch_node_cores(node)};
    MPI_Comm_free(&node);
    MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT, MPI_SUM, team->comm);
    outcome->nodes = counts[0];
    outcome->oversubscribed = counts[1] > 0;
}

/* For how long this thread has been ready to run while others had the cores; 0 if the kernel does not say. */
static double queued_time(void)
{
    double running, queued = 0;
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    if (file && fscanf(file, "%lf %lf", &running, &queued) != 2) queued = 0;
    if (file) fclose(file);
    return 1e-9 * queued;
}

static trial_state state_of(const trial *self)
{
    return self->methods->state(self->problem);
}

static hw_status take(const trial *self, hw_index steps)
{
    return steps > 0 && !state_of(self).finished ? self->methods->advance(self->problem, steps) : HW_OK;
}

/* The same on all ranks. */
static double seconds_since(const trial *self, double begin)
{
    double seconds = MPI_Wtime() - begin;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, self->team.comm);
    return seconds;
}

/* An adaptive step may cost far more than those before it, so the batches grow slowly. A solve starts afresh with
 * each batch, which has a cost of its own. */
static hw_status take_until_long_enough(const trial *self, hw_index first, double begin)
{
    for (trial_state now = state_of(self); !now.finished; now = state_of(self)) {
        const double seconds = seconds_since(self, begin);
        const hw_index done = now.steps - first;
        if (done > 0 && seconds > (done < WANTED_STEPS ? LONGEST_SECONDS : self->wanted_seconds)) break;
        HW_TRY(take(self, (now.kind == STEPS_OF_A_SOLVE ? LEAST_ITERATIONS : 1) +
                              done / (now.kind == STEPS_ADAPTIVE ? 8 : 2)));
    }
    return HW_OK;
}

static hw_status take_digest(trial *self)
{
    trial_outcome *outcome = &self->outcome;
    hw_field *field;
    for (int position = 0; (field = self->methods->field(self->problem, position)); position++) {
        uint64_t checksum;
        hw_summary summary;
        HW_TRY(hw_field_checksum(field, &checksum));
        HW_TRY(hw_field_summarise(field, &summary));
        outcome->checksum = 31 * outcome->checksum + checksum;
        if (position == 0) outcome->summary = summary;
        if (summary.nonfinite > 0)
            return hw_error_set(HW_ERR_FAILED,
                                "the solution has blown up: by t = %g, %lld cells of %s are infinite or NaN.",
                                outcome->state.time, (long long)summary.nonfinite, hw_field_name(field));
    }
    return HW_OK;
}

static hw_status time_steps(trial *self)
{
    const trial_length length = self->length;
    const bool is_sized = self->wanted_seconds == 0;
    trial_outcome *outcome = &self->outcome;
    double begin = MPI_Wtime();
    HW_TRY(self->methods->set_up(self->problem, &self->team,
                                 is_sized && !length.whole_run ? length.untimed + length.timed : 0));
    if (state_of(self).kind == STEPS_OF_A_SOLVE) self->length.untimed = 0;
    HW_TRY(take(self, self->length.untimed));
    const trial_state before = state_of(self);
    outcome->queued_seconds = -queued_time();
    outcome->set_up_seconds = seconds_since(self, begin);
    outcome->processor_seconds = -rounds_processor_time();
    begin = MPI_Wtime();
    HW_TRY(length.timed > 0 ? take(self, length.timed) : take_until_long_enough(self, before.steps, begin));
    outcome->seconds = seconds_since(self, begin);
    outcome->processor_seconds += rounds_processor_time();
    outcome->queued_seconds += queued_time();
    MPI_Allreduce(MPI_IN_PLACE, &outcome->queued_seconds, 1, MPI_DOUBLE, MPI_MAX, self->team.comm);
    outcome->state = state_of(self);
    outcome->state.steps -= before.steps;
    outcome->state.iterations -= before.iterations;
    return take_digest(self);
}

static hw_status make_on_team(const solver_job *job, trial_choice choice, trial *self)
{
    hw_options *options = NULL;
    hw_status status = hw_error_agree(self->team.comm, tune(job, choice, &options));
    self->team.options = options;
    if (status == HW_OK) {
        survey_nodes(&self->team, &self->outcome);
        self->problem = allocate(1, self->methods->bytes);
        status = time_steps(self);
        self->methods->release(self->problem);
        free(self->problem);
    }
    hw_options_destroy(options);
    return status;
}

static hw_status make(const solver_job *job, trial_choice choice, trial *self)
{
    self->methods = job->solver->trial;
    self->team = *job;
    self->team.file = choice.file;
    self->team.ranks = choice.ranks;
    const bool takes_part = job->rank < choice.ranks;
    MPI_Comm_split(job->comm, takes_part ? 0 : MPI_UNDEFINED, job->rank, &self->team.comm);
    const hw_status status = takes_part ? make_on_team(job, choice, self) : HW_OK;
    if (takes_part) MPI_Comm_free(&self->team.comm);
    if (choice.ranks < job->ranks) rounds_wait_asleep(job->comm);
    HW_TRY(hw_error_agree(job->comm, status));
    MPI_Bcast(&self->outcome, sizeof self->outcome, MPI_BYTE, 0, job->comm);
    return HW_OK;
}

hw_status halo_trial_make(const solver_job *job, trial_choice choice, trial_length length, trial_outcome *outcome)
{
    trial self = {.length = length};
    const hw_status status = make(job, choice, &self);
    *outcome = self.outcome;
    return status;
}

/* A stencil shares its steps evenly among its exchanges, so 17 steps at a depth of 16 would go as 9 and 8. */
static hw_index whole_rounds(hw_index steps)
{
    hw_index unit = 1;
    while (2 * unit <= steps && unit < WANTED_STEPS) unit *= 2;
    return steps / unit * unit;
}

hw_status halo_trial_size(const solver_job *job, hw_index steps, double seconds, trial_length *length,
                          trial_outcome *outcome)
{
    const trial_choice choice = {job->file, job->ranks, true, 0};
    trial self = {.length = {UNTIMED_STEPS, steps, false}, .wanted_seconds = seconds};
    HW_TRY(make(job, choice, &self));
    if (self.outcome.state.steps == 0) { /* the run is so short that all its steps are needed */
        self = (trial){.length = {0, steps, false}, .wanted_seconds = seconds};
        HW_TRY(make(job, choice, &self));
    }
    *outcome = self.outcome;
    *length = (trial_length){self.length.untimed, outcome->state.steps, outcome->state.finished};
    if (steps == 0 && !length->whole_run && outcome->state.depth > 1) length->timed = whole_rounds(length->timed);
    if (length->timed > 0) return HW_OK;
    if (outcome->state.kind == STEPS_OF_A_SOLVE)
        return run_file_error(job->file, "time.scheme", "needs no iteration here, which leaves nothing to compare.");
    return run_file_error(job->file, run_file_find(job->file, "time.steps") ? "time.steps" : "time.end",
                          "leaves nothing to compare.");
}
