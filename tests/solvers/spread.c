/* What halowave compare makes of repeated times. */
#include "wavefront/compare/spread.h"
#include "../framework/support.h"

#include <math.h>

static void add_trial(findings *found, double ranks, trial_times times)
{
    double *trial = findings_add(found, TRIALS);
    trial[TRIAL_RANKS] = ranks;
    spread_summarise(&times, trial);
}

static void differences_within_the_spread_are_ties(void **state)
{
    (void)state;
    findings found = {0};
    add_trial(&found, 1, (trial_times){{39, 10, 11}, 3});
    add_trial(&found, 2, (trial_times){{6, 5, 5.5}, 3});
    add_trial(&found, 2, (trial_times){{5.9, 9, 7}, 3});
    add_trial(&found, 2, (trial_times){{6.1, 6.2, 6.3}, 3});
    add_trial(&found, 4, (trial_times){{3, 3.1, 80, 3.3, 3.2}, 5}); /* one disturbed round in five hides nothing */
    add_trial(&found, 4, (trial_times){{4, 4, 4, 4, 4}, 5});
    add_trial(&found, 8, (trial_times){{2, 2, 2}, 3}); /* nor does a spread of 0 make 1% a finding */
    add_trial(&found, 8, (trial_times){{2.02, 2.02, 2.02}, 3});
    spread_judge(&found);
    findings_row *trials = found.rows[TRIALS];
    const int ties[] = {1, 1, 1, 0, 1, 0, 1, 1};
    for (int row = 0; row < 8; row++) assert_int_equal((int)trials[row][TRIAL_TIE], ties[row]);
    assert_true(trials[1][TRIAL_SPEED_UP] == 2);
    assert_true(fabs(trials[4][TRIAL_SPREAD] - 0.1) < 1e-12);
    findings_release(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(differences_within_the_spread_are_ties)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
