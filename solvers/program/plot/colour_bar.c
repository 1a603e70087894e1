/* The scale beside a heat map, with a mark for each contour. */
#include "program/plot/canvas.h"

#include <math.h>

enum { BAR_GAP = 22, BAR_WIDTH = 18, BAR_TIP = 10 };

static bool is_on(const chart_axis *scale, double value)
{
    return value >= scale->low && value <= scale->high;
}

/* Add those of the `others` whose labels have room. */
static void add_ticks(tick_list *ticks, const tick_list *others, const chart_axis *scale, double height)
{
    for (int other = 0; other < others->count && ticks->count < MOST_TICKS; other++) {
        const double value = others->values[other];
        bool room = is_on(scale, value);
        for (int tick = 0; tick < ticks->count; tick++)
            room &= height * fabs(chart_axis_place(scale, ticks->values[tick]) - chart_axis_place(scale, value)) >=
                    TEXT_SIZE + 2;
        if (!room) continue;
        ticks->labels[ticks->count] = others->labels[other];
        ticks->values[ticks->count++] = value;
    }
}

/* The bar names the contours' levels, since a short line has no room for a label. */
static tick_list bar_ticks(const chart_map *map, const tick_list *levels, double height)
{
    if (!map->contours.listed && levels->count > 2) return ticks_thin(*levels, &map->scale, height, TEXT_SIZE + 2);
    const tick_list round = panel_upright_ticks(&map->scale, height);
    if (!map->contours.listed) return round;
    tick_list ticks = {0};
    add_ticks(&ticks, levels, &map->scale, height);
    add_ticks(&ticks, &round, &map->scale, height);
    return ticks;
}

/* A point at an end of the bar says that some values lie beyond it. */
static void draw_tips(const panel *bar, const chart_raster *raster, const chart_axis *scale)
{
    bool beyond[2] = {false, false};
    const double slack =
        1e-9 * fmax(fabs(scale->low), scale->log ? 0 : fabs(scale->high)); /* for the rounding of means */
    for (size_t at = 0; at < (size_t)raster->rows.count * raster->columns.count; at++) {
        if (!isfinite(raster->values[at])) continue;
        beyond[0] |= raster->values[at] < scale->low - slack;
        beyond[1] |= raster->values[at] > scale->high + 1e-9 * fabs(scale->high) + slack;
    }
    for (int end = 0; end < 2; end++) {
        if (!beyond[end]) continue;
        cairo_move_to(bar->pen, bar->left - 0.5, end ? bar->top - 0.5 : bar->top + bar->height + 0.5);
        cairo_rel_line_to(bar->pen, (BAR_WIDTH + 1) / 2.0, end ? -BAR_TIP : BAR_TIP);
        cairo_rel_line_to(bar->pen, (BAR_WIDTH + 1) / 2.0, end ? BAR_TIP : -BAR_TIP);
        canvas_colour(bar->pen, colour_of_scale(end, scale->diverging));
        cairo_fill_preserve(bar->pen);
        canvas_colour(bar->pen, colour_of_grey(0.15));
        cairo_stroke(bar->pen);
    }
}

void colour_bar_draw(const panel *frame, const chart_map *map, const chart_raster *raster, const tick_list *levels)
{
    enum { SHADES = 256 };
    double shades[SHADES];
    int starts[SHADES + 1] = {[SHADES] = SHADES};
    for (int shade = 0; shade < SHADES; shade++) {
        shades[shade] = shade / (SHADES - 1.0);
        starts[shade] = shade;
    }
    panel bar = *frame;
    bar.left += frame->width + BAR_GAP;
    bar.width = BAR_WIDTH;
    bar.height += frame->overhang;
    bar.top -= frame->overhang; /* upwards, clear of the labels of x */
    heat_map_paint(&bar, &(chart_raster){{1, (int[]){0, BAR_WIDTH}, NULL}, {SHADES, starts, NULL}, shades},
                   &(chart_axis){.high = 1, .diverging = map->scale.diverging});
    cairo_set_line_width(bar.pen, 1);
    for (int level = 0; level < levels->count; level++) {
        if (!is_on(&map->scale, levels->values[level])) continue;
        const double place = chart_axis_place(&map->scale, levels->values[level]);
        contours_choose_ink(bar.pen, &map->scale, levels->values[level]);
        cairo_move_to(bar.pen, bar.left, round(bar.top + bar.height * (1 - place)) - 0.5);
        cairo_rel_line_to(bar.pen, BAR_WIDTH, 0);
        cairo_stroke(bar.pen);
    }
    const tick_list ticks = bar_ticks(map, levels, bar.height);
    panel_draw_upright_axis(&bar, &map->scale, &ticks, bar.left + BAR_WIDTH, 1);
    panel_draw_box(&bar);
    draw_tips(&bar, raster, &map->scale);
}

/* It is the same with and without optional contours, so that the map of an animation stays in its place. */
double colour_bar_room(const picture *page, const chart_axis *scale, const tick_list *levels)
{
    const tick_list round = panel_upright_ticks(scale, page->cell.height);
    return BAR_GAP + BAR_WIDTH +
           fmax(panel_upright_axis_width(page, scale, levels), panel_upright_axis_width(page, scale, &round));
}
