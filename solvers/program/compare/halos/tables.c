#include "program/compare/halos/tables.h"

#include "program/compare/halos/halos.h"

#include <math.h>

const char *const halo_schedule_names[] = {"blocking", "overlapped", "deep", NULL};
static const char *const study_names[] = {"halos", "strong", "weak", NULL};
static const char *const step_kind_names[] = {"fixed", "explicit", "adaptive", "steady", NULL};

const findings_table halo_tables[FINDINGS_TABLES] = {
    {"compare",
     {{"study", true, study_names},
      {"schedule", true, halo_schedule_names},
      {"ranks", true, NULL},
      {"threads", true, NULL},
      {"nodes", true, NULL},
      {"depth", true, NULL},
      {"auto", true, NULL},
      {"cells", true, NULL},
      {"steps", true, NULL},
      {"iterations", true, NULL},
      {"seconds", false, NULL},
      {"spread", false, NULL},
      {"updates_per_second", false, NULL},
      {"speed_up", false, NULL},
      {"efficiency", false, NULL},
      {"tie", true, NULL},
      {"oversubscribed", true, NULL},
      {"same_bits", true, NULL}}},
    {"conditions",
     {{"rounds", true, NULL},
      {"load", false, NULL},
      {"difference", false, NULL},
      {"time", false, NULL},
      {"whole_run", true, NULL},
      {"stepping", true, step_kind_names},
      {"cells_x", true, NULL},
      {"cells_y", true, NULL},
      {"cells_z", true, NULL}}},
};

time_range halo_row_time(const double *row)
{
    return (time_range){row[ROW_SECONDS] / row[ROW_STEPS], row[ROW_SPREAD]};
}

findings_row *halo_rows_of(const findings *found, study_kind study, halo_schedule schedule, int *count)
{
    findings_row *rows = found->rows[HALO_TRIALS];
    int first = 0;
    for (*count = 0; first + *count < found->count[HALO_TRIALS];) {
        const double *row = rows[first + *count];
        const bool matches = row[ROW_STUDY] == study && row[ROW_SCHEDULE] == schedule;
        if (!matches && *count > 0) break;
        ++*(matches ? count : &first);
    }
    return *count > 0 ? rows + first : NULL;
}

const char *halo_step_word(const findings *found)
{
    return found->rows[HALO_CONDITIONS][0][HALO_STEP_KIND] == STEPS_OF_A_SOLVE ? "iteration" : "step";
}

const double *halo_row_beaten_by(const findings *found, const double *row)
{
    const double *best = NULL;
    for (int at = 0; at < found->count[HALO_TRIALS]; at++) {
        const double *other = found->rows[HALO_TRIALS][at];
        if (other[ROW_STUDY] == row[ROW_STUDY] && other[ROW_RANKS] == row[ROW_RANKS] &&
            other[ROW_RATE] > (best ? best : row)[ROW_RATE] && !rounds_tie(halo_row_time(row), halo_row_time(other)))
            best = other;
    }
    return best;
}

/* Halos are measured against blocking. Scaling is measured against the same schedule on the fewest ranks. */
void halo_tables_judge(findings *found)
{
    findings_row *rows = found->rows[HALO_TRIALS];
    for (int at = 0; at < found->count[HALO_TRIALS]; at++)
        rows[at][ROW_RATE] = rows[at][ROW_CELLS] / halo_row_time(rows[at]).seconds;
    for (int at = 0, count; at < found->count[HALO_TRIALS]; at++) {
        double *row = rows[at];
        const bool scales = row[ROW_STUDY] != STUDY_HALOS;
        const double *base = *halo_rows_of(found, (study_kind)row[ROW_STUDY],
                                           scales ? (halo_schedule)row[ROW_SCHEDULE] : HALO_BLOCKING, &count);
        row[ROW_SPEED_UP] = row[ROW_RATE] / base[ROW_RATE];
        row[ROW_EFFICIENCY] = scales ? row[ROW_SPEED_UP] * base[ROW_RANKS] / row[ROW_RANKS] : NAN;
        row[ROW_TIE] = !halo_row_beaten_by(found, row);
    }
}
