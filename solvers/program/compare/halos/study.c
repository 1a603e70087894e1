/* The first round lists the trials as it makes them, and each later round makes them all again. Every rank keeps the
 * whole list, and so takes the same decisions. */
#include "program/compare/halos/study.h"

#include "program/allocate.h"
#include "program/compare/halos/refine.h"
#include "program/run/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COUNTS = 32, MOST_TRIALS = 16 + 2 * HALO_SCHEDULES * MOST_COUNTS, DEEPEST = 64 };

/* By default, scaling stops at the ranks where a trial would take longer than this, or a thread have more cells. */
static const double LONGEST_TRIAL = 2, MOST_CELLS_A_THREAD = 0x1p24;

/* If a trial on all ranks takes longer than this with its set-up, fewer depths and schedules are tried. A user
 * who gives the rounds gets them all. */
static const double COSTLY_TRIAL = 0.5;

typedef struct {
    int64_t rounds, steps, counts[MOST_COUNTS - 1];
    int count; /* 0 where compare.ranks is not given */
} study_settings;

typedef struct {
    trial_choice choice;
    trial_outcome outcome;
    trial_times times;
    bool same_bits; /* as the first trial on this grid, in every round */
} timed_trial;

typedef struct {
    const solver_job *job;
    study_settings settings;
    trial_length length;
    trial_state state;
    int threads; /* of rank 0 */
    bool is_costly, has_disagreed;
    halo_schedule first_scaled, last_scaled;
    timed_trial *trials;
    int trial_count, halo_count, made;
    int counts[MOST_COUNTS], count; /* of ranks, falling */
    run_file *refined[MOST_COUNTS]; /* for each, or NULL */
    double difference;
    double fair_seconds,
        lost_seconds; /* of the trials with a core for each thread, and what other programs took of it */
    verdicts *omissions;
    progress bar;
} study;

static hw_status read_settings(const run_file *file, study_settings *settings)
{
    HW_TRY(rounds_read(file, &settings->rounds));
    if (run_file_find(file, "compare.steps"))
        HW_TRY(run_file_integer(file, "compare.steps", 1, 1000000000, &settings->steps));
    if (!run_file_find(file, "compare.ranks")) return HW_OK;
    return run_file_integers(file, "compare.ranks", 1, INT32_MAX, MOST_COUNTS - 1, settings->counts, &settings->count);
}

hw_status halos_check(const run_file *file)
{
    return read_settings(file, &(study_settings){0});
}

static double cell_count(const trial_state *state)
{
    return (double)state->cells[0] * (double)state->cells[1] * (double)state->cells[2];
}

/* The largest gap between the minima, the maxima or the means, over the range. */
static double difference_of(const trial_outcome *one, const trial_outcome *other)
{
    const hw_summary *a = &one->summary, *b = &other->summary;
    const double gap =
        fmax(fmax(fabs(a->min - b->min), fabs(a->max - b->max)), fabs(a->sum - b->sum) / cell_count(&one->state));
    return gap > 0 ? gap / fmax(fmax(a->max, b->max) - fmin(a->min, b->min), gap) : 0;
}

static hw_status check_agreement(study *self, timed_trial *trial, const trial_outcome *made)
{
    const timed_trial *first = self->trials;
    while (first->choice.file != trial->choice.file) first++;
    if (made->checksum == first->outcome.checksum) return HW_OK;
    trial->same_bits = false;
    self->difference = fmax(self->difference, difference_of(made, &first->outcome));
    if (made->state.is_iterative || first->outcome.state.is_iterative) return HW_OK;
    self->has_disagreed = true;
    return hw_error_set(
        HW_ERR_FAILED, "%s halos of depth %lld on %d ranks left other cells than the first trial. Please report this.",
        trial->choice.overlaps ? "overlapped" : "blocking", (long long)made->state.depth, trial->choice.ranks);
}

/* Efficiencies divide a lone worker's time, so that must not count time in which other programs had the processor. */
static hw_status time_trial(study *self, timed_trial *trial)
{
    trial_outcome made;
    HW_TRY(halo_trial_make(self->job, trial->choice, self->length, &made));
    if (trial->times.count == 0) trial->outcome = made;
    HW_TRY(check_agreement(self, trial, &made));
    const bool is_alone = trial->choice.ranks == 1 && self->threads == 1 && made.processor_seconds > 0;
    const double whole = made.seconds;
    if (is_alone) made.seconds = fmin(whole, made.processor_seconds);
    if (!made.oversubscribed) {
        self->fair_seconds += whole;
        self->lost_seconds += fmin(whole, fmax(made.queued_seconds, whole - made.seconds));
    }
    trial->times.seconds[trial->times.count++] = made.seconds;
    progress_update(&self->bar, ++self->made);
    return HW_OK;
}

static hw_status add_trial(study *self, trial_choice choice)
{
    timed_trial *trial = &self->trials[self->trial_count++];
    *trial = (timed_trial){choice, .same_bits = true};
    return time_trial(self, trial);
}

static trial_choice choice_of(const run_file *file, int ranks, halo_schedule schedule)
{
    return (trial_choice){file, ranks, schedule != HALO_BLOCKING, schedule == HALO_DEEP ? 0 : 1};
}

static timed_trial *find_trial(const study *self, trial_choice wanted)
{
    for (timed_trial *trial = self->trials; trial < self->trials + self->trial_count; trial++)
        if (trial->choice.file == wanted.file && trial->choice.ranks == wanted.ranks &&
            trial->choice.overlaps == wanted.overlaps && trial->choice.depth == wanted.depth)
            return trial;
    return NULL;
}

/* It is dropped again if the library cuts it to a depth that has been tried. `fits` says that it was not cut. */
static hw_status add_depth(study *self, hw_index depth, bool *fits)
{
    trial_choice choice = {self->job->file, self->job->ranks, true, depth};
    *fits = true;
    if (find_trial(self, choice)) return HW_OK;
    HW_TRY(add_trial(self, choice));
    choice.depth = self->trials[self->trial_count - 1].outcome.state.depth;
    *fits = choice.depth == depth;
    if (!*fits && find_trial(self, choice)) self->trial_count--;
    return HW_OK;
}

/* Powers of two, the run file's own depth, and the library's. */
static hw_status list_halos(study *self)
{
    const solver_job *job = self->job;
    int64_t own = 0;
    if (run_file_find(job->file, "tuning.depth") && !run_file_is(job->file, "tuning.depth", "auto"))
        HW_TRY(run_file_integer(job->file, "tuning.depth", 0, INT64_MAX, &own));
    HW_TRY(add_trial(self, choice_of(job->file, job->ranks, HALO_BLOCKING)));
    HW_TRY(add_trial(self, choice_of(job->file, job->ranks, HALO_OVERLAPPED)));
    const trial_outcome *overlapped = &self->trials[HALO_OVERLAPPED].outcome;
    self->is_costly = !self->settings.rounds && overlapped->seconds + overlapped->set_up_seconds > COSTLY_TRIAL;
    bool fits = true;
    const hw_index growth = self->is_costly ? 4 : 2;
    const hw_index deepest =
        self->state.kind == STEPS_ADAPTIVE || self->length.timed > DEEPEST ? DEEPEST : self->length.timed;
    for (hw_index depth = growth; fits && depth <= deepest; depth *= growth) {
        if (own > depth / growth && own < depth) HW_TRY(add_depth(self, own, &fits));
        if (fits) HW_TRY(add_depth(self, depth, &fits));
    }
    if (fits && own > 1) HW_TRY(add_depth(self, own, &fits));
    const bool has_depths = self->trial_count > HALO_DEEP || self->state.depth > 1;
    self->last_scaled = self->state.is_iterative && self->state.kind != STEPS_ADAPTIVE ? HALO_OVERLAPPED : HALO_DEEP;
    self->first_scaled = self->is_costly ? self->last_scaled : HALO_BLOCKING;
    if (self->last_scaled == HALO_DEEP) HW_TRY(add_trial(self, choice_of(job->file, job->ranks, HALO_DEEP)));
    self->halo_count = has_depths ? self->trial_count : HALO_DEEP;
    return HW_OK;
}

/* After a failure, none of them is in the list. */
static hw_status add_schedules(study *self, const run_file *file, int ranks)
{
    const int before = self->trial_count;
    hw_status status = HW_OK;
    for (halo_schedule schedule = self->first_scaled; schedule <= self->last_scaled && status == HW_OK; schedule++)
        status = add_trial(self, choice_of(file, ranks, schedule));
    if (status != HW_OK) self->trial_count = before;
    return status;
}

/* The next count below `ranks`, or 0. Halves keep to whole nodes. */
static int fewer_ranks(const study *self, int ranks)
{
    int next = self->settings.count == 0 && ranks > 1;
    for (int at = 0; at < self->settings.count; at++)
        if (self->settings.counts[at] < ranks && self->settings.counts[at] > next)
            next = (int)self->settings.counts[at];
    while (self->settings.count == 0 && next > 0 && 2 * next < ranks) next *= 2;
    return self->settings.count == 0 && ranks % 2 == 0 ? ranks / 2 : next;
}

static bool is_too_large_for(const study *self, int ranks)
{
    const trial_choice latest = choice_of(self->job->file, self->counts[self->count - 1], self->first_scaled);
    const trial_outcome *made = &find_trial(self, latest)->outcome;
    return (made->seconds + made->set_up_seconds) * latest.ranks / ranks > LONGEST_TRIAL ||
           cell_count(&self->state) / ranks / self->threads > MOST_CELLS_A_THREAD;
}

static hw_status list_strong_scaling(study *self)
{
    self->counts[self->count++] = self->job->ranks;
    for (int ranks = self->job->ranks; (ranks = fewer_ranks(self, ranks)) > 0;) {
        const bool is_optional = self->settings.count == 0 && self->count > 1;
        if (is_optional && is_too_large_for(self, ranks)) {
            verdicts_add(
                self->omissions,
                allocate_text("Scaling starts at %d ranks, as fewer would take long. compare.ranks gives other counts.",
                              self->counts[self->count - 1]));
            break;
        }
        const hw_status status = add_schedules(self, self->job->file, ranks);
        if (status == HW_ERR_MEMORY) {
            verdicts_add(self->omissions, allocate_text("Scaling needs more than %d rank%s: %s", ranks,
                                                        ranks == 1 ? "" : "s", hw_error_message()));
            break;
        }
        HW_TRY(status);
        self->counts[self->count++] = ranks;
    }
    return HW_OK;
}

/* Each rank keeps the cells that it has on the fewest. A refined problem that cannot run is no fault of the user's. */
static hw_status list_weak_scaling(study *self)
{
    const solver_job *job = self->job;
    const char *obstacle = refine_obstacle(job->file, &self->state);
    const int fewest = self->counts[self->count - 1];
    bool has_some = false;
    for (int at = self->count - 2; at >= 0 && !obstacle; at--) {
        const int ranks = self->counts[at];
        if (ranks % fewest != 0) continue;
        hw_status status =
            hw_error_agree(job->comm, refine_problem(job->file, &self->state, ranks / fewest, &self->refined[at]));
        if (status == HW_OK) status = add_schedules(self, self->refined[at], ranks);
        has_some = true;
        if (status == HW_OK) continue;
        if (self->has_disagreed) return status;
        run_file_destroy(self->refined[at]);
        self->refined[at] = NULL;
        verdicts_add(self->omissions,
                     allocate_text("Weak scaling stops before %d ranks: %s", ranks, hw_error_message()));
        break;
    }
    if (!has_some)
        verdicts_add(self->omissions, allocate_text("There is no weak scaling, as %s.",
                                                    obstacle ? obstacle : "no rank count is a multiple of the fewest"));
    return HW_OK;
}

static void add_row(const study *self, findings *found, study_kind kind, halo_schedule schedule, timed_trial *trial)
{
    const trial_outcome *made = &trial->outcome;
    const time_range range = rounds_summarise(&trial->times);
    const findings_row row = {[ROW_STUDY] = kind,
                              [ROW_SCHEDULE] = schedule,
                              [ROW_RANKS] = trial->choice.ranks,
                              [ROW_THREADS] = self->threads,
                              [ROW_NODES] = made->nodes,
                              [ROW_DEPTH] = (double)made->state.depth,
                              [ROW_AUTO] = trial->choice.depth == 0,
                              [ROW_CELLS] = cell_count(&made->state),
                              [ROW_STEPS] = (double)made->state.steps,
                              [ROW_ITERATIONS] = (double)made->state.iterations,
                              [ROW_SECONDS] = range.seconds,
                              [ROW_SPREAD] = range.spread,
                              [ROW_OVERSUBSCRIBED] = made->oversubscribed,
                              [ROW_SAME_BITS] = trial->same_bits};
    memcpy(findings_add(found, HALO_TRIALS), row, sizeof row);
}

/* A problem that cannot take deep halos on all the ranks may still do so on fewer, as its runs there would. */
static bool has_deep_trial(const study *self)
{
    for (int at = 0; at < self->trial_count; at++)
        if (self->trials[at].outcome.state.depth > 1) return true;
    return false;
}

/* A trial that serves several studies has a row in each. */
static void add_scaling_rows(const study *self, findings *found, study_kind kind)
{
    const run_file *files[MOST_COUNTS];
    int with_file = 0;
    for (int at = 0; at < self->count; at++) {
        files[at] = kind == STUDY_STRONG || at == self->count - 1 ? self->job->file : self->refined[at];
        with_file += files[at] != NULL;
    }
    for (halo_schedule schedule = self->first_scaled; schedule <= self->last_scaled && with_file > 1; schedule++) {
        const halo_schedule named = schedule == HALO_DEEP && !has_deep_trial(self) ? HALO_OVERLAPPED : schedule;
        if (named != schedule && schedule != self->first_scaled) break;
        for (int at = self->count - 1; at >= 0; at--)
            if (files[at])
                add_row(self, found, kind, named, find_trial(self, choice_of(files[at], self->counts[at], schedule)));
    }
}

static void tabulate(const study *self, int rounds, findings *found)
{
    for (int at = 0; at < self->halo_count; at++)
        add_row(self, found, STUDY_HALOS, at < HALO_DEEP ? (halo_schedule)at : HALO_DEEP, &self->trials[at]);
    add_scaling_rows(self, found, STUDY_STRONG);
    add_scaling_rows(self, found, STUDY_WEAK);
    halo_tables_judge(found);
    double *conditions = findings_add(found, HALO_CONDITIONS);
    conditions[HALO_ROUNDS] = rounds;
    conditions[HALO_LOAD] = self->lost_seconds / self->fair_seconds;
    conditions[HALO_DIFFERENCE] = self->difference;
    conditions[HALO_TIME] = self->trials->outcome.state.time;
    conditions[HALO_WHOLE_RUN] = self->length.whole_run;
    conditions[HALO_STEP_KIND] = self->state.kind;
    for (int axis = 0; axis < self->state.dimensions; axis++)
        conditions[HALO_CELLS + axis] = (double)self->state.cells[axis];
}

/* On many ranks a trial is short, so that the same steps on few of them are not long. */
static hw_status size_trials(study *self)
{
    const solver_job *job = self->job;
    HW_TRY(read_settings(job->file, &self->settings));
    for (int at = 0; at < self->settings.count; at++)
        if (self->settings.counts[at] > job->ranks)
            return run_file_error(job->file, "compare.ranks", "goes beyond the %d that there are. Start more with -n.",
                                  job->ranks);
    trial_outcome made;
    HW_TRY(halo_trial_size(job, self->settings.steps, fmin(fmax(0.4 / job->ranks, 0.02), 0.08), &self->length, &made));
    self->state = made.state;
    return HW_OK;
}

static hw_status make_rounds(study *self, findings *found)
{
    HW_TRY(size_trials(self));
    const double begin = MPI_Wtime();
    HW_TRY(list_halos(self));
    HW_TRY(list_strong_scaling(self));
    if (self->count > 1) HW_TRY(list_weak_scaling(self));
    const int rounds = rounds_choose(self->job->comm, self->settings.rounds, MPI_Wtime() - begin);
    self->bar.total = self->made + (rounds - 1) * self->trial_count;
    for (int round = 1; round < rounds; round++)
        for (int at = 0; at < self->trial_count; at++) HW_TRY(time_trial(self, &self->trials[at]));
    if (self->job->rank == 0) tabulate(self, rounds, found);
    return HW_OK;
}

hw_status study_halos(const solver_job *job, findings *found, verdicts *omissions, trial_state *state)
{
    study self = {.job = job,
                  .threads = job->threads,
                  .trials = allocate(MOST_TRIALS, sizeof(timed_trial)),
                  .omissions = omissions};
    MPI_Bcast(&self.threads, 1, MPI_INT, 0, job->comm);
    self.bar = progress_start(job, 0, INFINITY, "trials");
    const hw_status status = make_rounds(&self, found);
    progress_finish(&self.bar);
    *state = self.state;
    for (int at = 0; at < MOST_COUNTS; at++) run_file_destroy(self.refined[at]);
    free(self.trials);
    return status;
}
