/* Curves and bars, with a legend beside them, where it hides nothing. */
#include "program/plot/canvas.h"

#include <math.h>

enum { LEGEND_GAP = 16, LEGEND_SAMPLE = 26, LEGEND_LINE = 22, LEGEND_TEXT = 260 };

static void choose_pen(cairo_t *pen, const chart_curve *curve)
{
    canvas_colour(pen, curve->shade > 0 ? colour_of_scale(curve->shade, false) : colour_of_line(curve->colour));
    cairo_set_line_width(pen, 2);
    cairo_set_dash(pen, (double[]){7, 4}, curve->stroke == CHART_DASHES ? 2 : 0, 0);
}

static bool has_dots(const chart_curve *curve)
{
    return curve->stroke == CHART_DOTS || curve->stroke == CHART_LINE_AND_DOTS;
}

static void draw_dot(cairo_t *pen, double x, double y)
{
    cairo_arc(pen, x, y, 3.5, 0, 2 * M_PI);
    cairo_fill(pen);
}

static bool shows(const chart_layout *layout, const chart_curve *curve, hw_index point)
{
    return point >= 0 && point < curve->count && axis_shows(&layout->x, curve->x[point]) &&
           axis_shows(&layout->y, curve->y[point]);
}

static void draw_marks(const panel *frame, const chart_curve *curve)
{
    canvas_colour(frame->pen, colour_of_grey(0.55));
    cairo_set_line_width(frame->pen, 2);
    for (hw_index point = 0; point < curve->count; point++) {
        if (!axis_shows(&frame->layout.x, curve->x[point])) continue;
        cairo_move_to(frame->pen, round(panel_x(frame, curve->x[point])), frame->top);
        cairo_rel_line_to(frame->pen, 0, frame->height);
    }
    cairo_stroke(frame->pen);
}

/* Whether it swings up and down so often that it fills a band. */
static bool is_dense(const panel *frame, const chart_curve *curve)
{
    double travel = 0;
    for (hw_index point = 1; point < curve->count; point++)
        if (shows(&frame->layout, curve, point - 1) && shows(&frame->layout, curve, point))
            travel += fabs(panel_y(frame, curve->y[point]) - panel_y(frame, curve->y[point - 1]));
    return travel > 8 * frame->width;
}

static void draw_curve(const panel *frame, const chart_curve *curve)
{
    const chart_layout *layout = &frame->layout;
    choose_pen(frame->pen, curve);
    for (hw_index point = 0; point < curve->count && curve->stroke != CHART_DOTS; point++) {
        if (shows(layout, curve, point))
            cairo_line_to(frame->pen, panel_x(frame, curve->x[point]), panel_y(frame, curve->y[point]));
        else
            cairo_new_sub_path(frame->pen);
    }
    cairo_stroke(frame->pen);
    for (hw_index point = 0; point < curve->count; point++) {
        const bool alone = !shows(layout, curve, point - 1) && !shows(layout, curve, point + 1);
        if (shows(layout, curve, point) && (alone || has_dots(curve)))
            draw_dot(frame->pen, panel_x(frame, curve->x[point]), panel_y(frame, curve->y[point]));
    }
}

static double legend_width(cairo_t *pen, const chart_curve *curves, int count)
{
    double width = 0;
    for (int which = 0; which < count; which++) width = fmax(width, canvas_text_width(pen, curves[which].label));
    return width > 0 ? LEGEND_GAP + LEGEND_SAMPLE + 8 + fmin(width, LEGEND_TEXT) : 0;
}

static void draw_legend(const panel *frame, const chart_curve *curves, int count, bool swatches)
{
    cairo_t *pen = frame->pen;
    const double x = frame->left + frame->width + LEGEND_GAP;
    double y = frame->top + 0.5 * LEGEND_LINE;
    cairo_save(pen);
    for (const chart_curve *curve = curves; curve < curves + count; curve++) {
        if (!curve->label) continue;
        canvas_colour(pen, colour_of_grey(0.15));
        if (y > frame->top + frame->height) {
            canvas_text(pen, "and more", x, y, 0);
            break;
        }
        text_line label;
        if (canvas_wrap(pen, curve->label, LEGEND_TEXT, 1, &label))
            canvas_text(pen, label.bytes, x + LEGEND_SAMPLE + 8, y, 0);
        choose_pen(pen, curve);
        if (swatches) cairo_set_line_width(pen, 12);
        cairo_move_to(pen, x, y);
        if (curve->stroke != CHART_DOTS) cairo_rel_line_to(pen, LEGEND_SAMPLE, 0);
        cairo_stroke(pen);
        if (has_dots(curve)) draw_dot(pen, x + 0.5 * LEGEND_SAMPLE, y);
        y += LEGEND_LINE;
    }
    cairo_restore(pen);
}

static chart_layout fit_axes(chart_layout layout, const data_range ranges[2], double x_margin)
{
    layout.x = axis_fit(layout.x, ranges[0], x_margin);
    layout.y = axis_fit(layout.y, ranges[1], 0.05);
    return layout;
}

/* Open a panel, draw its grid, and clip to it until cairo_restore. */
static panel open_clipped(picture *page, chart_layout layout, double legend)
{
    const panel frame = panel_open(page, &layout, legend, 0);
    panel_draw_grid(&frame);
    cairo_save(frame.pen);
    cairo_rectangle(frame.pen, frame.left, frame.top, frame.width, frame.height);
    cairo_clip(frame.pen);
    return frame;
}

static chart_layout fit_curves(const chart_layout *layout, const chart_curve *curves, int count)
{
    data_range ranges[2] = {DATA_RANGE_EMPTY, DATA_RANGE_EMPTY};
    bool dots = false;
    for (const chart_curve *curve = curves; curve < curves + count; curve++) {
        dots |= has_dots(curve);
        for (hw_index point = 0; point < curve->count; point++) {
            axis_include(&layout->x, &ranges[0], curve->x[point]);
            axis_include(&layout->y, &ranges[1], curve->y[point]);
        }
    }
    return fit_axes(*layout, ranges, dots ? 0.03 : 0);
}

chart_margins chart_curves_margins(const chart_layout *layout, const chart_curve *curves, int count, int width,
                                   int height)
{
    picture *page = picture_scratch(width, height);
    const chart_layout fitted = fit_curves(layout, curves, count);
    const chart_margins margins = panel_margins(page, &fitted, legend_width(page->pen, curves, count));
    picture_destroy(page);
    return margins;
}

void chart_curves(picture *page, const chart_layout *layout, const chart_curve *curves, int count)
{
    const panel frame = open_clipped(page, fit_curves(layout, curves, count), legend_width(page->pen, curves, count));
    for (int beneath = 1; beneath >= 0; beneath--) /* a band would hide whatever lay under it */
        for (int which = 0; which < count; which++)
            if ((curves[which].stroke == CHART_MARKS || is_dense(&frame, &curves[which])) == beneath)
                (curves[which].stroke == CHART_MARKS ? draw_marks : draw_curve)(&frame, &curves[which]);
    cairo_restore(frame.pen);
    panel_draw_axes(&frame);
    draw_legend(&frame, curves, count, false);
}

void chart_bars(picture *page, const chart_layout *layout, const chart_bar *bars, hw_index count,
                const char *const *legend)
{
    data_range ranges[2] = {DATA_RANGE_EMPTY, DATA_RANGE_EMPTY};
    for (hw_index which = 0; which < 2 * count; which++) {
        axis_include(&layout->x, &ranges[0], bars[which / 2].x[which % 2]);
        axis_include(&layout->y, &ranges[1], bars[which / 2].y[which % 2]);
    }
    chart_curve entries[LINE_COLOURS] = {0};
    int named = 0;
    for (; legend && named < LINE_COLOURS && legend[named]; named++)
        entries[named] = (chart_curve){.label = legend[named], .colour = named};
    const panel frame = open_clipped(page, fit_axes(*layout, ranges, 0.01), legend_width(page->pen, entries, named));
    for (hw_index which = 0; which < count; which++) {
        const chart_bar *bar = &bars[which];
        const double x = panel_x(&frame, bar->x[0]), y = panel_y(&frame, bar->y[0]);
        canvas_colour(frame.pen, colour_of_line(bar->colour));
        cairo_rectangle(frame.pen, x, y, panel_x(&frame, bar->x[1]) - x, panel_y(&frame, bar->y[1]) - y);
        cairo_fill(frame.pen);
    }
    cairo_restore(frame.pen);
    panel_draw_axes(&frame);
    draw_legend(&frame, entries, named, true);
}
