#include "program/inspect/series.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *series_label(const view *chosen, const hw_array *series)
{
    if (inspect_probe_name(series)) return inspect_probe_name(series);
    const char *inside = series->name + strlen(chosen->series);
    return *inside == '/' ? inside + 1 : series->name;
}

static const hw_array *times_of(const view *chosen, const hw_array *series)
{
    return series->role == HW_ARRAY_HISTORY ? chosen->file->history_time : chosen->file->time;
}

static caption measure_of(const view *chosen, const hw_array *series)
{
    return caption_of_measure(chosen->file, chosen->settings, series);
}

/* NULL if all panels are taken by other quantities. */
static series_panel *find_panel(series_chart *chart, const caption *measure)
{
    for (series_panel *panel = chart->panels; panel < chart->panels + chart->panel_count; panel++)
        if (strcmp(panel->measure.text, measure->text) == 0) return panel;
    if (chart->panel_count == MOST_SERIES_PANELS) return NULL;
    static const double no_value = NAN;
    series_panel *panel = &chart->panels[chart->panel_count++];
    panel->measure = *measure;
    panel->curves[panel->count++] = (chart_curve){.x = &chart->now, .y = &no_value, .count = 1, .stroke = CHART_MARKS};
    return panel;
}

/* Those in the field's own units come first. */
static void sort_into_panels(const view *chosen, const hw_array *const *arrays, series_chart *chart)
{
    for (int own = 1; own >= 0; own--)
        for (int which = 0; which < chart->total && chart->count < MOST_SERIES; which++) {
            const caption measure = measure_of(chosen, arrays[which]);
            if ((*measure.text == '\0') == own && find_panel(chart, &measure))
                chart->arrays[chart->count++] = arrays[which];
        }
}

static void choose_arrays(const view *chosen, series_chart *chart)
{
    const hw_reader *file = chosen->file;
    const hw_array **arrays = (const hw_array **)allocate(file->array_count, sizeof *arrays);
    for (hw_index which = 0; which < file->array_count; which++)
        if (view_has_series(chosen, file->arrays[which])) arrays[chart->total++] = file->arrays[which];
    inspect_order_probes(chosen->settings, arrays, chart->total);
    sort_into_panels(chosen, arrays, chart);
    free((void *)arrays);
}

/* The samples that the axis shows, and one more at each end. */
static hw_slab shown_samples(const hw_array *times, const chart_axis *axis)
{
    hw_index first = 0, last = times->shape[0] - 1;
    if (axis->low < axis->high) {
        first = view_time_index(times, axis->low);
        last = view_time_index(times, axis->high);
        last += last + 1 < times->shape[0] && hw_array_value(times, last) < axis->high;
    }
    while (axis->log && first < last && hw_array_value(times, first) <= 0) first++;
    return (hw_slab){{first}, {last - first + 1}};
}

static hw_status read_lines(const view *chosen, const chart_axis *axis, series_chart *chart)
{
    for (int which = 0; which < chart->count; which++) {
        const hw_array *times = times_of(chosen, chart->arrays[which]);
        const hw_slab box = shown_samples(times, axis);
        HW_TRY(sample_line(chart->arrays[which], &box, 0, times, axis->log, &chart->lines[which]));
    }
    return HW_OK;
}

/* Halved, so that no finite values overflow it. */
static double half_range_from(const sampled_line *line, double time)
{
    double least = INFINITY, greatest = -INFINITY;
    for (hw_index point = 0; point < line->count; point++) {
        if (line->x[point] < time || !isfinite(line->y[point])) continue;
        least = fmin(least, line->y[point]);
        greatest = fmax(greatest, line->y[point]);
    }
    return greatest > least ? greatest / 2 - least / 2 : 0;
}

/* Whether most of the change is over within the first hundredth of the run, and the samples there resolve it. */
static bool needs_log_time(const hw_array *times, const series_chart *chart)
{
    enum { FEWEST_EARLY = 20 };
    const double early = hw_array_value(times, times->shape[0] - 1) / 100;
    if (times->role != HW_ARRAY_HISTORY || view_time_index(times, early) < FEWEST_EARLY ||
        hw_array_value(times, 1) > early / 100)
        return false;
    double later = 0, changing = 0;
    for (const sampled_line *line = chart->lines; line < chart->lines + chart->count; line++) {
        const double whole = half_range_from(line, -INFINITY);
        changing += whole > 0;
        later += whole > 0 ? half_range_from(line, early) / whole : 0;
    }
    return later < 0.4 * changing;
}

static hw_status read_against_time(const view *chosen, series_chart *chart, chart_axis *axis)
{
    const view_request *request = chosen->request;
    const hw_array *times = times_of(chosen, chart->arrays[0]);
    const double first = hw_array_value(times, 0), last = hw_array_value(times, times->shape[0] - 1);
    const bool zoomed = chosen->times[0] < chosen->times[1];
    *axis = (chart_axis){.log = request->time_axis && strcmp(request->time_axis, "log") == 0};
    if (zoomed) {
        axis->low = fmax(chosen->times[0], first);
        axis->high = fmin(chosen->times[1], last);
    }
    if ((zoomed && axis->low >= axis->high) || (axis->log && (zoomed ? axis->high : last) <= 0))
        return hw_error_set(HW_ERR_ARGUMENT, "%s shows nothing: the times run from %g to %g.",
                            zoomed ? "the --zoom of t" : "--time-axis log", first, last);
    HW_TRY(read_lines(chosen, axis, chart));
    if (!request->time_axis && !zoomed && needs_log_time(times, chart)) {
        axis->log = true;
        HW_TRY(read_lines(chosen, axis, chart));
    }
    HW_TRY(caption_choose_unit(chosen->settings, CAPTION_TIME, chosen->file->time, request->time_units,
                               axis->log ? 0
                               : zoomed  ? axis->high
                                         : last,
                               &chart->unit));
    for (int which = 0; which < chart->count; which++) sample_line_convert(&chart->lines[which], chart->unit.size);
    axis->low /= chart->unit.size;
    axis->high /= chart->unit.size;
    return HW_OK;
}

static void add_curve(const view *chosen, series_chart *chart, int number)
{
    enum { FEW_SAMPLES = 30, COLOURS = 8 };
    const hw_array *series = chart->arrays[number];
    const sampled_line *line = &chart->lines[number];
    const caption measure = measure_of(chosen, series);
    series_panel *panel = find_panel(chart, &measure);
    const chart_stroke first_stroke = series->shape[0] <= FEW_SAMPLES ? CHART_LINE_AND_DOTS : CHART_LINE;
    panel->curves[panel->count++] = (chart_curve){.label = series_label(chosen, series),
                                                  .x = line->x,
                                                  .y = line->y,
                                                  .count = line->count,
                                                  .stroke = number / COLOURS % 2 ? CHART_DASHES : first_stroke,
                                                  .colour = number};
}

/* The options for values go to the first panel, unless a field of another quantity has them. */
static void describe_values(const view *chosen, series_chart *chart, series_panel *panel)
{
    const view_request *request = chosen->request;
    const hw_array *first = chart->arrays[0],
                   *field = caption_measured_field(chosen->file, chosen->settings, &panel->measure);
    if (!field && !*panel->measure.text) field = chosen->dataset;
    caption_quantity quantity = {.name = panel->measure};
    if (field && inspect_probe_name(first))
        quantity = caption_of_dataset(chosen->file, chosen->settings, field);
    else if (!*panel->measure.text && chart->count == 1)
        quantity = caption_of_dataset(chosen->file, chosen->settings, first);
    if (panel == chart->panels && (!chosen->dataset || !*panel->measure.text)) {
        const char *label = chosen->up < 0 && request->y_label ? request->y_label : request->label;
        if (label) quantity.name = caption_format("%s", label);
        if (request->units) quantity.units = caption_format("%s", request->units);
        panel->layout.y =
            chosen->dataset ? (chart_axis){.log = request->log} : chosen->values; /* or the range is the field's */
    }
    panel->label = caption_label(quantity.name.text, quantity.units.text);
    panel->layout.y.label = panel->label.text;
}

/* A conserved quantity is drawn level: an axis fitted to its rounding errors would make them look like a drift. */
static void level_if_conserved(series_panel *panel)
{
    chart_axis *axis = &panel->layout.y;
    double least = INFINITY, greatest = -INFINITY;
    for (const chart_curve *curve = panel->curves; curve < panel->curves + panel->count; curve++)
        for (hw_index point = 0; point < curve->count; point++) {
            least = fmin(least, curve->y[point]);
            greatest = fmax(greatest, curve->y[point]);
        }
    if (isfinite(greatest) && greatest - least < 1e-9 * fabs(greatest))
        *axis = chart_fit_axis(*axis, greatest, greatest, 0);
}

static void write_heading(const view *chosen, series_chart *chart)
{
    const view_request *request = chosen->request;
    const char *title = request->title ? request->title : run_file_find(chosen->settings, "output.title");
    if (!title || chosen->dataset) title = *chosen->series ? chosen->series : "history";
    chart->subtitle = caption_format("the first %d of %d", chart->count, chart->total);
    chart->panels[0].layout.title = request->no_title ? NULL : title;
    chart->panels[0].layout.subtitle = chart->total > chart->count ? chart->subtitle.text : NULL;
}

hw_status series_read(const view *chosen, series_chart *chart)
{
    if (!chosen->series) return HW_OK;
    choose_arrays(chosen, chart);
    chart_axis time;
    HW_TRY(read_against_time(chosen, chart, &time));
    for (int number = 0; number < chart->count; number++) add_curve(chosen, chart, number);
    for (series_panel *panel = chart->panels; panel < chart->panels + chart->panel_count; panel++) {
        panel->layout.x = time;
        describe_values(chosen, chart, panel);
        if (inspect_has_solver(chosen->file, "equations")) level_if_conserved(panel);
    }
    const char *x_label = chosen->request->x_label;
    chart->time_label = caption_label(x_label && !chosen->dataset ? x_label : "t", chart->unit.name.text);
    chart->panels[chart->panel_count - 1].layout.x.label = chart->time_label.text;
    chart->now = NAN;
    write_heading(chosen, chart);
    return HW_OK;
}

chart_margins series_margins(const series_panel *panel, int width, int height)
{
    return chart_curves_margins(&panel->layout, panel->curves, panel->count, width, height);
}

void series_draw(picture *page, const view *chosen, series_chart *chart, int panel)
{
    chart->now = chosen->frame_chosen ? view_frame_time(chosen, chosen->frame) / chart->unit.size : NAN;
    chart_curves(page, &chart->panels[panel].layout, chart->panels[panel].curves, chart->panels[panel].count);
}
