#include "wavefront/compare/spread.h"
#include "wavefront/problem.h"

#include <stdlib.h>

static void print_trial(const findings *found, const double *trial)
{
    const int schedule = (int)trial[TRIAL_SCHEDULE];
    const bool has_block = schedule != HW_WAVE_SERIAL && (schedule != HW_WAVE_FINE || trial[TRIAL_RANKS] > 1);
    char block[32] = "-";
    if (has_block) snprintf(block, sizeof block, trial[TRIAL_AUTO] ? "auto %.0f" : "%.0f", trial[TRIAL_BLOCK]);
    int tied = 0;
    for (int row = 0; row < found->count[TRIALS]; row++)
        tied += findings_share_workers(found->rows[TRIALS][row], trial) && found->rows[TRIALS][row][TRIAL_TIE];
    printf("%-8s %5.0f %7.0f %11s %11.3f %6.0f%% %11.3f %8.2f %10.0f %7.0f%%%s\n", wavefront_schedule_names[schedule],
           trial[TRIAL_RANKS], trial[TRIAL_THREADS], block, 1e3 * trial[TRIAL_SECONDS], 100 * trial[TRIAL_SPREAD],
           1e3 * trial[TRIAL_PREDICTED], trial[TRIAL_SPEED_UP], trial[TRIAL_MESSAGES], 100 * trial[TRIAL_WAITING],
           !trial[TRIAL_TIE] || schedule == HW_WAVE_SERIAL ? ""
           : tied > 1                                      ? "  tie"
                                                           : "  best");
}

static void print_against(const double *best, const double *other, const char *name)
{
    if (spread_ties(best, other))
        printf("a tie with %s", name);
    else
        printf("%.3g times the speed of %s", other[TRIAL_SECONDS] / best[TRIAL_SECONDS], name);
}

/* What blocking gained for the workers of one `fine` trial. */
static void print_verdict(const findings *found, const double *fine)
{
    const double *best = NULL, *serial = found->rows[TRIALS][0];
    for (int row = 0; row < found->count[TRIALS]; row++) {
        const double *trial = found->rows[TRIALS][row];
        if (trial[TRIAL_SCHEDULE] == HW_WAVE_COARSE && findings_share_workers(trial, fine) &&
            (!best || trial[TRIAL_SECONDS] < best[TRIAL_SECONDS]))
            best = trial;
    }
    const bool ranks = fine[TRIAL_RANKS] > 1;
    if (!best || (!ranks && fine[TRIAL_THREADS] == 1)) return;
    int others = 0;
    for (int row = 0; row < found->count[TRIALS]; row++) {
        const double *trial = found->rows[TRIALS][row];
        others += trial[TRIAL_SCHEDULE] == HW_WAVE_COARSE && findings_share_workers(trial, fine) &&
                  !trial[TRIAL_AUTO] && trial[TRIAL_BLOCK] != best[TRIAL_BLOCK] && spread_ties(trial, best);
    }
    const double workers = fine[ranks ? TRIAL_RANKS : TRIAL_THREADS];
    printf("On %.0f %s the best block is %.0f", workers, ranks ? "ranks" : "threads", best[TRIAL_BLOCK]);
    if (others) printf(", in a tie with %d other%s", others, others > 1 ? "s" : "");
    fputs(": ", stdout);
    print_against(best, fine, "fine");
    printf(", with %.0f %s in place of %.0f, and ", best[TRIAL_MESSAGES], ranks ? "messages" : "synchronisations",
           fine[TRIAL_MESSAGES]);
    print_against(best, serial, "serial");
    puts(best[TRIAL_SPEED_UP] > 1.1 * workers
             ? ". That is more than the workers can give: the rest comes from the caches, or from noise."
             : ".");
}

static void print_conditions(const double *conditions)
{
    printf("\nTimes are the best of %.0f interleaved rounds, and the spread is how much slower the others were. Trials "
           "whose\n"
           "ranges overlap are a tie. Between threads, messages are flags or barriers.\n",
           conditions[CONDITION_ROUNDS]);
    if (conditions[CONDITION_LOAD] > TOLERATED_LOAD)
        printf("The machine is busy: other programs took %.0f%% of the serial trials' time, which is not counted. They "
               "slow\n"
               "the parallel trials too, so repeat this on a quiet machine.\n",
               100 * conditions[CONDITION_LOAD]);
    if (conditions[CONDITION_LATENCY] > 0)
        printf("The measured latency is %.3g microseconds a message, %s.\n", 1e6 * conditions[CONDITION_LATENCY],
               conditions[CONDITION_CROSSES_NODES] ? "across nodes" : "within one node");
}

static void print_vector(const double *vector, int dimensions)
{
    for (int at = 0; at < dimensions; at++) printf(at ? ",%.0f" : " (%.0f", vector[at]);
    putchar(')');
}

static void print_order(const findings *found)
{
    const double *order = found->rows[ORDER][0];
    const int dimensions = (int)order[ORDER_DIMENSIONS];
    for (int column = DEPENDENCE_FLOW; column <= DEPENDENCE_MEMORY; column++) {
        fputs(column == DEPENDENCE_FLOW ? "Dependences:" : ". Carried by memory alone:", stdout);
        int count = 0;
        for (int row = 0; row < found->count[DEPENDENCES]; row++)
            if (found->rows[DEPENDENCES][row][column] && ++count)
                print_vector(found->rows[DEPENDENCES][row], dimensions);
        if (count == 0) fputs(" none", stdout);
    }
    fputs(". The wavefront moves along", stdout);
    print_vector(order, dimensions);
    printf(", and blocks along %s.\n\n", findings_axis_name(order[ORDER_BLOCKS_ALONG]));
}

/* A model supports no more than two digits. */
static double rounded(double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.2g", value);
    return strtod(digits, NULL);
}

void findings_print(const findings *found)
{
    findings_row *trials = found->rows[TRIALS], *projection = found->rows[PROJECTION];
    const double *conditions = found->rows[CONDITIONS][0], latency = projection[0][PROJECTED_LATENCY];
    print_order(found);
    puts("schedule ranks threads       block     time/ms  spread    model/ms speed-up   messages  waiting");
    for (int row = 0; row < found->count[TRIALS]; row++) {
        if (row > 0 && !findings_share_workers(trials[row], trials[row - 1])) putchar('\n');
        print_trial(found, trials[row]);
    }
    print_conditions(conditions);
    for (int row = 0; row < found->count[TRIALS]; row++)
        if (trials[row][TRIAL_SCHEDULE] == HW_WAVE_FINE) print_verdict(found, trials[row]);

    printf("\nModelled, not measured: more ranks of these cores, at %.3g microseconds a message (%s).\n", 1e6 * latency,
           latency == conditions[CONDITION_LATENCY] ? "as measured" : "compare.latency");
    puts("ranks  best block     time/ms  efficiency  with fine");
    for (int row = 0; row < found->count[PROJECTION]; row++)
        printf("%5.0f %11.0f %11g %10g%% %9g%%\n", projection[row][PROJECTED_RANKS], projection[row][PROJECTED_BLOCK],
               rounded(1e3 * projection[row][PROJECTED_SECONDS]), rounded(100 * projection[row][PROJECTED_EFFICIENCY]),
               rounded(100 * projection[row][PROJECTED_FINE_EFFICIENCY]));
}
