/* Which part of a file a picture shows, and how, as the options of `halowave plot` choose it. */
#ifndef SOLVERS_PROGRAM_INSPECT_VIEW_H
#define SOLVERS_PROGRAM_INSPECT_VIEW_H

#include "program/inspect/captions.h"
#include "program/inspect/stored_grid.h"
#include "program/plot/chart.h"

/* As given on the command line; NULL or 0 where not. */
typedef struct {
    const char *dataset, *frame, *time, *slice, *range;
    const char *title, *label, *units, *x_label, *y_label, *length_units, *time_units;
    const char *contours, *levels, *stretch, *time_axis, *colours;
    char *const *zooms;
    int zoom_count, dpi;
    bool log, probes, animate, no_title;
    bool inset; /* It is a further panel of another view's picture, which has the title. */
} view_request;

/* Draw a picture, or with `animate` a GIF. */
hw_status view_plot(const hw_reader *file, const view_request *request, const char *path);

typedef struct {
    stored_axis cells;
    const char *name; /* On the picture, where a radius is r. */
    double low, high; /* What is shown of it. */
    bool zoomed, is_time;
    caption stored_name;
    caption_unit unit;
} view_axis;

enum { MOST_LINES = 3 };

typedef struct {
    const hw_reader *file;
    const view_request *request;
    run_file *settings;
    const hw_array *dataset; /* A field, a table or a line of receivers; NULL if the view is of series only. */
    const char *series;      /* The name of a series or of their group, or NULL. */
    const hw_array *lines[MOST_LINES]; /* Further lines of receivers, each for a panel of its own. */
    int line_count, lines_left_out;
    hw_index frame;        /* The one asked for, or else the last. */
    hw_index shown_frames; /* How many frames an animation shows; 1 for a picture. */
    bool frame_chosen;
    caption_unit time_unit; /* Of the frames. */

    view_axis axes[4];         /* By position in the dataset's shape. Its frames have none. */
    hw_slab box;               /* The line or plane, in frame 0. */
    int up, across, cut;       /* Positions in the shape; `up` is -1 for a line, and `cut` if there is no slice. */
    caption through;           /* Such as ", through the maximum", or empty. */
    hw_array_summary extremes; /* What the scale must span. That may be more than the plane holds. */
    double times[2];           /* The ends of the series' axis; equal for all of it. */

    chart_axis values; /* With equal ends unless a range was asked for. */
    chart_contours contours;
    double stretch; /* Of a map's short side. */
} view;

/* view_data.c */

/* Choose the dataset, the series and the lines. */
hw_status view_choose_data(view *chosen);

/* Whether a dataset is one of the view's series. */
bool view_has_series(const view *chosen, const hw_array *dataset);

/* view.c */

/* Release the view after a failure too. */
hw_status view_choose(const hw_reader *file, const view_request *request, view *chosen);
void view_release(view *chosen);

/* The frame at `number` of `count` that are spread from the first frame to the last; of 1, the view's own. */
hw_index view_spread_frame(const view *chosen, hw_index number, hw_index count);
hw_slab view_frame_box(const view *chosen, hw_index frame);
double view_frame_time(const view *chosen, hw_index frame);

/* The last index at which rising `times` are at most `time`, or else 0. */
hw_index view_time_index(const hw_array *times, double time);

/* view_window.c */

/* Read the axes of the view's dataset, if it has one, and apply --zoom and --slice. */
hw_status view_choose_window(view *chosen);

/* view_crop.c */

/* Narrow a map that is mostly blank, and not zoomed, to the cells that are not NaN in any of the frames shown. */
hw_status view_crop(view *chosen);

/* view_style.c */

/* Read a finite number and the separators after it, moving `text` on. */
bool view_take_number(const char **text, double *number);

/* Once the window is known: the range, the contours and the stretch. */
hw_status view_choose_style(view *chosen);

/* Whether the view is a map of a line of receivers, with position across and time down. */
bool view_is_gather(const view *chosen);

/* The true height over the width of a map. */
double view_aspect(const view *chosen);

/* view_scale.c */

/* Unless a range was asked for, fit the axis of values to the cells that the view's frames show. Choose its colours. */
hw_status view_fit_values(view *chosen);

/* The field that the view shows, or that its line of receivers reads; NULL if that reads something else. */
const hw_array *view_field(const view *chosen);

#endif
