#include "program/allocate.h"
#include "program/compare/halos/tables.h"

#include <stdlib.h>
#include <string.h>

void halo_print_paragraph(const char *text)
{
    enum { COLUMNS = 110 };
    while (*text) {
        size_t length = strlen(text);
        if (length > COLUMNS) {
            const char *space = memrchr(text, ' ', COLUMNS + 1);
            length = space ? (size_t)(space - text) : strcspn(text, " ");
        }
        printf("%.*s\n", (int)length, text);
        text += length + (text[length] == ' ');
    }
}

static const char *mark_of(const findings *found, const double *row)
{
    int tied = 0, rivals = 0;
    for (int at = 0; at < found->count[HALO_TRIALS]; at++) {
        const double *other = found->rows[HALO_TRIALS][at];
        const bool is_rival = other[ROW_STUDY] == row[ROW_STUDY] && other[ROW_RANKS] == row[ROW_RANKS];
        rivals += is_rival;
        tied += is_rival && other[ROW_TIE];
    }
    return !row[ROW_TIE] || rivals == 1 ? "" : tied > 1 ? "  tie" : "  best";
}

static void print_row(const findings *found, const double *row)
{
    char depth[32], efficiency[32] = "";
    snprintf(depth, sizeof depth, row[ROW_AUTO] ? "auto %.0f" : "%.0f", row[ROW_DEPTH]);
    if (row[ROW_STUDY] != STUDY_HALOS) snprintf(efficiency, sizeof efficiency, " %10.0f%%", 100 * row[ROW_EFFICIENCY]);
    printf("%-10s %8s %6.0f%c %5.0f %12.0f %12.4g %6.0f%% %9.2f%s%s\n", halo_schedule_names[(int)row[ROW_SCHEDULE]],
           depth, row[ROW_RANKS], row[ROW_OVERSUBSCRIBED] ? '*' : ' ', row[ROW_NODES], row[ROW_CELLS],
           1e3 * halo_row_time(row).seconds, 100 * row[ROW_SPREAD], row[ROW_SPEED_UP], efficiency, mark_of(found, row));
}

static void print_headings(const findings *found, study_kind study)
{
    static const char *const titles[] = {"Halos, against blocking", "Strong scaling: the same grid on more ranks",
                                         "Weak scaling: the grid refined, so that each rank has the same cells"};
    char time[24];
    snprintf(time, sizeof time, "ms/%s", halo_step_word(found));
    printf("\n%s\nschedule      depth  ranks  nodes        cells %12s  spread  speed-up%s\n", titles[study], time,
           study == STUDY_HALOS ? "" : "  efficiency");
}

void halo_tables_print(const findings *found)
{
    findings_row *rows = found->rows[HALO_TRIALS];
    for (int at = 0; at < found->count[HALO_TRIALS]; at++) {
        if (at == 0 || rows[at][ROW_STUDY] != rows[at - 1][ROW_STUDY])
            print_headings(found, (study_kind)rows[at][ROW_STUDY]);
        print_row(found, rows[at]);
    }
    char *legend =
        allocate_text("Times are the best of %.0f interleaved rounds, and the spread is how much slower the others "
                      "were. Trials on the same ranks whose ranges overlap are a tie.%s",
                      found->rows[HALO_CONDITIONS][0][HALO_ROUNDS],
                      rows[0][ROW_OVERSUBSCRIBED] ? " A * marks more threads than cores." : "");
    putchar('\n');
    halo_print_paragraph(legend);
    free(legend);
}
