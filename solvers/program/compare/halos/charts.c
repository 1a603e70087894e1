/* The picture of a comparison of halos: the schedules on all ranks, then strong and weak scaling. */
#include "program/allocate.h"
#include "program/compare/halos/tables.h"
#include "program/plot/curve_set.h"

#include <math.h>
#include <stdlib.h>

enum { OTHER_COLOUR = HALO_SCHEDULES };

static double milliseconds(const double *row)
{
    return 1e3 * halo_row_time(row).seconds;
}

static double efficiency(const double *row)
{
    return 100 * row[ROW_EFFICIENCY];
}

/* Such as "256 x 256", for free(). */
static char *grid_shape(const findings *found)
{
    const double *cells = found->rows[HALO_CONDITIONS][0] + HALO_CELLS;
    return cells[2] > 0   ? allocate_text("%.0f \u00d7 %.0f \u00d7 %.0f", cells[0], cells[1], cells[2])
           : cells[1] > 0 ? allocate_text("%.0f \u00d7 %.0f", cells[0], cells[1])
                          : allocate_text("%.0f", found->rows[HALO_TRIALS][0][ROW_CELLS]);
}

/* An axis with a tick at each value that a column has in these rows. Its ticks are for free(). */
static chart_axis axis_of_trials(const char *label, findings_row *rows, int count, int column)
{
    double *ticks = allocate(count + 1, sizeof *ticks);
    for (int at = 0; at < count; at++) ticks[at] = rows[at][column];
    return (chart_axis){label, .log = true, .whole = true, .ticks = ticks, .tick_count = count};
}

/* An upright line from the best time to the end of its spread. */
static void add_spread(curve_set *set, double x, const double *row)
{
    curve_set_add_point(set, x, milliseconds(row));
    curve_set_add_point(set, x, milliseconds(row) * (1 + row[ROW_SPREAD]));
    curve_set_add_point(set, x, NAN);
}

static void draw_depths(picture *page, const findings *found, chart_layout layout)
{
    curve_set *set = allocate(1, sizeof *set);
    int count;
    findings_row *rows = found->rows[HALO_TRIALS], *deep = halo_rows_of(found, STUDY_HALOS, HALO_DEEP, &count);
    const double *automatic = deep[count - 1];
    curve_set_add(set, "deep", NULL, CHART_LINE_AND_DOTS, HALO_DEEP);
    curve_set_add_point(set, 1, milliseconds(rows[HALO_OVERLAPPED]));
    for (int at = 0; at < count - 1; at++) curve_set_add_point(set, deep[at][ROW_DEPTH], milliseconds(deep[at]));
    for (halo_schedule schedule = HALO_BLOCKING; schedule < HALO_DEEP; schedule++)
        curve_set_add_level(set, halo_schedule_names[schedule], NULL, (int)schedule, milliseconds(rows[schedule]));
    curve_set_add(set, "the default depth", NULL, CHART_DOTS, OTHER_COLOUR);
    curve_set_add_point(set, automatic[ROW_DEPTH], milliseconds(automatic));
    double slowest = 0;
    curve_set_add(set, NULL, NULL, CHART_LINE, HALO_DEEP);
    for (int at = 0; at < count - 1; at++) add_spread(set, deep[at][ROW_DEPTH], deep[at]);
    for (findings_row *row = rows; row < deep + count; row++) slowest = fmax(slowest, milliseconds(*row));
    layout.x = axis_of_trials("depth: steps between exchanges", rows, (int)(deep + count - rows), ROW_DEPTH);
    layout.y.high = 1.25 * slowest;
    chart_curves(page, &layout, set->curves, set->count);
    free(layout.x.ticks);
    free(set);
}

static void draw_overlap(picture *page, const findings *found, chart_layout layout)
{
    chart_bar bars[2];
    for (int at = HALO_BLOCKING; at <= HALO_OVERLAPPED; at++) {
        bars[at] = (chart_bar){{at + 0.6, at + 1.4}, {0, milliseconds(found->rows[HALO_TRIALS][at])}, at};
        layout.y.high = fmax(layout.y.high, 1.25 * bars[at].y[1]);
    }
    layout.x = (chart_axis){"trial", 0.4, 2.6, .whole = true};
    chart_bars(page, &layout, bars, 2, (const char *const[]){"blocking", "overlapped", NULL});
}

static void draw_halos(picture *page, const findings *found, const char *time_label)
{
    const double *first = found->rows[HALO_TRIALS][0];
    int count;
    const bool has_depths = halo_rows_of(found, STUDY_HALOS, HALO_DEEP, &count);
    char *title = allocate_text("Halos on %.0f rank%s", first[ROW_RANKS], first[ROW_RANKS] == 1 ? "" : "s");
    char *shape = grid_shape(found);
    char *subtitle =
        allocate_text("%s cells; best of %.0f rounds%s", shape, found->rows[HALO_CONDITIONS][0][HALO_ROUNDS],
                      first[ROW_OVERSUBSCRIBED] ? "; more threads than cores"
                      : has_depths              ? "; upright lines are the spread"
                                                : "");
    (has_depths ? draw_depths : draw_overlap)(page, found, (chart_layout){title, subtitle, .y = {.label = time_label}});
    free(subtitle);
    free(shape);
    free(title);
}

/* Times get the ideal line of the last schedule, and efficiencies that of 100%. */
static void draw_scaling(picture *page, const findings *found, study_kind study, const char *title, chart_axis y)
{
    curve_set *set = allocate(1, sizeof *set);
    double (*const value)(const double *) = y.log ? milliseconds : efficiency;
    findings_row *last = NULL;
    int count = 0;
    for (halo_schedule schedule = HALO_BLOCKING; schedule < HALO_SCHEDULES; schedule++) {
        int own;
        findings_row *rows = halo_rows_of(found, study, schedule, &own);
        if (!rows) continue;
        curve_set_add(set, halo_schedule_names[schedule], NULL, CHART_LINE_AND_DOTS, (int)schedule);
        for (int at = 0; at < own; at++) curve_set_add_point(set, rows[at][ROW_RANKS], value(rows[at]));
        for (int at = 0; at < own && !y.log; at++) y.high = fmax(y.high, 1.1 * value(rows[at]));
        last = rows;
        count = own;
    }
    curve_set_add(set, "ideal", NULL, CHART_DASHES, OTHER_COLOUR);
    for (int at = 0; at < count; at++)
        curve_set_add_point(set, last[at][ROW_RANKS],
                            y.log ? value(*last) * last[0][ROW_RANKS] / last[at][ROW_RANKS] : 100);
    int fair = count;
    while (fair > 0 && last[fair - 1][ROW_OVERSUBSCRIBED]) fair--;
    curve_set_add(set, NULL, NULL, CHART_MARKS, OTHER_COLOUR);
    if (fair < count) curve_set_add_point(set, last[fair][ROW_RANKS], value(last[fair]));
    const bool refined = study == STUDY_WEAK && count > 0;
    char *cells = refined ? allocate_text("%.0f", last[0][ROW_CELLS] / last[0][ROW_RANKS]) : grid_shape(found);
    char *subtitle = allocate_text("%s cells %s%s", cells, refined ? "a rank" : "in all",
                                   fair < count ? "; from the grey line on, more threads than cores" : "");
    const chart_axis x = axis_of_trials("ranks", last, count, ROW_RANKS);
    chart_curves(page, &(chart_layout){title, subtitle, x, y}, set->curves, set->count);
    free(x.ticks);
    free(cells);
    free(subtitle);
    free(set);
}

static bool has_study(const findings *found, study_kind study)
{
    for (int at = 0; at < found->count[HALO_TRIALS]; at++)
        if (found->rows[HALO_TRIALS][at][ROW_STUDY] == study) return true;
    return false;
}

hw_status halo_tables_draw(const findings *found, const char *path)
{
    const bool strong = has_study(found, STUDY_STRONG), weak = strong && has_study(found, STUDY_WEAK);
    const int columns = weak ? 2 : strong ? 3 : 1;
    picture *page;
    HW_TRY(picture_create(760, 600, columns, weak ? 2 : 1, &page));
    char time_label[32];
    snprintf(time_label, sizeof time_label, "time of each %s (ms)", halo_step_word(found));
    const chart_axis percent = {.label = "efficiency (%)"};
    draw_halos(page, found, time_label);
    if (strong) draw_scaling(page, found, STUDY_STRONG, "Strong scaling: time", (chart_axis){time_label, .log = true});
    if (strong) draw_scaling(page, found, STUDY_STRONG, "Strong scaling: efficiency", percent);
    if (weak) draw_scaling(page, found, STUDY_WEAK, "Weak scaling: efficiency", percent);
    const hw_status status = picture_save(page, path);
    picture_destroy(page);
    return status;
}
