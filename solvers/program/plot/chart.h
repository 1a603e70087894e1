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

/* The room round the box inside a panel's axes. */
typedef struct chart_margins {
    double left, right, top, bottom;
} chart_margins;

typedef struct chart_cell {
    int left, top, width, height;
    chart_margins least; /* Panels with the same margins line up. */
} chart_cell;

/* Put the next panel here, instead of in its row and column. */
void picture_place(picture *page, chart_cell cell);

/* Before drawing: give a PNG, a GIF and the heat maps of any format this many pixels for each of the picture's. */
void picture_set_density(picture *page, double density);

/* Writes PNG, SVG or PDF, by the path's ending. An existing file is replaced only by a complete one. */
hw_status picture_save(picture *page, const char *path);

typedef struct chart_axis {
    const char *label;
    double low, high; /* Equal values, such as two zeros, fit the data. With low > high the axis runs backwards. */
    bool log;
    bool whole;     /* Ticks at whole numbers only. */
    bool diverging; /* Of a colour bar: blue to red, through pale grey in its middle. */
    double *ticks;  /* Whole numbers, in place of round ones. One that would crowd an earlier one is left out. */
    int tick_count;
} chart_axis;

/* The axis with distinct ends. Unless it had its own, they are `least` and `greatest`, moved out by the share `margin`.
 */
chart_axis chart_fit_axis(chart_axis axis, double least, double greatest, double margin);

/* 0 at the low end and 1 at the high one. */
double chart_axis_place(const chart_axis *axis, double value);

typedef struct chart_number {
    char text[48];
} chart_number;

/* At most `figures` significant ones, with a minus sign and a power of ten as they are printed. */
chart_number chart_format_number(double value, int figures);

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

/* The margins that this needs in a panel of about that size. */
chart_margins chart_curves_margins(const chart_layout *layout, const chart_curve *curves, int count, int width,
                                   int height);

/* A filled rectangle in data coordinates: a bar of a load chart, or a span of a timeline. */
typedef struct chart_bar {
    double x[2], y[2];
    int colour;
} chart_bar;

/* `legend` names the colours 0, 1, 2... and ends with NULL; it may be NULL. */
void chart_bars(picture *page, const chart_layout *layout, const chart_bar *bars, hw_index count,
                const char *const *legend);

typedef struct chart_tile {
    double x[4], y[4]; /* Its corners, in turn. */
    double shade;      /* A place on the heat maps' scale, from 0 to 1; NaN for grey. */
    char label[48];
} chart_tile;

typedef struct chart_arrow {
    double x[2], y[2]; /* From its tail to its head. */
    bool is_dashed;
} chart_arrow;

/* The layout's axes need ends of their own. */
void chart_diagram(picture *page, const chart_layout *layout, const chart_tile *tiles, int tile_count,
                   const chart_arrow *arrows, int arrow_count);

/* The columns or the rows of a raster, in pixels from the axis's low end. */
typedef struct chart_strips {
    int count;
    int *starts;     /* One more than `count`, rising from 0 to the raster's side. */
    double *centres; /* Where each strip's values belong. The first and the last may lie beyond the ends. */
} chart_strips;

/* Row 0 lies at y.low. NaN is left blank, and an infinity is grey. */
typedef struct chart_raster {
    chart_strips columns, rows;
    double *values;
} chart_raster;

enum { CHART_MOST_CONTOURS = 20 };

typedef struct chart_contours {
    int count; /* Of the `levels`; without those, about how many round ones to draw. */
    bool listed;
    bool optional; /* Leave them out of a map that they would not help, such as one of noise or of sharp steps. */
    double levels[CHART_MOST_CONTOURS]; /* Rising. */
} chart_contours;

typedef struct chart_map {
    double aspect;    /* Height over width; 0 fills the panel. */
    chart_axis scale; /* The colour bar, already fitted. */
    chart_contours contours;
    /* Fills a raster of that many pixels. The chart frees its arrays, after a failure too. */
    hw_status (*read)(const void *context, int width, int height, chart_raster *raster);
    const void *context;
} chart_map;

enum { CHART_SHORTEST_BAR = 200 }; /* The colour bar of a flatter map rises above it. */

/* The layout's axes give the map's outer edges. Fails only as `read` does. */
hw_status chart_heat_map(picture *page, const chart_layout *layout, const chart_map *map);
chart_margins chart_map_margins(const chart_layout *layout, const chart_map *map, int width, int height);

/* The whole panel from pixels 0xRRGGBB, top row first, with no axes. */
void chart_pixels(picture *page, const uint32_t *pixels);

/* A looping GIF, from pictures of one size whose heat maps have one kind of colour bar. */
typedef struct animation animation;

animation *animation_start(const char *path, double seconds_a_frame, bool diverging);
hw_status animation_add(animation *self, const picture *page, bool last);

/* Frees the animation, and keeps its file only if `status` and all else went well. Returns the first failure. */
hw_status animation_finish(animation *self, hw_status status);

#endif
