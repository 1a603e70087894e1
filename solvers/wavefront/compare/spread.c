#include "wavefront/compare/spread.h"

void spread_summarise(trial_times *times, double *trial)
{
    const time_range range = rounds_summarise(times);
    trial[TRIAL_SECONDS] = range.seconds;
    trial[TRIAL_SPREAD] = range.spread;
}

bool spread_ties(const double *a, const double *b)
{
    return rounds_tie((time_range){a[TRIAL_SECONDS], a[TRIAL_SPREAD]}, (time_range){b[TRIAL_SECONDS], b[TRIAL_SPREAD]});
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
