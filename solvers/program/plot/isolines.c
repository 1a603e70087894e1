/* A square has the raster's values at its corners, which are counted anticlockwise from the lowest x and y. Side k runs
 * from corner k to the next. A line enters a square where a side falls through its level, and leaves where one rises.
 */
#include "program/plot/isolines.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NO_VALUE = 255 };

static const int corner_offsets[5][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
static const int side_normals[4][2] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};

typedef struct {
    int at[2];
} square;

typedef struct {
    const panel *frame;
    const chart_strips *strips[2];
    double pixel[2]; /* the raster's, on the page */
    const double *values;
    const chart_axis *scale;
    const tick_list *levels;
    unsigned char *bands;   /* for each value, how many levels it reaches */
    unsigned char *entered; /* for each square, a bit for each side */
    int level;
    isoline_set *set;
} tracer;

static size_t corner_of(const tracer *self, square here, int corner)
{
    return (size_t)(here.at[1] + corner_offsets[corner][1]) * self->strips[0]->count + here.at[0] +
           corner_offsets[corner][0];
}

static square neighbour(square here, int side)
{
    return (square){{here.at[0] + side_normals[side][0], here.at[1] + side_normals[side][1]}};
}

static bool is_whole(const tracer *self, square here)
{
    for (int axis = 0; axis < 2; axis++)
        if (here.at[axis] < 0 || here.at[axis] >= self->strips[axis]->count - 1) return false;
    for (int corner = 0; corner < 4; corner++)
        if (self->bands[corner_of(self, here, corner)] == NO_VALUE) return false;
    return true;
}

static bool is_above(const tracer *self, square here, int corner)
{
    return self->bands[corner_of(self, here, corner)] > self->level;
}

/* Over the level, on the scale's own terms. It is halved, so that no finite values overflow it. */
static double height(const tracer *self, square here, int corner)
{
    const double value = self->values[corner_of(self, here, corner)], level = self->levels->values[self->level];
    return self->scale->log ? log(value) - log(level) : value / 2 - level / 2;
}

static int exit_side(const tracer *self, square here, int entry)
{
    const int next = (entry + 1) % 4, opposite = (entry + 2) % 4, last = (entry + 3) % 4;
    if (!is_above(self, here, opposite)) return is_above(self, here, last) ? opposite : last;
    if (is_above(self, here, last)) return next;
    double middle = 0; /* which settles a saddle */
    for (int corner = 0; corner < 4; corner++) middle += height(self, here, corner) / 4;
    return middle >= 0 ? next : last;
}

/* In the raster's pixels. */
static void crossing(const tracer *self, square here, int side, double place[2])
{
    const double from = height(self, here, side), to = height(self, here, side + 1);
    const double share = fmin(fmax(from / 2 / (from / 2 - to / 2), 0), 1);
    for (int axis = 0; axis < 2; axis++) {
        const double *centres = self->strips[axis]->centres + here.at[axis];
        place[axis] =
            (1 - share) * centres[corner_offsets[side][axis]] + share * centres[corner_offsets[side + 1][axis]];
    }
}

static bool is_power_of_two(size_t count)
{
    return (count & (count - 1)) == 0;
}

static void add_point(const tracer *self, isoline *line, const double place[2])
{
    const panel *frame = self->frame;
    isoline_point point = {frame->left + place[0] * self->pixel[0],
                           frame->top + frame->height - place[1] * self->pixel[1], 0};
    if (line->count > 0) {
        const isoline_point *last = &line->points[line->count - 1];
        point.along = last->along + hypot(point.x - last->x, point.y - last->y);
    }
    if (is_power_of_two(line->count))
        line->points = allocated(realloc(line->points, (2 * line->count + 1) * sizeof point));
    line->points[line->count++] = point;
}

/* Whether the level also crosses the same side of the next square in `direction` along it. */
static bool crosses_next(const tracer *self, square here, int side, int direction)
{
    here.at[side % 2] += direction;
    return is_whole(self, here) && is_above(self, here, side) != is_above(self, here, side + 1);
}

/* A line that leaves the last centres by `side` goes straight on to the wall, within the two cells of that side. It
 * stops level with a centre if it could cross a line from the other side of it, and beside a hole, where a line from
 * round the corner takes over. */
static void add_end(const tracer *self, isoline *line, square here, int side, int other_side)
{
    const int out = side % 2 == 0, beside = !out, direction = side_normals[side][out],
              face = here.at[out] + 1 + direction;
    double end[2], before[2];
    crossing(self, here, side, end);
    crossing(self, here, other_side, before);
    const double wall = self->strips[out]->starts[face] - direction * 0.5 / self->pixel[out];
    if ((wall - end[out]) * direction <= 0) return;
    const double slope = end[out] == before[out] ? 0 : (end[beside] - before[beside]) / (end[out] - before[out]);
    const double *centres = self->strips[beside]->centres + here.at[beside], inset = 0.5 / self->pixel[beside];
    const int *cells = self->strips[beside]->starts + here.at[beside];
    const bool at_edge = face == 0 || face == self->strips[out]->count;
    const double limits[2] = {
        fmin(centres[0], at_edge && !crosses_next(self, here, side, -1) ? cells[0] + inset : INFINITY),
        fmax(centres[1], at_edge && !crosses_next(self, here, side, 1) ? cells[2] - inset : -INFINITY)};
    const double wanted = end[beside] + slope * (wall - end[out]), reached = fmin(fmax(wanted, limits[0]), limits[1]);
    end[out] = reached == wanted || slope == 0 ? wall : end[out] + (reached - end[beside]) / slope;
    end[beside] = reached;
    add_point(self, line, end);
}

static void follow(tracer *self, square here, int entry)
{
    enum { SHORTEST = 8 }; /* a smaller loop would hide the spot that it marks */
    isoline line = {.level = self->level};
    double place[2];
    if (!is_whole(self, neighbour(here, entry))) add_end(self, &line, here, entry, exit_side(self, here, entry));
    crossing(self, here, entry, place);
    add_point(self, &line, place);
    bool closed = true;
    while (closed && !(self->entered[corner_of(self, here, 0)] >> entry & 1)) {
        self->entered[corner_of(self, here, 0)] |= 1 << entry;
        const int exit = exit_side(self, here, entry);
        crossing(self, here, exit, place);
        add_point(self, &line, place);
        closed = is_whole(self, neighbour(here, exit));
        if (!closed) add_end(self, &line, here, exit, entry);
        here = neighbour(here, exit);
        entry = (exit + 2) % 4;
    }
    isoline_set *set = self->set;
    if (closed && line.points[line.count - 1].along < SHORTEST) {
        free(line.points);
        return;
    }
    if (is_power_of_two(set->count)) set->lines = allocated(realloc(set->lines, (2 * set->count + 1) * sizeof line));
    set->lines[set->count++] = line;
}

/* With `from_walls`, only the lines that start at one. Those come first, so that all others are loops. */
static void trace_level(tracer *self, bool from_walls)
{
    const int columns = self->strips[0]->count, level = self->level;
    for (int row = 0; row < self->strips[1]->count - 1; row++) {
        const unsigned char *lower = self->bands + (size_t)row * columns, *upper = lower + columns;
        for (int column = 0; column < columns - 1; column++) {
            const int above = (lower[column] > level) + (lower[column + 1] > level) + (upper[column] > level) +
                              (upper[column + 1] > level);
            const square here = {{column, row}};
            if (above % 4 == 0 || !is_whole(self, here)) continue;
            for (int side = 0; side < 4; side++)
                if (is_above(self, here, side) && !is_above(self, here, side + 1) &&
                    !(self->entered[corner_of(self, here, 0)] >> side & 1) &&
                    !(from_walls && is_whole(self, neighbour(here, side))))
                    follow(self, here, side);
        }
    }
}

/* Whether the change to the next value along `axis` stands alone. On a steep slope it goes on before or after. */
static bool is_jump(const tracer *self, square here, int axis)
{
    const size_t stride = axis ? self->strips[0]->count : 1, from = corner_of(self, here, 0), to = from + stride;
    const double *values = self->values, change = values[to] - values[from];
    const double before = here.at[axis] > 0 ? values[from] - values[from - stride] : 0;
    const double after = here.at[axis] + 2 < self->strips[axis]->count ? values[to + stride] - values[to] : 0;
    return !(fmax(before / change, after / change) > 0.25);
}

/* Estimates the lines' length from the levels that lie between neighbours. */
static bool would_help(const tracer *self)
{
    const int step = self->levels->count > 6 ? self->levels->count / 2 : 3;
    double area = 0, length = 0, at_steps = 0;
    for (int row = 0; row < self->strips[1]->count; row++)
        for (int column = 0; column < self->strips[0]->count; column++) {
            const square here = {{column, row}};
            const int band = self->bands[corner_of(self, here, 0)];
            if (band == NO_VALUE) continue;
            double sides[2];
            for (int axis = 0; axis < 2; axis++)
                sides[axis] = self->pixel[axis] * (self->strips[axis]->starts[here.at[axis] + 1] -
                                                   self->strips[axis]->starts[here.at[axis]]);
            area += sides[0] * sides[1];
            for (int axis = 0; axis < 2; axis++) {
                if (here.at[axis] + 1 == self->strips[axis]->count) continue;
                const int next = self->bands[corner_of(self, here, axis ? 3 : 1)];
                const int crossed = next == NO_VALUE ? 0 : abs(next - band);
                length += crossed * sides[!axis];
                if (crossed >= step && is_jump(self, here, axis)) at_steps += crossed * sides[!axis];
            }
        }
    return length < 0.2 * area && at_steps < 0.5 * length;
}

static unsigned char band_of(const tracer *self, double value)
{
    if (!axis_shows(self->scale, value)) return NO_VALUE;
    int band = 0;
    while (band < self->levels->count && value >= self->levels->values[band]) band++;
    return band;
}

bool isolines_trace(const panel *frame, const chart_raster *raster, const chart_axis *scale, const tick_list *levels,
                    bool optional, isoline_set *set)
{
    const chart_strips *columns = &raster->columns, *rows = &raster->rows;
    const size_t count = (size_t)columns->count * rows->count;
    tracer self = {frame,
                   {columns, rows},
                   {frame->width / columns->starts[columns->count], frame->height / rows->starts[rows->count]},
                   raster->values,
                   scale,
                   levels,
                   allocate(count, 1),
                   allocate(count, 1),
                   0,
                   set};
    *set = (isoline_set){0};
    for (size_t at = 0; at < count; at++) self.bands[at] = band_of(&self, raster->values[at]);
    const bool wanted = !optional || would_help(&self);
    for (; wanted && self.level < levels->count; self.level++) {
        memset(self.entered, 0, count);
        trace_level(&self, true);
        trace_level(&self, false);
    }
    free(self.bands);
    free(self.entered);
    return wanted;
}

void isolines_release(isoline_set *set)
{
    for (size_t which = 0; which < set->count; which++) free(set->lines[which].points);
    free(set->lines);
}

isoline_point isoline_at(const isoline *line, double along)
{
    int below = 0, above = line->count - 1;
    while (above - below > 1) {
        const int middle = (below + above) / 2;
        *(line->points[middle].along <= along ? &below : &above) = middle;
    }
    const isoline_point from = line->points[below], to = line->points[above];
    const double share = to.along > from.along ? fmin(fmax((along - from.along) / (to.along - from.along), 0), 1) : 0;
    return (isoline_point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y), along};
}
