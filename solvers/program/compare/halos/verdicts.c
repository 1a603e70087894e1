/* What the times show, in plain words. Nothing is called faster unless the ranges of the rounds are apart. */
#include "program/allocate.h"
#include "program/compare/halos/halos.h"
#include "program/compare/halos/tables.h"

#include <stdlib.h>

/* Ranks that give less than this are thought to be wasted. */
static const double GOOD_EFFICIENCY = 0.7;

/* A smaller gain may not outlast the first steps, or come again in the next job. */
static const double WORTHWHILE_GAIN = 1.05;

typedef struct {
    char text[96];
} phrase;

void verdicts_add(verdicts *said, char *text)
{
    if (said->count < MOST_VERDICTS)
        said->texts[said->count++] = text;
    else
        free(text);
}

void verdicts_release(verdicts *said)
{
    while (said->count > 0) free(said->texts[--said->count]);
}

static bool ties(const double *row, const double *other)
{
    return rounds_tie(halo_row_time(row), halo_row_time(other));
}

static bool is_busy(const findings *found)
{
    return found->rows[HALO_CONDITIONS][0][HALO_LOAD] > TOLERATED_LOAD;
}

static phrase against(const double *row, const double *other, const char *name)
{
    phrase words;
    if (ties(row, other))
        snprintf(words.text, sizeof words.text, "a tie with %s", name);
    else
        snprintf(words.text, sizeof words.text, "%.2f times the speed of %s", row[ROW_RATE] / other[ROW_RATE], name);
    return words;
}

static phrase ranks_of(const double *row)
{
    phrase words;
    snprintf(words.text, sizeof words.text, "%.0f rank%s", row[ROW_RANKS], row[ROW_RANKS] == 1 ? "" : "s");
    return words;
}

static void judge_overlap(const double *blocking, const double *overlapped, verdicts *said)
{
    if (blocking[ROW_RANKS] == 1)
        verdicts_add(said,
                     allocate_text("One rank has no messages to overlap, and shows no scaling. Start more with -n, "
                                   "mpiexec or srun."));
    else
        verdicts_add(said,
                     allocate_text("On %s, overlapping the exchange with the interior gives %s.%s",
                                   ranks_of(blocking).text, against(overlapped, blocking, "blocking").text,
                                   blocking[ROW_NODES] == 1 ? " Within one node, messages are only copies." : ""));
}

/* A deep halo saves messages, but it also lets a tile stay in the cache for several steps. One rank shows that alone.
 */
static void judge_caches(const findings *found, verdicts *said)
{
    int count;
    findings_row *blocking = halo_rows_of(found, STUDY_STRONG, HALO_BLOCKING, &count);
    findings_row *deep = halo_rows_of(found, STUDY_STRONG, HALO_DEEP, &count);
    if (!blocking || !deep || deep[0][ROW_RANKS] > 1 || ties(*deep, *blocking) ||
        deep[0][ROW_RATE] < blocking[0][ROW_RATE])
        return;
    verdicts_add(said,
                 allocate_text("On 1 rank, which has no messages, deep halos give %s. That much comes from taking "
                               "several steps at once, in the caches.",
                               against(*deep, *blocking, "blocking").text));
}

static void judge_default(const findings *found, const double *automatic, verdicts *said)
{
    const double *better = halo_row_beaten_by(found, automatic);
    const bool blocks = better && better[ROW_SCHEDULE] == HALO_BLOCKING;
    if (!better || better[ROW_RATE] < WORTHWHILE_GAIN * automatic[ROW_RATE] ||
        (!blocks && better[ROW_DEPTH] == automatic[ROW_DEPTH]))
        verdicts_add(said,
                     allocate_text("Nothing is clearly faster than the default, depth %.0f.", automatic[ROW_DEPTH]));
    else
        verdicts_add(said, allocate_text("Set tuning.depth = %.0f%s, for %s.", better[ROW_DEPTH],
                                         blocks ? " and tuning.overlap = off" : "",
                                         against(better, automatic, "the default").text));
}

static void judge_depths(const findings *found, verdicts *said)
{
    findings_row *rows = found->rows[HALO_TRIALS];
    int count, others = 0;
    findings_row *deep = halo_rows_of(found, STUDY_HALOS, HALO_DEEP, &count);
    if (!deep) {
        verdicts_add(said,
                     allocate_text("There are no deep halos here: %s.",
                                   rows[0][ROW_ITERATIONS] > 0 ? "each iteration of a solve needs its own exchange"
                                   : rows[0][ROW_STEPS] == 1
                                       ? "the run has one step"
                                       : "the blocks are too thin, or these steps cannot be taken several at once"));
        return;
    }
    const double *best = *deep;
    for (int at = 0; at < count; at++)
        if (deep[at][ROW_RATE] > best[ROW_RATE]) best = deep[at];
    for (int at = 0; at < count - 1; at++) others += deep[at][ROW_DEPTH] != best[ROW_DEPTH] && ties(deep[at], best);
    char tied[48] = "";
    if (others) snprintf(tied, sizeof tied, " %d other depth%s with it.", others, others > 1 ? "s tie" : " ties");
    verdicts_add(said, allocate_text("The best deep halo, of depth %.0f, gives %s.%s", best[ROW_DEPTH],
                                     against(best, rows[0], "blocking").text, tied));
    judge_caches(found, said);
    if (!best[ROW_OVERSUBSCRIBED] && !is_busy(found)) judge_default(found, deep[count - 1], said);
}

static void judge_strong_scaling(findings_row *rows, int count, verdicts *said)
{
    const double *last = rows[count - 1], *good = *rows;
    for (int at = 1; at < count && rows[at][ROW_EFFICIENCY] >= GOOD_EFFICIENCY; at++) good = rows[at];
    char advice[192] = "";
    if (last[ROW_EFFICIENCY] > 1.1)
        snprintf(advice, sizeof advice,
                 " That is more than the ranks can give: the rest comes from the caches, or from noise.");
    else if (good != last)
        snprintf(advice, sizeof advice, " It falls below %.0f%% beyond %s, at %.0f cells a rank.",
                 100 * GOOD_EFFICIENCY, ranks_of(good).text, good[ROW_CELLS] / good[ROW_RANKS]);
    verdicts_add(said,
                 allocate_text("Strong scaling: %s give %.2f times the speed of %s%s, an efficiency of %.0f%%.%s",
                               ranks_of(last).text, last[ROW_SPEED_UP], ranks_of(*rows).text,
                               ties(last, *rows) ? " (within the noise)" : "", 100 * last[ROW_EFFICIENCY], advice));
}

static void judge_weak_scaling(const findings *found, findings_row *rows, int count, verdicts *said)
{
    const double *first = *rows, *last = rows[count - 1];
    char change[64], solves[128] = "";
    snprintf(change, sizeof change, "%.2f times as long%s", 1 / last[ROW_EFFICIENCY],
             ties(first, last) ? " (within the noise)" : "");
    if (first[ROW_ITERATIONS] > 0 && found->rows[HALO_CONDITIONS][0][HALO_STEP_KIND] != STEPS_OF_A_SOLVE)
        snprintf(solves, sizeof solves, " That includes the iterations of a step, which go from %.3g to %.3g.",
                 first[ROW_ITERATIONS] / first[ROW_STEPS], last[ROW_ITERATIONS] / last[ROW_STEPS]);
    verdicts_add(
        said,
        allocate_text("Weak scaling: with the grid refined to %.0f cells a rank, each %s takes %s on %s as on %.0f, an "
                      "efficiency of %.0f%%.%s",
                      first[ROW_CELLS] / first[ROW_RANKS], halo_step_word(found), change, ranks_of(last).text,
                      first[ROW_RANKS], 100 * last[ROW_EFFICIENCY], solves));
}

/* The trials of the schedule that a run takes by default, as far as they have a core for each thread. */
static findings_row *fair_rows(const findings *found, study_kind study, int *count)
{
    findings_row *rows = halo_rows_of(found, study, HALO_DEEP, count);
    if (!rows) rows = halo_rows_of(found, study, HALO_OVERLAPPED, count);
    while (*count > 0 && rows[*count - 1][ROW_OVERSUBSCRIBED]) --*count;
    return rows;
}

static void judge_conditions(const findings *found, verdicts *said)
{
    const double *conditions = found->rows[HALO_CONDITIONS][0], *first = found->rows[HALO_TRIALS][0];
    int noisy = 0;
    for (int at = 0; at < found->count[HALO_TRIALS]; at++) noisy += found->rows[HALO_TRIALS][at][ROW_SPREAD] > 0.25;
    if (first[ROW_OVERSUBSCRIBED])
        verdicts_add(said,
                     allocate_text("%s x %.0f thread%s are more than there are cores. Such trials time the sharing of "
                                   "cores, and say little of halos or scaling.",
                                   ranks_of(first).text, first[ROW_THREADS], first[ROW_THREADS] == 1 ? "" : "s"));
    if (is_busy(found))
        verdicts_add(said, allocate_text("The machine is busy: ranks waited for a core for %.0f%% of the time, which "
                                         "makes scaling look worse than it is. Repeat this on a quiet machine.",
                                         100 * conditions[HALO_LOAD]));
    else if (2 * noisy > found->count[HALO_TRIALS])
        verdicts_add(
            said, allocate_text("The times are noisy: most spread by over 25%%. Raise compare.steps or compare.rounds, "
                                "or repeat this on a quiet machine."));
    if (conditions[HALO_STEP_KIND] == STEPS_ADAPTIVE && !conditions[HALO_WHOLE_RUN])
        verdicts_add(
            said, allocate_text("Later adaptive steps may be longer, and take another method. Raise compare.steps to "
                                "reach them."));
}

void verdicts_conclude(const findings *found, verdicts *said)
{
    findings_row *rows = found->rows[HALO_TRIALS];
    judge_conditions(found, said);
    judge_overlap(rows[HALO_BLOCKING], rows[HALO_OVERLAPPED], said);
    judge_depths(found, said);
    int count;
    rows = fair_rows(found, STUDY_STRONG, &count);
    if (count > 1) judge_strong_scaling(rows, count, said);
    rows = fair_rows(found, STUDY_WEAK, &count);
    if (count > 1) judge_weak_scaling(found, rows, count, said);
}
