/* Which part of a file a picture shows, as the options of `halowave plot` choose it. */
#ifndef SOLVERS_PROGRAM_INSPECT_VIEW_H
#define SOLVERS_PROGRAM_INSPECT_VIEW_H

#include "program/inspect/inspect.h"
#include "program/plot/chart.h"

/* As given on the command line; NULL where not. */
typedef struct {
    const char *dataset, *frame, *time, *slice, *range;
    bool log, probes, animate;
} view_request;

typedef struct {
    const hw_reader *file;
    const hw_array *dataset; /* A field or a table; NULL if the view is of series only. */
    const char *series;      /* The name of a series or of their group, or NULL. */
    hw_index frame;          /* The one asked for, or else the last. */
    hw_index shown_frames;   /* How many frames an animation shows; 1 for a picture. */
    bool frame_chosen;
    hw_slab box;              /* The line or plane, in frame 0. */
    int up, across;           /* Positions in the shape; `up` is -1 for a line. */
    char slice[128];          /* Such as "slice at z = 0.5", or empty. */
    chart_axis values;        /* With equal ends unless a range was asked for. */
    hw_array_summary outside; /* Extremes outside the plane, which its scale must span too. */
} view;

hw_status view_choose(const hw_reader *file, const view_request *request, view *chosen);

/* Whether a dataset is one of the view's series. */
bool view_has_series(const view *chosen, const hw_array *dataset);

/* One axis of the view's dataset, from edge to edge. */
chart_axis view_axis(const view *chosen, int position);

/* The frame at `number` of `count` that are spread from the first frame to the last; of 1, the view's own. */
hw_index view_spread_frame(const view *chosen, hw_index number, hw_index count);
hw_slab view_frame_box(const view *chosen, hw_index frame);
double view_frame_time(const view *chosen, hw_index frame);

/* draw.c */

hw_status view_draw(view *chosen, const char *path);
hw_status view_animate(view *chosen, const char *path);

#endif
