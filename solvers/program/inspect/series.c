#include "program/inspect/series.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *series_label(const view *chosen, const hw_array *series)
{
    if (series->role == HW_ARRAY_HISTORY) return series->label;
    const char *inside = series->name + strlen(chosen->series);
    return *inside == '/' ? inside + 1 : series->name;
}

static hw_status add_series(const view *chosen, const hw_array *series, series_chart *chart)
{
    enum { FEW_SAMPLES = 30, COLOURS = 8 };
    const bool stepwise = series->role == HW_ARRAY_HISTORY;
    const hw_slab box = hw_array_whole(series);
    const int number = chart->count++;
    sampled_line *line = &chart->lines[number];
    HW_TRY(sample_line(series, &box, 0, stepwise ? chosen->file->history_time : chosen->file->time, line));
    const chart_stroke first_stroke = box.count[0] <= FEW_SAMPLES ? CHART_LINE_AND_DOTS : CHART_LINE;
    chart->curves[number] = (chart_curve){.label = series_label(chosen, series),
                                          .x = line->x,
                                          .y = line->y,
                                          .count = line->count,
                                          .stroke = number / COLOURS % 2 ? CHART_DASHES : first_stroke,
                                          .colour = number};
    return HW_OK;
}

hw_status series_read(const view *chosen, series_chart *chart)
{
    const hw_reader *file = chosen->file;
    *chart = (series_chart){.lines = allocate(MOST_SERIES, sizeof *chart->lines)};
    for (hw_index which = 0; which < file->array_count; which++)
        if (view_has_series(chosen, file->arrays[which]) && ++chart->total <= MOST_SERIES)
            HW_TRY(add_series(chosen, file->arrays[which], chart));
    return HW_OK;
}

void series_release(series_chart *chart)
{
    free(chart->lines);
    *chart = (series_chart){0};
}

void series_draw(picture *page, const view *chosen, const series_chart *chart)
{
    const double now = chosen->frame_chosen ? view_frame_time(chosen, chosen->frame) : NAN, no_value = NAN;
    chart_curve curves[1 + MOST_SERIES] = {{.x = &now, .y = &no_value, .count = 1, .stroke = CHART_MARKS}};
    memcpy(curves + 1, chart->curves, chart->count * sizeof *curves);
    char subtitle[64];
    snprintf(subtitle, sizeof subtitle, "the first %d of %d", chart->count, chart->total);
    chart_layout layout = {*chosen->series ? chosen->series : "history",
                           chart->total > chart->count ? subtitle : NULL,
                           {.label = "t"},
                           chosen->values};
    if (chosen->dataset) layout.y.low = layout.y.high = 0; /* the range is the field's */
    chart_curves(page, &layout, curves, 1 + chart->count);
}
