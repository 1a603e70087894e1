/* A view's series against time. They are read once, and drawn on every frame of an animation. */
#ifndef SOLVERS_PROGRAM_INSPECT_SERIES_H
#define SOLVERS_PROGRAM_INSPECT_SERIES_H

#include "program/inspect/sample.h"
#include "program/inspect/view.h"

enum { MOST_SERIES = 64 };

typedef struct {
    sampled_line *lines;
    chart_curve curves[MOST_SERIES];
    int count, total; /* drawn, and in the view */
} series_chart;

/* Release the chart after a failure too. */
hw_status series_read(const view *chosen, series_chart *chart);
void series_release(series_chart *chart);

/* Marks the time of the view's frame, if one was chosen. */
void series_draw(picture *page, const view *chosen, const series_chart *chart);

#endif
