/* What the kinds of chart share: the page, a panel's axes, text and colours. */
#ifndef PLOT_CANVAS_H
#define PLOT_CANVAS_H

#include "program/plot/chart.h"

#include <cairo.h>

struct picture {
    cairo_t *pen; /* On a recording surface, so that any format can be made from it. */
    int width, height, columns, rows;
    int panels_used;
    chart_cell cell; /* of the next panel */
    double density;
};

typedef struct {
    double red, green, blue;
} colour;

enum { LINE_COLOURS = 8, TEXT_SIZE = 14, EDGE = 18 };

/* colours.c */

colour colour_of_line(int number);

/* `place` runs from 0 to 1. */
colour colour_of_scale(double place, bool diverging);
colour colour_of_grey(double lightness);
colour colour_between(colour from, colour to, double share);
void canvas_colour(cairo_t *pen, colour ink);

/* picture.c */

/* The next panel's cell, which is then used up. */
chart_cell picture_take_cell(picture *page);

/* A picture of one panel, for measuring text. */
picture *picture_scratch(int width, int height);

/* The page as pixels; the caller destroys it. */
cairo_surface_t *picture_render(const picture *page);

/* Pictures are written under this name, for free(), and then committed: renamed if `failure` is NULL, else removed. */
char *picture_draft(const char *path);
hw_status picture_commit(const char *path, const char *failure);

/* text.c */

typedef struct {
    char bytes[768];
} text_line;

/* Draws `text` so that the point at share `along` of its width, at half the height of a digit, is at (x, y). */
void canvas_text(cairo_t *pen, const char *text, double x, double y, double along);
double canvas_text_width(cairo_t *pen, const char *text);

/* The same, reading upwards and centred. A single letter stays level, because a turned u reads as an n. */
void canvas_text_upright(cairo_t *pen, const char *text, double x, double y);

/* Break `text` into lines no wider than `room`, and return their number. What `most` lines cannot hold loses its
 * middle, so that units at its end survive. */
int canvas_wrap(cairo_t *pen, const char *text, double room, int most, text_line *lines);

/* ticks.c: pure functions */

enum { MOST_TICKS = 48 };

typedef struct {
    int count;
    double values[MOST_TICKS];
    chart_number labels[MOST_TICKS];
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

/* Round values, about `wanted` of them. */
tick_list axis_ticks(const chart_axis *axis, int wanted);

/* Drop every other tick until two are left, or they lie `apart` pixels from each other on an axis of that `length`. */
tick_list ticks_thin(tick_list ticks, const chart_axis *axis, double length, double apart);

/* panel.c */

typedef struct {
    cairo_t *pen;
    chart_layout layout;
    double left, top, width, height; /* of the box inside the axes */
    chart_cell cell;
    double overhang; /* of a colour bar, above the box */
} panel;

/* The margins that the page's next panel needs for fitted axes, with `reserve` pixels on the right. */
chart_margins panel_margins(const picture *page, const chart_layout *layout, double reserve);

/* Lay out the page's next panel for fitted axes, leaving `reserve` pixels on the right. A positive `aspect` fixes
 * height over width. */
panel panel_open(picture *page, const chart_layout *layout, double reserve, double aspect);

double panel_x(const panel *frame, double value);
double panel_y(const panel *frame, double value);

void panel_draw_grid(const panel *frame);

/* Where to centre a text of that width: on the box, as far as the cell allows. */
double panel_centre_text(const panel *frame, double width);

/* A line just outside the box, so that it covers none of a map's cells. */
void panel_draw_box(const panel *frame);

/* The box, ticks, labels and titles. */
void panel_draw_axes(const panel *frame);

tick_list panel_upright_ticks(const chart_axis *axis, double height);

/* The ticks and label of an upright axis along the panel's height at `x`; `side` is -1 for left of it, 1 for right. */
void panel_draw_upright_axis(const panel *frame, const chart_axis *axis, const tick_list *ticks, double x, int side);

/* The room that this takes on the page's next panel. */
double panel_upright_axis_width(const picture *page, const chart_axis *axis, const tick_list *ticks);

/* heading.c */

double heading_height(cairo_t *pen, const chart_layout *layout, int cell_width);
void heading_draw(const panel *frame);

/* heat_map.c */

/* Fill the panel's box with the raster's colours. */
void heat_map_paint(const panel *box, const chart_raster *raster, const chart_axis *scale);

/* colour_bar.c */

/* To the right of the map in `frame`, on which the contours of `levels` were drawn. */
void colour_bar_draw(const panel *frame, const chart_map *map, const chart_raster *raster, const tick_list *levels);
double colour_bar_room(const picture *page, const chart_axis *scale, const tick_list *levels);

/* contours.c */

/* Draw and label the `levels` over a raster that fills the panel. Returns false if `optional` ones were left out. */
bool contours_draw(const panel *frame, const chart_raster *raster, const chart_axis *scale, const tick_list *levels,
                   bool optional);

/* Choose the ink that shows on the colour of this value. */
void contours_choose_ink(cairo_t *pen, const chart_axis *scale, double value);

#endif
