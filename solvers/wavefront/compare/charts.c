/* The picture of a comparison: time, waiting and the projection, then the diagrams, then the timelines. */
#include "program/allocate.h"
#include "program/plot/curve_set.h"
#include "wavefront/compare/tables.h"
#include "wavefront/problem.h"

#include <math.h>
#include <stdlib.h>

enum { NAME_BYTES = 32, SERIAL_COLOUR = 2 };

static void name_workers(const double *trial, char name[NAME_BYTES])
{
    const bool ranks = trial[TRIAL_RANKS] > 1;
    const double count = trial[ranks ? TRIAL_RANKS : TRIAL_THREADS];
    snprintf(name, NAME_BYTES, "%.0f %s%s", count, ranks ? "rank" : "thread", count == 1 ? "" : "s");
}

/* The coarse trials that follow a fine one are on the same workers. */
static void add_coarse_points(curve_set *set, const findings *found, int fine, bool automatic, int column, double scale)
{
    for (int row = fine + 1; row < found->count[TRIALS]; row++) {
        const double *trial = found->rows[TRIALS][row];
        if (trial[TRIAL_SCHEDULE] != HW_WAVE_COARSE) return;
        if ((trial[TRIAL_AUTO] != 0) == automatic) curve_set_add_point(set, trial[TRIAL_BLOCK], scale * trial[column]);
    }
}

static void draw_against_block(picture *page, const findings *found, const chart_layout *layout, int column,
                               double scale)
{
    curve_set *set = allocate(1, sizeof *set);
    const bool times = column == TRIAL_SECONDS;
    int team = 0;
    for (int row = 0; row < found->count[TRIALS] && team < SERIAL_COLOUR; row++) {
        const double *trial = found->rows[TRIALS][row];
        if (trial[TRIAL_SCHEDULE] != HW_WAVE_FINE) continue;
        char workers[NAME_BYTES];
        name_workers(trial, workers);
        curve_set_add(set, "coarse", workers, CHART_LINE_AND_DOTS, team);
        add_coarse_points(set, found, row, false, column, scale);
        if (times) {
            curve_set_add(set, "model", workers, CHART_DASHES, team);
            add_coarse_points(set, found, row, false, TRIAL_PREDICTED, scale);
        }
        curve_set_add_level(set, "fine", workers, team, scale * trial[column]);
        if (times) {
            curve_set_add(set, "auto", workers, CHART_DOTS, SERIAL_COLOUR + 1 + team);
            add_coarse_points(set, found, row, true, column, scale);
        }
        team++;
    }
    if (times && team > 0)
        curve_set_add_level(set, "serial", NULL, SERIAL_COLOUR, scale * found->rows[TRIALS][0][column]);
    chart_curves(page, layout, set->curves, set->count);
    free(set);
}

static void draw_projection(picture *page, const findings *found)
{
    curve_set *set = allocate(1, sizeof *set);
    findings_row *rows = found->rows[PROJECTION];
    for (int fine = 0; fine < 2; fine++) {
        curve_set_add(set, fine ? "fine" : "coarse, best block", NULL, CHART_DASHES, fine);
        for (int row = 0; row < found->count[PROJECTION]; row++)
            curve_set_add_point(set, rows[row][PROJECTED_RANKS],
                                100 * rows[row][fine ? PROJECTED_FINE_EFFICIENCY : PROJECTED_EFFICIENCY]);
    }
    char *subtitle =
        allocate_text("not measured; %g microseconds a message", rows ? 1e6 * rows[0][PROJECTED_LATENCY] : 0);
    const chart_layout layout = {
        "Modelled efficiency", subtitle, {"ranks", .log = true}, {"efficiency (%)", 0, 100, .log = false}};
    chart_curves(page, &layout, set->curves, set->count);
    free(subtitle);
    free(set);
}

/* The spans from `first` on that belong to one trial. Returns the first of the next. */
static int draw_timeline(picture *page, const findings *found, int first)
{
    findings_row *spans = found->rows[TIMELINE];
    const double *trial = found->rows[TRIALS][(int)spans[first][SPAN_TRIAL]];
    chart_bar *bars = allocate(found->count[TIMELINE], sizeof *bars);
    int at = first, colour = 0;
    double end = 0;
    for (; at < found->count[TIMELINE] && spans[at][SPAN_TRIAL] == spans[first][SPAN_TRIAL]; at++) {
        const double *span = spans[at], base = span[SPAN_WORKER] + 0.4;
        colour = at > first && span[SPAN_WORKER] == spans[at - 1][SPAN_WORKER] ? !colour : 0;
        bars[at - first] =
            (chart_bar){{1e3 * span[SPAN_BEGIN], 1e3 * span[SPAN_END]}, {base - 0.8 * span[SPAN_BUSY], base}, colour};
        end = fmax(end, 1e3 * span[SPAN_END]);
    }
    char workers[NAME_BYTES];
    name_workers(trial, workers);
    char *title = trial[TRIAL_SCHEDULE] == HW_WAVE_FINE
                      ? allocate_text("Fine on %s", workers)
                      : allocate_text("Blocks of %.0f on %s", trial[TRIAL_BLOCK], workers);
    const chart_layout layout = {title,
                                 "tiles in alternate colours; white is waiting or sending",
                                 {"time (ms)", 0, end, .log = false},
                                 {"worker", trial[TRIAL_RANKS] * trial[TRIAL_THREADS] - 0.5, -0.5, .whole = true}};
    chart_bars(page, &layout, bars, at - first, NULL);
    free(title);
    free(bars);
    return at;
}

hw_status findings_draw(const findings *found, const char *kernel, const char *path)
{
    enum { COLUMNS = 3 };
    picture *page;
    HW_TRY(picture_create(760, 600, COLUMNS, 1 + (found->count[ORDER] > 0) + (found->count[TIMELINE] > 0), &page));
    const chart_axis block = {"block", .log = true};
    draw_against_block(page, found,
                       &(chart_layout){"Time against block size", kernel, block, {"time (ms)", .log = true}},
                       TRIAL_SECONDS, 1e3);
    draw_against_block(
        page, found,
        &(chart_layout){"Waiting", kernel, block, {"share of the workers' time (%)", 0, 100, .log = false}},
        TRIAL_WAITING, 100);
    draw_projection(page, found);
    if (found->count[ORDER] > 0) findings_draw_order(page, found);
    for (int first = 0, panel = 0; first < found->count[TIMELINE] && panel < COLUMNS; panel++)
        first = draw_timeline(page, found, first);
    const hw_status status = picture_save(page, path);
    picture_destroy(page);
    return status;
}
