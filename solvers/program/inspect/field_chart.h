/* The panel of a view's field: a heat map, or curves along one axis. */
#ifndef SOLVERS_PROGRAM_INSPECT_FIELD_CHART_H
#define SOLVERS_PROGRAM_INSPECT_FIELD_CHART_H

#include "program/inspect/sample.h"
#include "program/inspect/view.h"

enum { MOST_PROFILES = 6 };

/* It points into itself, so it is never copied. */
typedef struct {
    chart_layout layout;
    chart_map map;
    chart_curve curves[MOST_PROFILES];
    int count; /* Of the curves; 0 for a map. */
    sampled_line lines[MOST_PROFILES];
    caption title, subtitle, across, up, values, times[MOST_PROFILES];
} field_chart;

/* Of the view's present frame. */
hw_status field_chart_read(const view *chosen, field_chart *chart);
chart_margins field_chart_margins(const field_chart *chart, int width, int height);
hw_status field_chart_draw(picture *page, const field_chart *chart);

#endif
