#include "wavefront/compare/study.h"

#include "program/run/progress.h"
#include "wavefront/compare/trial.h"

#include <math.h>
#include <sched.h>
#include <string.h>
#include <time.h>

enum { MOST_REPEATS = 5, MOST_BLOCKS = 44, TALLEST_BLOCK = 1 << 16 };

/* A trial is repeated, and its best time kept, until it has had this long. */
static const double SECONDS_A_TRIAL = 0.1;

typedef struct {
    const solver_job *job;
    const wavefront_problem *problem;
    findings *found;
    outcome serial;
    hw_index blocks[MOST_BLOCKS];
    int block_count;
    progress bar;
} study;

/* What a block is a part of. */
static hw_index pipeline_rows(const wavefront_problem *problem)
{
    return problem->kernel == RELAX ? problem->sweeps : problem->desc.rows - (problem->kernel == GAUSS_SEIDEL ? 2 : 1);
}

/* Powers of two up to one block for everything, and the run file's own. */
static void choose_blocks(study *self)
{
    const hw_index own = self->problem->desc.block, rows = pipeline_rows(self->problem);
    for (hw_index block = 1; block == 1 || block / 2 < rows; block *= 2) {
        if (own > block / 2 && own < block) self->blocks[self->block_count++] = own;
        if (block <= TALLEST_BLOCK || block == own) self->blocks[self->block_count++] = block;
    }
}

static hw_status predict(const study *self, hw_wave *model, hw_wave_forecast *forecast)
{
    forecast->size = sizeof *forecast;
    forecast->sweeps = wavefront_sweeps_at_once(self->problem);
    HW_TRY(hw_wave_predict(model, forecast));
    if (forecast->sweeps > 0) forecast->seconds *= (double)self->problem->sweeps / (double)forecast->sweeps;
    return HW_OK;
}

static hw_status check_agreement(const study *self, const team *team, hw_wave_schedule schedule, const outcome *made)
{
    if (self->job->rank != 0 ||
        (made->checksum == self->serial.checksum && made->answer.bits == self->serial.answer.bits))
        return HW_OK;
    return hw_error_set(HW_ERR_FAILED,
                        "%s with block %lld on %d ranks x %d threads left other cells than serial; the values "
                        "are %s and %s. Please report this.",
                        wavefront_schedule_names[schedule], (long long)made->report.block, team->ranks, team->threads,
                        made->answer.text, self->serial.answer.text);
}

/* `block` is 0 for auto, and becomes the one that was used. */
static hw_status add_trial(study *self, const team *team, hw_wave *model, hw_wave_schedule schedule, hw_index *block)
{
    hw_wave_report best = {.seconds = INFINITY};
    double spent = 0;
    hw_index asked = *block;
    for (int repeat = 0; repeat < MOST_REPEATS && spent < SECONDS_A_TRIAL; repeat++) {
        outcome made;
        HW_TRY(trial_run(self->problem, team, schedule, asked, &made));
        if (made.report.seconds < best.seconds) best = made.report;
        spent += made.report.seconds;
        if (schedule == HW_WAVE_SERIAL && repeat == 0) {
            self->serial = made;
            asked = made.report.block; /* so that choosing it is not timed, which would raise every speed-up */
        }
        HW_TRY(hw_error_agree(team->comm, check_agreement(self, team, schedule, &made)));
    }
    if (schedule == HW_WAVE_SERIAL) self->serial.report = best;
    hw_wave_forecast forecast = {
        .schedule = schedule, .ranks = team->ranks, .threads = team->threads, .block = best.block};
    HW_TRY(predict(self, model, &forecast));
    const findings_row row = {schedule,
                              (double)best.ranks,
                              (double)best.threads,
                              (double)best.block,
                              *block == 0,
                              best.seconds,
                              forecast.seconds,
                              self->serial.report.seconds / best.seconds,
                              (double)(best.messages + best.synchronisations),
                              best.waiting};
    *block = best.block;
    if (self->job->rank == 0) memcpy(findings_add(self->found, TRIALS), row, sizeof row);
    progress_update(&self->bar, self->found->count[TRIALS]);
    return HW_OK;
}

/* Fine, the fastest block, and a block so tall that fill and drain are plain to see. */
static hw_status add_timelines(study *self, const team *team, int fine)
{
    findings_row *trials = self->found->rows[TRIALS];
    int rows[3] = {fine, fine + 1, fine + 1};
    for (int row = fine + 1; row < self->found->count[TRIALS] && trials[row][TRIAL_SCHEDULE] == HW_WAVE_COARSE; row++) {
        if (trials[row][TRIAL_SECONDS] < trials[rows[1]][TRIAL_SECONDS]) rows[1] = row;
        if (!trials[row][TRIAL_AUTO] && 3 * trials[row][TRIAL_BLOCK] <= (double)pipeline_rows(self->problem))
            rows[2] = row;
    }
    MPI_Bcast(rows, 3, MPI_INT, 0, team->comm);
    for (int at = 0; at < (rows[2] == rows[1] ? 2 : 3); at++)
        HW_TRY(trial_trace(self->problem, team, self->found, rows[at]));
    return HW_OK;
}

static hw_status add_projection(study *self, hw_wave *model)
{
    hw_wave_forecast alone = {.schedule = HW_WAVE_SERIAL, .ranks = 1, .threads = 1};
    double latency;
    HW_TRY(run_file_positive(self->job->file, "compare.latency", &latency));
    HW_TRY(predict(self, model, &alone));
    for (int ranks = 16; ranks <= 4096; ranks *= 2) {
        hw_wave_forecast coarse = {.schedule = HW_WAVE_COARSE, .ranks = ranks, .threads = 1, .latency = latency},
                         fine = coarse;
        fine.schedule = HW_WAVE_FINE;
        HW_TRY(predict(self, model, &coarse));
        HW_TRY(predict(self, model, &fine));
        const double ideal = alone.seconds / ranks;
        const findings_row row = {ranks,
                                  latency,
                                  (double)coarse.block,
                                  coarse.seconds,
                                  fmin(ideal / coarse.seconds, 1),
                                  fmin(ideal / fine.seconds, 1)};
        if (self->job->rank == 0) memcpy(findings_add(self->found, PROJECTION), row, sizeof row);
    }
    return HW_OK;
}

static hw_status add_parallel_trials(study *self, const team *team, hw_wave *model)
{
    const int fine = self->found->count[TRIALS];
    hw_index block = 1;
    HW_TRY(add_trial(self, team, model, HW_WAVE_FINE, &block));
    for (int at = 0; at < self->block_count; at++) {
        block = self->blocks[at];
        HW_TRY(add_trial(self, team, model, HW_WAVE_COARSE, &block));
        if (block < self->blocks[at]) break; /* nothing taller fits */
    }
    block = 0;
    HW_TRY(add_trial(self, team, model, HW_WAVE_COARSE, &block));
    for (int schedule = HW_WAVE_SPMD; schedule <= HW_WAVE_TILES && team->threads > 1; schedule++)
        HW_TRY(add_trial(self, team, model, (hw_wave_schedule)schedule, &(hw_index){0}));
    if (team->ranks < self->job->ranks) return HW_OK;
    HW_TRY(add_timelines(self, team, fine));
    return add_projection(self, model);
}

/* With no threads, the serial trial. */
static hw_status try_team(study *self, MPI_Comm comm, int threads)
{
    team team = {.comm = comm, .threads = threads ? threads : 1};
    MPI_Comm_size(comm, &team.ranks);
    const char *isa = run_file_find(self->job->file, "tuning.isa");
    char count[16];
    snprintf(count, sizeof count, "%d", team.threads);
    hw_options *options = NULL;
    hw_wave *model = NULL;
    hw_status status = hw_options_create(&options);
    if (status == HW_OK) status = hw_options_set(options, "threads", count);
    if (status == HW_OK && isa) status = hw_options_set(options, "isa", isa);
    status = hw_error_agree(comm, status);
    team.options = options;
    if (status == HW_OK) status = trial_create(self->problem, &team, HW_WAVE_COARSE, 0, &model);
    if (status == HW_OK)
        status = threads ? add_parallel_trials(self, &team, model)
                         : add_trial(self, &team, model, HW_WAVE_SERIAL, &(hw_index){0});
    hw_wave_destroy(model);
    hw_options_destroy(options);
    return status;
}

/* Rank 0 works alone, on the cores of all the ranks of its node. They sleep, because some MPIs wait by spinning. */
static hw_status try_alone(study *self, int threads)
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

    hw_status status = HW_OK;
    if (job->rank == 0) {
        sched_setaffinity(0, sizeof all, &all);
        status = try_team(self, MPI_COMM_SELF, threads == 1 ? neighbours : threads);
        sched_setaffinity(0, sizeof own, &own);
    }
    MPI_Request request;
    MPI_Ibarrier(job->comm, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    return hw_error_agree(job->comm, status);
}

hw_status study_schedules(const solver_job *job, const wavefront_problem *problem, findings *found,
                          wavefront_answer *answer)
{
    study self = {.job = job, .problem = problem, .found = found};
    choose_blocks(&self);
    self.bar = progress_start(job, 0, 3 + (job->ranks > 1 ? 2 : 1) * (self.block_count + 2), "trials");
    hw_status status = try_alone(&self, 0);
    /* Threads come last, because OpenMP's idle ones spin for a while. */
    if (status == HW_OK && job->ranks > 1) status = try_team(&self, job->comm, 1);
    if (status == HW_OK) status = try_alone(&self, job->threads);
    progress_finish(&self.bar);
    *answer = self.serial.answer;
    return status;
}
