/* Labelled tiles and arrows, in data coordinates. */
#include "program/plot/canvas.h"

#include <math.h>

static void draw_tile(const panel *frame, const chart_tile *tile)
{
    double centre[2] = {0};
    cairo_new_path(frame->pen);
    for (int corner = 0; corner < 4; corner++) {
        const double x = panel_x(frame, tile->x[corner]), y = panel_y(frame, tile->y[corner]);
        cairo_line_to(frame->pen, x, y);
        centre[0] += x / 4;
        centre[1] += y / 4;
    }
    cairo_close_path(frame->pen);
    const colour white = colour_of_grey(1);
    canvas_colour(frame->pen, isnan(tile->shade) ? colour_of_grey(0.92)
                                                 : colour_between(colour_of_scale(tile->shade, false), white, 0.5));
    cairo_fill_preserve(frame->pen);
    canvas_colour(frame->pen, white);
    cairo_stroke(frame->pen);
    canvas_colour(frame->pen, colour_of_grey(0));
    canvas_text(frame->pen, tile->label, centre[0], centre[1], 0.5);
}

static void draw_arrow(const panel *frame, const chart_arrow *arrow)
{
    const double head = 11, x = panel_x(frame, arrow->x[1]), y = panel_y(frame, arrow->y[1]);
    const double tail_x = panel_x(frame, arrow->x[0]), tail_y = panel_y(frame, arrow->y[0]),
                 angle = atan2(tail_y - y, tail_x - x);
    canvas_colour(frame->pen, colour_of_line(arrow->is_dashed));
    cairo_set_dash(frame->pen, (double[]){5, 4}, arrow->is_dashed ? 2 : 0, 0);
    cairo_move_to(frame->pen, tail_x, tail_y);
    cairo_line_to(frame->pen, x + head / 2 * cos(angle), y + head / 2 * sin(angle));
    cairo_stroke(frame->pen);
    cairo_move_to(frame->pen, x, y);
    for (int side = -1; side <= 1; side += 2)
        cairo_line_to(frame->pen, x + head * cos(angle + 0.4 * side), y + head * sin(angle + 0.4 * side));
    cairo_fill(frame->pen);
}

void chart_diagram(picture *page, const chart_layout *layout, const chart_tile *tiles, int tile_count,
                   const chart_arrow *arrows, int arrow_count)
{
    const panel frame = panel_open(page, layout, 0, 0);
    cairo_save(frame.pen);
    cairo_set_line_width(frame.pen, 2);
    for (int tile = 0; tile < tile_count; tile++) draw_tile(&frame, &tiles[tile]);
    for (int arrow = 0; arrow < arrow_count; arrow++) draw_arrow(&frame, &arrows[arrow]);
    cairo_restore(frame.pen);
    panel_draw_axes(&frame);
}
