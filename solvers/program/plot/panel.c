/* A panel's layout and axes. */
#include "program/plot/canvas.h"

#include <math.h>

enum { TICK = 5, GAP = 5, LABEL_ROOM = 26, LINE_SPACING = 18, TICK_SPACING = 65 };

static double widest_label(cairo_t *pen, const tick_list *ticks)
{
    double width = 0;
    for (int tick = 0; tick < ticks->count; tick++)
        width = fmax(width, canvas_text_width(pen, ticks->labels[tick].text));
    return width;
}

tick_list panel_upright_ticks(const chart_axis *axis, double height)
{
    return ticks_thin(axis_ticks(axis, (int)fmin(fmax(4, 1.4 * height / TICK_SPACING), 10)), axis, height,
                      TEXT_SIZE + 2);
}

static tick_list level_ticks(const panel *frame)
{
    for (int wanted = (int)fmin(frame->width / TICK_SPACING / 1.3, 12);; wanted--) {
        const tick_list ticks = axis_ticks(&frame->layout.x, wanted);
        const double widest = widest_label(frame->pen, &ticks);
        if (ticks.count * (widest + 4 * GAP) < frame->width) return ticks;
        if (wanted <= 2) return ticks_thin(ticks, &frame->layout.x, frame->width, widest + GAP);
    }
}

static int wrap_upright_label(cairo_t *pen, const chart_axis *axis, const chart_cell *cell, text_line lines[2])
{
    return canvas_wrap(pen, axis->label, cell->height - fmax(cell->least.top, 2 * EDGE) - GAP, 2, lines);
}

double panel_upright_axis_width(const picture *page, const chart_axis *axis, const tick_list *ticks)
{
    const int lines = wrap_upright_label(page->pen, axis, &page->cell, (text_line[2]){0});
    return TICK + GAP + widest_label(page->pen, ticks) + (lines > 0 ? LABEL_ROOM + (lines - 1) * LINE_SPACING : 0);
}

chart_margins panel_margins(const picture *page, const chart_layout *layout, double reserve)
{
    /* These are no fewer, so no narrower, than will be drawn. */
    const tick_list y = panel_upright_ticks(&layout->y, page->cell.height),
                    x = axis_ticks(&layout->x, page->cell.width / TICK_SPACING);
    const double overhang = widest_label(page->pen, &x) / 2; /* of a label at either end of x */
    const chart_margins least = page->cell.least;
    return (chart_margins){fmax(least.left, EDGE + fmax(panel_upright_axis_width(page, &layout->y, &y), overhang)),
                           fmax(least.right, fmax(EDGE + fmax(reserve, EDGE), GAP + overhang)),
                           fmax(least.top, EDGE + heading_height(page->pen, layout, page->cell.width)),
                           fmax(least.bottom, EDGE + TICK + GAP + TEXT_SIZE + (layout->x.label ? LABEL_ROOM : 0))};
}

panel panel_open(picture *page, const chart_layout *layout, double reserve, double aspect)
{
    const chart_margins margins = panel_margins(page, layout, reserve);
    panel frame = {.pen = page->pen, .layout = *layout, .cell = picture_take_cell(page)};
    const double room[2] = {fmax(frame.cell.width - margins.left - margins.right, 20),
                            fmax(frame.cell.height - margins.top - margins.bottom, 20)};
    frame.width = round(aspect > 0 ? fmax(1, fmin(room[0], room[1] / aspect)) : room[0]);
    frame.height = round(aspect > 0 ? fmax(1, fmin(room[1], room[0] * aspect)) : room[1]);
    frame.overhang = aspect > 0 ? fmax(0, CHART_SHORTEST_BAR - frame.height) : 0;
    frame.left = round(frame.cell.left + margins.left + (room[0] - frame.width) / 2);
    frame.top = round(frame.cell.top + margins.top + (room[1] - frame.height + frame.overhang) / 2);
    return frame;
}

/* cairo's coordinates are fixed-point, and wrap round far from the page. */
static double near_page(double place)
{
    return fmin(fmax(place, -1000), 1000);
}

double panel_x(const panel *frame, double value)
{
    return frame->left + frame->width * near_page(chart_axis_place(&frame->layout.x, value));
}

double panel_y(const panel *frame, double value)
{
    return frame->top + frame->height * (1 - near_page(chart_axis_place(&frame->layout.y, value)));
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
    const tick_list x = level_ticks(frame), y = panel_upright_ticks(&frame->layout.y, frame->height);
    canvas_colour(frame->pen, colour_of_grey(0.91));
    for (int tick = 0; tick < x.count; tick++)
        hairline(frame->pen, panel_x(frame, x.values[tick]), frame->top, 0, frame->height);
    for (int tick = 0; tick < y.count; tick++)
        hairline(frame->pen, frame->left, panel_y(frame, y.values[tick]), frame->width, 0);
}

/* Centred on the panel, as far as the heading and the cell allow. */
static void draw_upright_label(const panel *frame, const chart_axis *axis, double x, int side)
{
    text_line lines[2];
    const int count = wrap_upright_label(frame->pen, axis, &frame->cell, lines);
    for (int line = 0; line < count; line++) {
        const double half = canvas_text_width(frame->pen, lines[line].bytes) / 2 + GAP;
        const double y =
            fmin(fmax(frame->top + frame->height / 2, frame->cell.top + fmax(frame->cell.least.top - EDGE, 0) + half),
                 frame->cell.top + frame->cell.height - half);
        canvas_text_upright(frame->pen, lines[line].bytes, x + LINE_SPACING * (side < 0 ? line + 1 - count : line), y);
    }
}

void panel_draw_upright_axis(const panel *frame, const chart_axis *axis, const tick_list *ticks, double x, int side)
{
    canvas_colour(frame->pen, colour_of_grey(0.15));
    for (int tick = 0; tick < ticks->count; tick++) {
        const double y = frame->top + frame->height * (1 - chart_axis_place(axis, ticks->values[tick]));
        hairline(frame->pen, x, y, side * TICK, 0);
        canvas_text(frame->pen, ticks->labels[tick].text, x + side * (TICK + GAP), y, side < 0);
    }
    draw_upright_label(frame, axis, x + side * (TICK + GAP + widest_label(frame->pen, ticks) + 0.7 * LABEL_ROOM), side);
}

double panel_centre_text(const panel *frame, double width)
{
    const double half = width / 2 + EDGE;
    return fmin(fmax(frame->left + frame->width / 2, frame->cell.left + half),
                frame->cell.left + frame->cell.width - half);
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
    const tick_list upright = panel_upright_ticks(&layout->y, frame->height), ticks = level_ticks(frame);
    panel_draw_upright_axis(frame, &layout->y, &upright, frame->left, -1);
    const bool crowded = ticks.count == 2 && fabs(panel_x(frame, ticks.values[1]) - panel_x(frame, ticks.values[0])) <
                                                 widest_label(pen, &ticks) + GAP;
    for (int tick = 0; tick < ticks.count; tick++) {
        const double x = panel_x(frame, ticks.values[tick]);
        const double along = crowded ? x < panel_x(frame, ticks.values[1 - tick]) : 0.5; /* away from each other */
        hairline(pen, x, bottom, 0, TICK);
        canvas_text(pen, ticks.labels[tick].text, x, bottom + TICK + GAP + 0.5 * TEXT_SIZE, along);
    }
    text_line label;
    if (canvas_wrap(pen, layout->x.label, frame->cell.width - 2 * EDGE, 1, &label))
        canvas_text(pen, label.bytes, panel_centre_text(frame, canvas_text_width(pen, label.bytes)),
                    bottom + TICK + GAP + TEXT_SIZE + 0.6 * LABEL_ROOM, 0.5);
    panel_draw_box(frame);
    heading_draw(frame);
}
