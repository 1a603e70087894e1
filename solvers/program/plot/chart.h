/* Charts on cairo: curves, heat maps and bars, each with axes, on a picture of one or more panels. All local. */
#ifndef PLOT_CHART_H
#define PLOT_CHART_H

#include <halowave/base.h>
#include <stdbool.h>

typedef struct picture picture;

/* A white picture of `columns` x `rows` panels, each `width` x `height` pixels (900 x 600 suits the type size).
 * Each chart_ call below fills the next panel, row by row. */
hw_status picture_create(int width, int height, int columns, int rows, picture **created);
void picture_destroy(picture *page);

/* Writes PNG, SVG or PDF, by the path's ending. An existing file is replaced only by a complete one. */
hw_status picture_save(picture *page, const char *path);

typedef struct chart_axis {
    const char *label;
    double low, high; /* Equal values, such as two zeros, fit the data. With low > high the axis runs backwards. */
    bool log;
    bool whole; /* Ticks at whole numbers only. */
} chart_axis;

/* The axis with distinct ends. Unless it had its own, they are `least` and `greatest`, moved out by the share `margin`.
 */
chart_axis chart_fit_axis(chart_axis axis, double least, double greatest, double margin);

typedef struct chart_layout {
    const char *title, *subtitle; /* Any text here may be NULL. */
    chart_axis x, y;
} chart_layout;

typedef enum chart_stroke {
    CHART_LINE,
    CHART_DASHES,
    CHART_DOTS,
    CHART_LINE_AND_DOTS,
    CHART_MARKS /* A grey upright line at each x. */
} chart_stroke;

typedef struct chart_curve {
    const char *label; /* For the legend; NULL leaves the curve out of it. */
    const double *x, *y;
    hw_index count; /* A point that is not finite, or not positive on a log axis, leaves a gap. */
    chart_stroke stroke;
    int colour;   /* 0, 1, 2... from a palette that colour-blind readers can tell apart. */
    double shade; /* If positive, a place on the heat maps' scale, up to 1, instead: for curves that have an order. */
} chart_curve;

void chart_curves(picture *page, const chart_layout *layout, const chart_curve *curves, int count);

/* A filled rectangle in data coordinates: a bar of a load chart, or a span of a timeline. */
typedef struct chart_bar {
    double x[2], y[2];
    int colour;
} chart_bar;

/* `legend` names the colours 0, 1, 2... and ends with NULL; it may be NULL. */
void chart_bars(picture *page, const chart_layout *layout, const chart_bar *bars, hw_index count,
                const char *const *legend);

typedef struct chart_map {
    hw_index columns, rows;
    chart_axis scale; /* The colour bar, already fitted. */
    /* Gives the map shrunk to at most one value a pixel. Row 0 lies at y.low. Values that are not finite are grey. */
    hw_status (*read)(const void *context, int columns, int rows, double *values);
    const void *context;
} chart_map;

/* The layout's axes give the map's outer edges. It is drawn to scale, unless it is too slender to read: then its short
 * side is stretched by a round factor, which the chart states. Fails only as `read` does. */
hw_status chart_heat_map(picture *page, const chart_layout *layout, const chart_map *map);

/* The height over the width that such a map is drawn with, for choosing the panel's shape. */
double chart_map_aspect(const chart_layout *layout);

/* The whole panel from pixels 0xRRGGBB, top row first, with no axes. */
void chart_pixels(picture *page, const uint32_t *pixels);

/* A looping GIF, from pictures of one size. */
typedef struct animation animation;

animation *animation_start(const char *path, double seconds_a_frame);
hw_status animation_add(animation *self, const picture *page, bool last);

/* Frees the animation, and keeps its file only if `status` and all else went well. Returns the first failure. */
hw_status animation_finish(animation *self, hw_status status);

#endif
