#include "wavefront/compare/spread.h"

#include <math.h>
#include <stdlib.h>

/* No difference smaller than this is a finding, however well a few rounds agree. */
static const double LEAST_SPREAD = 0.02;

static int by_time(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Noise only adds time. One disturbed round in five is left out, or it alone would make everything a tie. */
void spread_summarise(trial_times *times, double *trial)
{
    qsort(times->seconds, times->count, sizeof *times->seconds, by_time);
    trial[TRIAL_SECONDS] = times->seconds[0];
    trial[TRIAL_SPREAD] = times->seconds[times->count - 1 - times->count / 5] / times->seconds[0] - 1;
}

static double slowest(const double *trial)
{
    return trial[TRIAL_SECONDS] * (1 + fmax(trial[TRIAL_SPREAD], LEAST_SPREAD));
}

bool spread_ties(const double *a, const double *b)
{
    return a[TRIAL_SECONDS] <= slowest(b) && b[TRIAL_SECONDS] <= slowest(a);
}

void spread_judge(findings *found)
{
    findings_row *trials = found->rows[TRIALS];
    for (int row = 0; row < found->count[TRIALS]; row++) {
        const double *best = trials[row];
        for (int other = 0; other < found->count[TRIALS]; other++)
            if (findings_share_workers(trials[other], best) && trials[other][TRIAL_SECONDS] < best[TRIAL_SECONDS])
                best = trials[other];
        trials[row][TRIAL_SPEED_UP] = trials[0][TRIAL_SECONDS] / trials[row][TRIAL_SECONDS];
        trials[row][TRIAL_TIE] = spread_ties(trials[row], best);
    }
}
