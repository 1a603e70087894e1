/* A panel's title and subtitle. */
#include "program/plot/canvas.h"

#include <math.h>

enum { TITLE_LINES = 3, SUBTITLE_LINES = 2, TITLE_SIZE = 18, LONG_TITLE_SIZE = 15, SUBTITLE_SIZE = 13, LEADING = 7 };

typedef struct {
    text_line lines[TITLE_LINES + SUBTITLE_LINES];
    int titles, count;
    double title_size, height, width;
} heading;

static double size_of(const heading *self, int line)
{
    return line < self->titles ? self->title_size : SUBTITLE_SIZE;
}

static heading arrange(cairo_t *pen, const chart_layout *layout, int cell_width)
{
    const double room = cell_width - 2 * EDGE;
    heading self = {0};
    cairo_set_font_size(pen, TITLE_SIZE);
    self.title_size = canvas_text_width(pen, layout->title) > room ? LONG_TITLE_SIZE : TITLE_SIZE;
    cairo_set_font_size(pen, self.title_size);
    self.titles = canvas_wrap(pen, layout->title, room, TITLE_LINES, self.lines);
    cairo_set_font_size(pen, SUBTITLE_SIZE);
    self.count = self.titles + canvas_wrap(pen, layout->subtitle, room, SUBTITLE_LINES, self.lines + self.titles);
    for (int line = 0; line < self.count; line++) {
        cairo_set_font_size(pen, size_of(&self, line));
        self.width = fmax(self.width, canvas_text_width(pen, self.lines[line].bytes));
        self.height += size_of(&self, line) + LEADING + (line == 0 ? 5 : 0);
    }
    cairo_set_font_size(pen, TEXT_SIZE);
    return self;
}

double heading_height(cairo_t *pen, const chart_layout *layout, int cell_width)
{
    return arrange(pen, layout, cell_width).height;
}

void heading_draw(const panel *frame)
{
    cairo_t *pen = frame->pen;
    const heading self = arrange(pen, &frame->layout, frame->cell.width);
    double top = frame->top - self.height - (self.width > frame->width ? frame->overhang : 0);
    for (int line = 0; line < self.count; line++) {
        const char *text = self.lines[line].bytes;
        cairo_set_font_size(pen, size_of(&self, line));
        canvas_colour(pen, colour_of_grey(line < self.titles ? 0.1 : 0.3));
        canvas_text(pen, text, panel_centre_text(frame, self.width), top + size_of(&self, line) / 2, 0.5);
        top += size_of(&self, line) + LEADING;
    }
    cairo_set_font_size(pen, TEXT_SIZE);
}
