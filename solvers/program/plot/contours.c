/* Contours on a heat map, with their values written into gaps where there is room. */
#include "program/allocate.h"
#include "program/plot/isolines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_SIZE = 11, HALF_HEIGHT = 6, PADDING = 3, LABELS_A_LEVEL = 3, LABELS_APART = 160 };

/* What lies on a pixel of the panel: nothing, the lines of one level, as 1 + its number, or something else. */
enum { FREE = 0, TAKEN = 255 };

typedef struct {
    const isoline *line;
    isoline_point middle;
    double angle, half_width, cost;
} label;

typedef struct {
    const panel *frame;
    int width, height;
    unsigned char *pixels;
    label labels[MOST_TICKS * LABELS_A_LEVEL];
    int count;
} label_plan;

/* NULL outside the panel. */
static unsigned char *pixel_at(const label_plan *plan, double x, double y)
{
    const double column = floor(x - plan->frame->left), row = floor(y - plan->frame->top);
    const bool inside = column >= 0 && column < plan->width && row >= 0 && row < plan->height;
    return inside ? plan->pixels + (size_t)row * plan->width + (size_t)column : NULL;
}

static void mark_blanks(label_plan *plan, const chart_raster *raster)
{
    const chart_strips *columns = &raster->columns, *rows = &raster->rows;
    const int width = columns->starts[columns->count], height = rows->starts[rows->count];
    for (int row = 0; row < rows->count; row++)
        for (int column = 0; column < columns->count; column++) {
            if (isfinite(raster->values[(size_t)row * columns->count + column])) continue;
            const int left = columns->starts[column] * plan->width / width;
            const int right = (columns->starts[column + 1] * plan->width + width - 1) / width;
            for (int y = rows->starts[row] * plan->height / height; y * height < rows->starts[row + 1] * plan->height;
                 y++)
                memset(plan->pixels + (size_t)(plan->height - 1 - y) * plan->width + left, TAKEN, right - left);
        }
}

static double length_of(const isoline *line)
{
    return line->points[line->count - 1].along;
}

static void mark_line(label_plan *plan, const isoline *line)
{
    for (int step = 0; step <= length_of(line); step++) {
        const isoline_point point = isoline_at(line, step);
        unsigned char *pixel = pixel_at(plan, point.x, point.y);
        if (pixel) *pixel = *pixel == FREE || *pixel == 1 + line->level ? 1 + line->level : TAKEN;
    }
}

/* Whether a label's box holds nothing but its own line. With `take`, the box becomes its own. */
static bool visit_box(label_plan *plan, const label *text, bool take)
{
    const double along[2] = {cos(text->angle), sin(text->angle)};
    const int reach = (int)text->half_width;
    for (int across = -HALF_HEIGHT; across <= HALF_HEIGHT; across++)
        for (int step = -reach; step <= reach; step++) {
            unsigned char *pixel = pixel_at(plan, text->middle.x + step * along[0] - across * along[1],
                                            text->middle.y + step * along[1] + across * along[0]);
            if (pixel && take)
                *pixel = TAKEN;
            else if (!pixel || (*pixel != FREE && (*pixel != 1 + text->line->level || abs(across) > HALF_HEIGHT / 2)))
                return false;
        }
    return true;
}

static bool is_far_from_its_like(const label_plan *plan, const label *text)
{
    for (const label *other = plan->labels; other < plan->labels + plan->count; other++)
        if (other->line->level == text->line->level &&
            (other->line == text->line ||
             hypot(other->middle.x - text->middle.x, other->middle.y - text->middle.y) < LABELS_APART))
            return false;
    return true;
}

/* Improve on `best` with a place on this line: straight, level, near its middle, and on a long line. */
static void try_line(label_plan *plan, const isoline *line, double half_width, label *best)
{
    enum { STRIDE = 3 };
    const double length = length_of(line);
    for (int step = (int)half_width + PADDING; length > 3 * half_width && step < length - half_width - PADDING;
         step += STRIDE) {
        const isoline_point from = isoline_at(line, step - half_width), to = isoline_at(line, step + half_width);
        const double bend = 1 - hypot(to.x - from.x, to.y - from.y) / (2 * half_width);
        label text = {line, isoline_at(line, step), atan2(to.y - from.y, to.x - from.x), half_width, 0};
        /* Upright text reads upwards, as on the axes. */
        text.angle -= M_PI * floor((text.angle + 0.52 * M_PI) / M_PI);
        text.cost = 20 * bend + 0.4 * fabs(text.angle) + fabs(step / length - 0.5) + 100 / length;
        if (bend < 0.1 && text.cost < best->cost && is_far_from_its_like(plan, &text) && visit_box(plan, &text, false))
            *best = text;
    }
}

/* Each level gets one label before any gets a second. */
static void place_labels(label_plan *plan, const isoline_set *set, const tick_list *levels)
{
    for (int round = 0; round < LABELS_A_LEVEL; round++)
        for (int level = 0; level < levels->count; level++) {
            const double half_width = canvas_text_width(plan->frame->pen, levels->labels[level].text) / 2 + PADDING;
            label best = {.cost = INFINITY};
            for (const isoline *line = set->lines; line < set->lines + set->count; line++)
                if (line->level == level) try_line(plan, line, half_width, &best);
            if (!best.line) continue;
            visit_box(plan, &best, true);
            plan->labels[plan->count++] = best;
        }
}

/* Points that are nearer to each other than the eye can tell would only swell the file. */
static void stroke_part(cairo_t *pen, const isoline *line, double from, double to)
{
    isoline_point last = isoline_at(line, from);
    cairo_move_to(pen, last.x, last.y);
    for (const isoline_point *point = line->points; point < line->points + line->count && point->along < to; point++) {
        if (point->along < last.along + 0.5) continue;
        last = *point;
        cairo_line_to(pen, last.x, last.y);
    }
    last = isoline_at(line, to);
    cairo_line_to(pen, last.x, last.y);
    cairo_stroke(pen);
}

static void draw_line(const label_plan *plan, const isoline *line, const char *value)
{
    cairo_t *pen = plan->frame->pen;
    double start = 0;
    for (const label *text = plan->labels; text < plan->labels + plan->count; text++) {
        if (text->line != line) continue;
        stroke_part(pen, line, 0, text->middle.along - text->half_width);
        start = text->middle.along + text->half_width;
        cairo_save(pen);
        cairo_translate(pen, text->middle.x, text->middle.y);
        cairo_rotate(pen, text->angle);
        canvas_text(pen, value, 0, 0, 0.5);
        cairo_restore(pen);
    }
    stroke_part(pen, line, start, length_of(line));
}

void contours_choose_ink(cairo_t *pen, const chart_axis *scale, double value)
{
    const double place = chart_axis_place(scale, value);
    const bool on_dark = scale->diverging ? fabs(place - 0.5) > 0.3 : place < 0.62;
    canvas_colour(pen, colour_of_grey(on_dark ? 0.97 : 0.05));
}

bool contours_draw(const panel *frame, const chart_raster *raster, const chart_axis *scale, const tick_list *levels,
                   bool optional)
{
    isoline_set set;
    if (!isolines_trace(frame, raster, scale, levels, optional, &set)) return false;
    label_plan plan = {.frame = frame, .width = (int)frame->width, .height = (int)frame->height};
    plan.pixels = allocate((size_t)plan.width * plan.height, 1);
    mark_blanks(&plan, raster);
    for (size_t which = 0; which < set.count; which++) mark_line(&plan, &set.lines[which]);
    cairo_save(frame->pen);
    cairo_rectangle(frame->pen, frame->left, frame->top, frame->width, frame->height);
    cairo_clip(frame->pen);
    cairo_set_font_size(frame->pen, LABEL_SIZE);
    cairo_set_line_width(frame->pen, 0.8);
    place_labels(&plan, &set, levels);
    for (size_t which = 0; which < set.count; which++) {
        const isoline *line = &set.lines[which];
        contours_choose_ink(frame->pen, scale, levels->values[line->level]);
        draw_line(&plan, line, levels->labels[line->level].text);
    }
    cairo_restore(frame->pen);
    free(plan.pixels);
    isolines_release(&set);
    return true;
}
