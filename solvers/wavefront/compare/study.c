/* The first round lists the trials as it makes them, and each later round makes them all again. */
#include "wavefront/compare/study.h"

#include "program/allocate.h"
#include "program/commands/solvers.h"
#include "program/run/progress.h"
#include "wavefront/compare/forecast.h"
#include "wavefront/compare/spread.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TRIALS = 64, TALLEST_BLOCK = 1 << 16 };

typedef enum { SERIAL_TEAM, RANK_TEAM, THREAD_TEAM, TEAMS } team_kind;

typedef struct {
    const solver_job *job;
    wavefront_problem problem;
    study_settings settings;
    findings *found;
    outcome serial;
    int round, first_row[TEAMS], end_row[TEAMS]; /* the rows are those of rank 0 */
    trial_times *times;                          /* by row */
    double serial_seconds, serial_processor_seconds;
    bool crosses_nodes;
    int trials_made;
    progress bar;
} study;

hw_status study_read(const run_file *file, study_settings *settings)
{
    if (run_file_find(file, "compare.latency")) HW_TRY(run_file_positive(file, "compare.latency", &settings->latency));
    return rounds_read(file, &settings->rounds);
}

static hw_status check_agreement(const study *self, const team *team, hw_wave_schedule schedule, const outcome *made)
{
    if (self->job->rank != 0 ||
        (made->checksum == self->serial.checksum && made->answer.bits == self->serial.answer.bits &&
         made->progress.sweeps == self->serial.progress.sweeps))
        return HW_OK;
    return hw_error_set(HW_ERR_FAILED,
                        "%s with block %lld on %d ranks x %d threads left other cells than serial; the values "
                        "are %s and %s. Please report this.",
                        wavefront_schedule_names[schedule], (long long)made->report.block, team->ranks, team->threads,
                        made->answer.text, self->serial.answer.text);
}

/* Every speed-up divides the serial time, so that must not count time in which other programs had the processor. */
static hw_status time_trial(study *self, const team *team, int row, hw_wave_schedule schedule, hw_index block,
                            outcome *made)
{
    HW_TRY(trial_run(&self->problem, team, schedule, block, made));
    if (row == 0 && self->times[0].count == 0) self->serial = *made;
    HW_TRY(hw_error_agree(team->comm, check_agreement(self, team, schedule, made)));
    if (self->job->rank != 0) return HW_OK;
    double seconds = made->report.seconds;
    if (row == 0) {
        self->serial_seconds += seconds;
        self->serial_processor_seconds += seconds = fmin(seconds, made->processor_seconds);
    }
    trial_times *times = &self->times[row];
    double *trial =
        self->round == 0 && times->count == 0 ? findings_add(self->found, TRIALS) : self->found->rows[TRIALS][row];
    if (times->count == 0 || seconds < trial[TRIAL_SECONDS]) {
        trial[TRIAL_SECONDS] = seconds;
        trial[TRIAL_WAITING] = made->report.waiting;
    }
    times->seconds[times->count++] = seconds;
    progress_update(&self->bar, ++self->trials_made);
    return HW_OK;
}

/* `block` is 0 for auto, and becomes the one that was used. */
static hw_status add_trial(study *self, const team *team, hw_wave *model, hw_wave_schedule schedule, hw_index *block)
{
    const int row = self->found->count[TRIALS];
    outcome made;
    HW_TRY(time_trial(self, team, row, schedule, *block, &made));
    const hw_wave_report *report = &made.report;
    hw_wave_forecast forecast = {
        .schedule = schedule, .ranks = team->ranks, .threads = team->threads, .block = report->block};
    HW_TRY(forecast_whole(&self->problem, report->cells, model, &forecast));
    if (self->job->rank == 0) {
        double *trial = self->found->rows[TRIALS][row];
        trial[TRIAL_SCHEDULE] = schedule;
        trial[TRIAL_RANKS] = (double)report->ranks;
        trial[TRIAL_THREADS] = (double)report->threads;
        trial[TRIAL_BLOCK] = (double)report->block;
        trial[TRIAL_AUTO] = *block == 0;
        trial[TRIAL_PREDICTED] = forecast.seconds;
        trial[TRIAL_MESSAGES] = (double)(report->messages + report->synchronisations);
    }
    *block = report->block;
    return HW_OK;
}

static hw_index length_of(const study *self, const hw_wave *model)
{
    const hw_wave_tiling tiling = hw_wave_describe(model);
    return tiling.pipeline_axis == HW_AXIS_OF_SWEEPS ? self->problem.sweeps : tiling.length;
}

/* Powers of two up to one block for everything, and the run file's own. */
static hw_status add_parallel_trials(study *self, const team *team, hw_wave *model)
{
    const hw_index own = self->problem.desc.block, length = length_of(self, model);
    HW_TRY(add_trial(self, team, model, HW_WAVE_FINE, &(hw_index){1}));
    for (hw_index block = 1; block == 1 || block / 2 < length; block *= 2) {
        if (own > block / 2 && own < block) HW_TRY(add_trial(self, team, model, HW_WAVE_COARSE, &(hw_index){own}));
        hw_index used = block;
        if (block <= TALLEST_BLOCK || block == own) HW_TRY(add_trial(self, team, model, HW_WAVE_COARSE, &used));
        if (used < block) break; /* nothing taller fits */
    }
    HW_TRY(add_trial(self, team, model, HW_WAVE_COARSE, &(hw_index){0}));
    for (int schedule = HW_WAVE_SPMD; schedule <= HW_WAVE_TILES && team->threads > 1; schedule++)
        HW_TRY(add_trial(self, team, model, (hw_wave_schedule)schedule, &(hw_index){0}));
    return HW_OK;
}

/* The team that has all the ranks is the one that is drawn, and projected from. */
static team_kind main_team(const study *self)
{
    return self->job->ranks > 1 ? RANK_TEAM : THREAD_TEAM;
}

static hw_status list_trials(study *self, const team *team, team_kind kind)
{
    wavefront_problem modelled = self->problem;
    modelled.desc.schedule = HW_WAVE_COARSE;
    modelled.desc.block = 0;
    hw_wave *model;
    HW_TRY(wavefront_create(&modelled, team->comm, team->options, &model));
    self->first_row[kind] = self->found->count[TRIALS];
    hw_status status = kind == SERIAL_TEAM ? add_trial(self, team, model, HW_WAVE_SERIAL, &(hw_index){0})
                                           : add_parallel_trials(self, team, model);
    self->end_row[kind] = self->found->count[TRIALS];
    if (status == HW_OK && kind == main_team(self)) {
        MPI_Bcast(&self->serial.report.cells, 1, MPI_DOUBLE, 0, team->comm);
        const forecast_network network = {self->settings.latency, self->crosses_nodes, self->job->rank == 0};
        status = forecast_project(&self->problem, self->serial.report.cells, model, network, self->found);
        if (status == HW_OK)
            status = hw_error_agree(
                team->comm, self->job->rank == 0 ? forecast_describe(&self->problem, model, self->found) : HW_OK);
    }
    hw_wave_destroy(model);
    return status;
}

static hw_status repeat_trials(study *self, const team *team, team_kind kind)
{
    int rows[2] = {self->first_row[kind], self->end_row[kind]};
    MPI_Bcast(rows, 2, MPI_INT, 0, team->comm);
    for (int row = rows[0]; row < rows[1]; row++) {
        findings_row trial;
        if (self->job->rank == 0) memcpy(trial, self->found->rows[TRIALS][row], sizeof trial);
        MPI_Bcast(trial, FINDINGS_COLUMNS, MPI_DOUBLE, 0, team->comm);
        HW_TRY(time_trial(self, team, row, (hw_wave_schedule)trial[TRIAL_SCHEDULE], (hw_index)trial[TRIAL_BLOCK],
                          &(outcome){0}));
    }
    return HW_OK;
}

/* Fine, the fastest block, and a block so tall that fill and drain are plain to see. */
static hw_status add_timelines(study *self, const team *team, team_kind kind)
{
    findings_row *trials = self->found->rows[TRIALS];
    const int fine = self->first_row[kind];
    int rows[3] = {fine, fine + 1, fine + 1}, last = fine + 1;
    while (last < self->end_row[kind] && !trials[last][TRIAL_AUTO]) last++;
    for (int row = fine + 1; row <= last && row < self->end_row[kind]; row++) {
        if (trials[row][TRIAL_SECONDS] < trials[rows[1]][TRIAL_SECONDS]) rows[1] = row;
        if (row < last && 3 * trials[row][TRIAL_BLOCK] <= trials[last - 1][TRIAL_BLOCK]) rows[2] = row;
    }
    MPI_Bcast(rows, 3, MPI_INT, 0, team->comm);
    for (int at = 0; at < (rows[2] == rows[1] ? 2 : 3); at++)
        HW_TRY(trial_trace(&self->problem, team, self->found, rows[at],
                           forecast_runs(&self->problem, self->serial.report.cells)));
    return HW_OK;
}

typedef hw_status team_task(study *self, const team *team, team_kind kind);

/* A recurrence is compiled however short it is, since the interpreter would say little of the schedules. */
static hw_status on_team(study *self, MPI_Comm comm, int threads, team_kind kind, team_task *task)
{
    const run_file *file = self->job->file;
    team team = {.comm = comm, .threads = threads};
    MPI_Comm_size(comm, &team.ranks);
    char count[16];
    snprintf(count, sizeof count, "%d", threads);
    hw_options *options = NULL;
    hw_status status = hw_options_create(&options);
    if (status == HW_OK && kind == RANK_TEAM) status = solver_tune(file, options);
    if (status == HW_OK) status = hw_options_set(options, "threads", count);
    if (status == HW_OK && run_file_find(file, "tuning.isa"))
        status = hw_options_set(options, "isa", run_file_find(file, "tuning.isa"));
    if (status == HW_OK)
        status = hw_options_set(options, "compile", run_file_is(file, "tuning.compile", "never") ? "never" : "always");
    status = hw_error_agree(comm, status);
    team.options = options;
    if (status == HW_OK) status = task(self, &team, kind);
    hw_options_destroy(options);
    return status;
}

/* Rank 0 works alone, on the cores of all the ranks of its node. */
static hw_status on_rank_0(study *self, team_kind kind, team_task *task)
{
    const solver_job *job = self->job;
    MPI_Comm node;
    MPI_Comm_split_type(job->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    cpu_set_t own, all;
    CPU_ZERO(&own);
    sched_getaffinity(0, sizeof own, &own);
    MPI_Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, node);
    int neighbours;
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    self->crosses_nodes = neighbours < job->ranks;

    hw_status status = HW_OK;
    if (job->rank == 0) {
        sched_setaffinity(0, sizeof all, &all);
        const int threads = kind == SERIAL_TEAM ? 1 : job->threads == 1 ? neighbours : job->threads;
        status = on_team(self, MPI_COMM_SELF, threads, kind, task);
        sched_setaffinity(0, sizeof own, &own);
        if (threads > 1) rounds_nap(20); /* OpenMP's idle threads spin for a while */
    }
    rounds_wait_asleep(job->comm);
    return hw_error_agree(job->comm, status);
}

static hw_status with_team(study *self, team_kind kind, team_task *task)
{
    return kind == RANK_TEAM ? on_team(self, self->job->comm, 1, kind, task) : on_rank_0(self, kind, task);
}

/* The serial trial comes before each of the other teams. */
static hw_status make_round(study *self)
{
    team_task *task = self->round == 0 ? list_trials : repeat_trials;
    HW_TRY(with_team(self, SERIAL_TEAM, task));
    if (self->job->ranks > 1) {
        HW_TRY(with_team(self, RANK_TEAM, task));
        HW_TRY(with_team(self, SERIAL_TEAM, repeat_trials));
    }
    return with_team(self, THREAD_TEAM, task);
}

static hw_status make_rounds(study *self)
{
    HW_TRY(study_read(self->job->file, &self->settings));
    const double begin = MPI_Wtime();
    HW_TRY(make_round(self));
    const int rounds = rounds_choose(self->job->comm, self->settings.rounds, MPI_Wtime() - begin);
    self->bar.total = self->trials_made * rounds;
    while (++self->round < rounds) HW_TRY(make_round(self));
    for (int row = 0; row < self->found->count[TRIALS]; row++)
        spread_summarise(&self->times[row], self->found->rows[TRIALS][row]);
    spread_judge(self->found);
    if (self->job->rank == 0) {
        double *conditions = self->found->rows[CONDITIONS][0];
        conditions[CONDITION_ROUNDS] = rounds;
        conditions[CONDITION_LOAD] = 1 - self->serial_processor_seconds / self->serial_seconds;
    }
    return with_team(self, main_team(self), add_timelines);
}

hw_status study_schedules(const solver_job *job, const wavefront_problem *problem, findings *found, outcome *serial)
{
    study self = {.job = job, .problem = *problem, .found = found, .times = allocate(MOST_TRIALS, sizeof(trial_times))};
    self.bar = progress_start(job, 0, INFINITY, "trials");
    const hw_status status = make_rounds(&self);
    progress_finish(&self.bar);
    free(self.times);
    *serial = self.serial;
    return status;
}
