/* A panel's layout, axes and titles. */
#include "program/plot/canvas.h"

#include <math.h>
#include <string.h>

enum { EDGE = 18, TICK = 5, GAP = 5, LABEL_ROOM = 26, TITLE_ROOM = 28, SUBTITLE_ROOM = 20, TICK_SPACING = 65 };

static double widest_label(cairo_t *pen, const tick_list *ticks)
{
    double width = 0;
    for (int tick = 0; tick < ticks->count; tick++) width = fmax(width, canvas_text_width(pen, ticks->labels[tick]));
    return width;
}

/* Drop every other tick until two are left, or they lie `apart` pixels from each other on an axis of that `length`. */
static tick_list thinned(tick_list ticks, const chart_axis *axis, double length, double apart)
{
    while (ticks.count > 2 &&
           length * fabs(axis_place(axis, ticks.values[1]) - axis_place(axis, ticks.values[0])) < apart) {
        ticks.count = (ticks.count + 1) / 2;
        for (int tick = 1; tick < ticks.count; tick++) {
            ticks.values[tick] = ticks.values[2 * tick];
            memcpy(ticks.labels[tick], ticks.labels[2 * tick], sizeof *ticks.labels);
        }
    }
    return ticks;
}

static tick_list upright_ticks(const chart_axis *axis, double height)
{
    return thinned(axis_ticks(axis, (int)fmax(4, 1.2 * height / TICK_SPACING)), axis, height, TEXT_SIZE + 2);
}

static tick_list level_ticks(const panel *frame)
{
    for (int wanted = (int)(frame->width / TICK_SPACING / 1.3);; wanted--) {
        const tick_list ticks = axis_ticks(&frame->layout.x, wanted);
        const double widest = widest_label(frame->pen, &ticks);
        if (ticks.count * (widest + 4 * GAP) < frame->width) return ticks;
        if (wanted <= 2) return thinned(ticks, &frame->layout.x, frame->width, widest + GAP);
    }
}

double panel_upright_axis_width(const picture *page, const chart_axis *axis)
{
    const tick_list ticks = upright_ticks(axis, page->height); /* no fewer, so no narrower, than will be drawn */
    return TICK + GAP + widest_label(page->pen, &ticks) + (axis->label ? LABEL_ROOM : 0);
}

panel panel_open(picture *page, const chart_layout *layout, double reserve, double aspect)
{
    const int cell = page->panels_used++;
    const double left = EDGE + panel_upright_axis_width(page, &layout->y), right = EDGE + fmax(reserve, EDGE);
    const double top = EDGE + (layout->title ? TITLE_ROOM : 0) + (layout->subtitle ? SUBTITLE_ROOM : 0);
    const double bottom = EDGE + TICK + GAP + TEXT_SIZE + (layout->x.label ? LABEL_ROOM : 0);
    const double room[2] = {fmax(page->width - left - right, 20), fmax(page->height - top - bottom, 20)};
    panel frame = {.pen = page->pen, .layout = *layout};
    frame.width = round(aspect > 0 ? fmax(1, fmin(room[0], room[1] / aspect)) : room[0]);
    frame.height = round(aspect > 0 ? fmax(1, fmin(room[1], room[0] * aspect)) : room[1]);
    const int column = cell % page->columns, row = cell / page->columns;
    frame.left = round(column * page->width + left + (room[0] - frame.width) / 2);
    frame.top = round(row * page->height + top + (room[1] - frame.height) / 2);
    return frame;
}

/* cairo's coordinates are fixed-point, and wrap round far from the page. */
static double near_page(double place)
{
    return fmin(fmax(place, -1000), 1000);
}

double panel_x(const panel *frame, double value)
{
    return frame->left + frame->width * near_page(axis_place(&frame->layout.x, value));
}

double panel_y(const panel *frame, double value)
{
    return frame->top + frame->height * (1 - near_page(axis_place(&frame->layout.y, value)));
}

static void hairline(cairo_t *pen, double x, double y, double across, double down)
{
    cairo_set_line_width(pen, 1);
    cairo_move_to(pen, across ? x : round(x) - 0.5, down ? y : round(y) - 0.5);
    cairo_rel_line_to(pen, across, down);
    cairo_stroke(pen);
}

void panel_draw_grid(const panel *frame)
{
    const tick_list x = level_ticks(frame), y = upright_ticks(&frame->layout.y, frame->height);
    canvas_colour(frame->pen, colour_of_grey(0.91));
    for (int tick = 0; tick < x.count; tick++)
        hairline(frame->pen, panel_x(frame, x.values[tick]), frame->top, 0, frame->height);
    for (int tick = 0; tick < y.count; tick++)
        hairline(frame->pen, frame->left, panel_y(frame, y.values[tick]), frame->width, 0);
}

void panel_draw_upright_axis(const panel *frame, const chart_axis *axis, double x, int side)
{
    const tick_list ticks = upright_ticks(axis, frame->height);
    canvas_colour(frame->pen, colour_of_grey(0.15));
    for (int tick = 0; tick < ticks.count; tick++) {
        const double y = frame->top + frame->height * (1 - axis_place(axis, ticks.values[tick]));
        hairline(frame->pen, x, y, side * TICK, 0);
        canvas_text(frame->pen, ticks.labels[tick], x + side * (TICK + GAP), y, side < 0);
    }
    const double distance = TICK + GAP + widest_label(frame->pen, &ticks) + 0.7 * LABEL_ROOM;
    canvas_text_upright(frame->pen, axis->label, x + side * distance, frame->top + frame->height / 2);
}

static void draw_heading(const panel *frame, const char *text, double size, double lightness, double y)
{
    const double room = frame->width + 2 * fmin(frame->left - EDGE, fmax(60, 250 - frame->width / 2));
    cairo_set_font_size(frame->pen, size);
    cairo_set_font_size(frame->pen, size * fmax(0.6, fmin(1, room / (canvas_text_width(frame->pen, text) + 1))));
    canvas_colour(frame->pen, colour_of_grey(lightness));
    canvas_text(frame->pen, text, frame->left + frame->width / 2, y, 0.5);
    cairo_set_font_size(frame->pen, TEXT_SIZE);
}

void panel_draw_box(const panel *frame)
{
    cairo_set_line_width(frame->pen, 1);
    cairo_rectangle(frame->pen, frame->left - 0.5, frame->top - 0.5, frame->width + 1, frame->height + 1);
    cairo_stroke(frame->pen);
}

void panel_draw_axes(const panel *frame)
{
    cairo_t *pen = frame->pen;
    const chart_layout *layout = &frame->layout;
    const double bottom = frame->top + frame->height;
    panel_draw_upright_axis(frame, &layout->y, frame->left, -1);
    const tick_list ticks = level_ticks(frame);
    const bool crowded = ticks.count == 2 && fabs(panel_x(frame, ticks.values[1]) - panel_x(frame, ticks.values[0])) <
                                                 widest_label(pen, &ticks) + GAP;
    for (int tick = 0; tick < ticks.count; tick++) {
        const double x = panel_x(frame, ticks.values[tick]);
        const double along = crowded ? x < panel_x(frame, ticks.values[1 - tick]) : 0.5; /* away from each other */
        hairline(pen, x, bottom, 0, TICK);
        canvas_text(pen, ticks.labels[tick], x, bottom + TICK + GAP + 0.5 * TEXT_SIZE, along);
    }
    canvas_text(pen, layout->x.label, frame->left + frame->width / 2,
                bottom + TICK + GAP + TEXT_SIZE + 0.6 * LABEL_ROOM, 0.5);
    panel_draw_box(frame);
    draw_heading(frame, layout->subtitle, 13, 0.4, frame->top - 0.75 * SUBTITLE_ROOM);
    draw_heading(frame, layout->title, 18, 0.1,
                 frame->top - (layout->subtitle ? SUBTITLE_ROOM : 0) - 0.65 * TITLE_ROOM);
}
