/* A view's series against time, on a panel for each quantity. They are read once, and drawn on every frame of an
 * animation. */
#ifndef SOLVERS_PROGRAM_INSPECT_SERIES_H
#define SOLVERS_PROGRAM_INSPECT_SERIES_H

#include "program/inspect/sample.h"
#include "program/inspect/view.h"

enum { MOST_SERIES = 64, MOST_SERIES_PANELS = 6 };

typedef struct {
    caption measure; /* What its probes have in common; empty for the field's own quantity. */
    caption label;
    chart_layout layout;
    chart_curve curves[1 + MOST_SERIES]; /* The first marks the time of a frame. */
    int count;
} series_panel;

/* It points into itself, so it is never copied. */
typedef struct {
    const hw_array *arrays[MOST_SERIES];
    sampled_line lines[MOST_SERIES];
    int count, total; /* drawn, and in the view */
    series_panel panels[MOST_SERIES_PANELS];
    int panel_count;
    caption subtitle, time_label;
    caption_unit unit;
    double now;
} series_chart;

/* The chart starts as zeros. */
hw_status series_read(const view *chosen, series_chart *chart);

chart_margins series_margins(const series_panel *panel, int width, int height);

/* Marks the time of the view's frame, if one was chosen. */
void series_draw(picture *page, const view *chosen, series_chart *chart, int panel);

#endif
