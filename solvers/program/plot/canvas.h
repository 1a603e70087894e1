/* What the kinds of chart share: the page, a panel's axes, text and colours. */
#ifndef PLOT_CANVAS_H
#define PLOT_CANVAS_H

#include "program/plot/chart.h"

#include <cairo.h>

struct picture {
    cairo_t *pen; /* On a recording surface, so that any format can be made from it. */
    int width, height, columns, rows;
    int panels_used;
};

typedef struct {
    double red, green, blue;
} colour;

enum { LINE_COLOURS = 8, TEXT_SIZE = 14 };

/* colours.c */

colour colour_of_line(int number);

/* `place` runs from 0 to 1. */
colour colour_of_scale(double place);
colour colour_of_grey(double lightness);
colour colour_between(colour from, colour to, double share);
void canvas_colour(cairo_t *pen, colour ink);

/* picture.c */

/* The page as pixels; the caller destroys it. */
cairo_surface_t *picture_render(const picture *page);

/* Pictures are written under this name, for free(), and then committed: renamed if `failure` is NULL, else removed. */
char *picture_draft(const char *path);
hw_status picture_commit(const char *path, const char *failure);

/* Draws `text` so that the point at share `along` of its width, at half the height of a digit, is at (x, y). */
void canvas_text(cairo_t *pen, const char *text, double x, double y, double along);
double canvas_text_width(cairo_t *pen, const char *text);

/* The same, reading upwards and centred. A single letter stays level, because a turned u reads as an n. */
void canvas_text_upright(cairo_t *pen, const char *text, double x, double y);

/* ticks.c: pure functions */

enum { MOST_TICKS = 24 };

typedef struct {
    int count;
    double values[MOST_TICKS];
    char labels[MOST_TICKS][32];
} tick_list;

/* The least and greatest of the values seen; start from DATA_RANGE_EMPTY. */
typedef struct {
    double low, high;
} data_range;

#define DATA_RANGE_EMPTY ((data_range){INFINITY, -INFINITY})

bool axis_shows(const chart_axis *axis, double value);
void axis_include(const chart_axis *axis, data_range *range, double value);

/* The axis with distinct ends. Unless it had its own, they are the data's, moved out by the share `margin`. */
chart_axis axis_fit(chart_axis axis, data_range range, double margin);

/* 0 at the low end and 1 at the high one. */
double axis_place(const chart_axis *axis, double value);

/* Round values, about `wanted` of them. */
tick_list axis_ticks(const chart_axis *axis, int wanted);

/* panel.c */

typedef struct {
    cairo_t *pen;
    chart_layout layout;
    double left, top, width, height; /* of the box inside the axes */
} panel;

/* Lay out the page's next panel for fitted axes, leaving `reserve` pixels on the right. A positive `aspect` fixes
 * height over width. */
panel panel_open(picture *page, const chart_layout *layout, double reserve, double aspect);

double panel_x(const panel *frame, double value);
double panel_y(const panel *frame, double value);

void panel_draw_grid(const panel *frame);

/* A line just outside the box, so that it covers none of a map's cells. */
void panel_draw_box(const panel *frame);

/* The box, ticks, labels and titles. */
void panel_draw_axes(const panel *frame);

/* The ticks and label of an upright axis along the panel's height at `x`; `side` is -1 for left of it, 1 for right. */
void panel_draw_upright_axis(const panel *frame, const chart_axis *axis, double x, int side);

/* The room that this takes on a panel of the page. */
double panel_upright_axis_width(const picture *page, const chart_axis *axis);

#endif
