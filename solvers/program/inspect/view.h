/* Which part of a file a picture shows, as the options of `halowave plot` choose it. */
#ifndef SOLVERS_PROGRAM_INSPECT_VIEW_H
#define SOLVERS_PROGRAM_INSPECT_VIEW_H

#include "program/inspect/history.h"
#include "program/plot/chart.h"

/* As given on the command line; NULL where not. */
typedef struct {
    const char *dataset, *frame, *time, *slice, *range;
    bool log, probes, animate;
} view_request;

typedef struct {
    const stored_file *file;
    stored_history history;
    const stored_dataset *dataset; /* A field or a table; NULL if the view is of series only. */
    const char *series;            /* The name of a series or of their group, or NULL. */
    hw_index frame;                /* The one asked for, or else the last. */
    hw_index turns;                /* How many frames an animation shows; 1 for a picture. */
    bool frame_chosen;
    stored_box box;       /* The line or plane, in frame 0. */
    int up, across;       /* Positions in the shape; `up` is -1 for a line. */
    char slice[128];      /* Such as "slice at z = 0.5", or empty. */
    chart_axis values;    /* With equal ends unless a range was asked for. */
    stored_summary reach; /* Extremes outside the plane, which its scale is to reach too. */
} view;

hw_status view_choose(const stored_file *file, const view_request *request, view *chosen);

/* Whether a dataset is one of the view's series. */
bool view_has_series(const view *chosen, const stored_dataset *dataset);

/* One axis of the view's dataset, from edge to edge. */
chart_axis view_axis(const view *chosen, int position);

/* The frame at `turn` of `count` that are spread from the first frame to the last; of 1, the view's own. */
hw_index view_spread_frame(const view *chosen, hw_index turn, hw_index count);
stored_box view_frame_box(const view *chosen, hw_index frame);
double view_frame_time(const view *chosen, hw_index frame);

/* draw.c */

hw_status view_draw(view *chosen, const char *path);
hw_status view_animate(view *chosen, const char *path);

#endif
