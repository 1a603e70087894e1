#include "quadrature/sweep.h"

#include "quadrature/rows.h"

enum { MOST_ENDS = 64 };

typedef struct {
    hwi_sweep given;
    hwi_region inside;
    int order[HWI_AXES], levels; /* the outermost axis first */
    double point[HWI_AXES];
} sweep;

typedef struct {
    double at[MOST_ENDS];
    int count;
} ends;

static void insert(ends *self, double at)
{
    if (self->count == MOST_ENDS) return;
    int slot = self->count++;
    for (; slot > 0 && self->at[slot - 1] > at; slot--) self->at[slot] = self->at[slot - 1];
    self->at[slot] = at;
}

static void add_crossings(sweep *self, const hwi_surface *surface, int axis, ends *found)
{
    const double lo = self->inside.lo[axis], hi = self->inside.hi[axis], turn = surface->turns[axis];
    const double stations[3] = {lo, isnan(turn) ? hi : turn, hi};
    for (int piece = 0; piece < 2 - !!isnan(turn); piece++)
        if (hwi_find_level(self->given.work, &surface->function, 0, self->point, axis,
                           (hwi_interval){stations[piece], stations[piece + 1]}, 0x1p-24 * (hi - lo)))
            insert(found, self->point[axis]);
}

/* What the inner axes hold has a kink wherever a surface meets one of their edges, or turns. */
static void add_edges(sweep *self, const hwi_surface *surface, int axis, int level, ends *found)
{
    while (level < self->levels && !(surface->axes >> self->order[level] & 1)) level++;
    if (level == self->levels) {
        add_crossings(self, surface, axis, found);
        return;
    }
    const int inner = self->order[level];
    const double places[3] = {self->inside.lo[inner], self->inside.hi[inner], surface->turns[inner]};
    for (int which = 0; which < 3 - !!isnan(places[2]); which++) {
        self->point[inner] = places[which];
        add_edges(self, surface, axis, level + 1, found);
    }
}

typedef struct {
    double mean, size;
} means;

static means sweep_level(sweep *self, int level);

HW_INLINE void add_piece(sweep *self, int level, double from, double length, means *total)
{
    const hwi_sweep *given = &self->given;
    const int axis = self->order[level];
    const hwi_gauss_rule *rule = hwi_sweep_rule(given, axis);
    const double share = length / (given->box->hi[axis] - given->box->lo[axis]);
    for (int which = 0; which < given->points[axis]; which++) {
        self->point[axis] = from + (0.5 + rule->offsets[which]) * length;
        const means inner = sweep_level(self, level + 1);
        const double weight = rule->weights[which] * share;
        total->mean += axis == given->series ? weight / inner.mean : weight * inner.mean;
        total->size += weight * inner.size;
    }
}

static means sweep_level(sweep *self, int level)
{
    const hwi_sweep *given = &self->given;
    if (level == self->levels) {
        const double value = given->value(given->context, self->point);
        return (means){value, fabs(value)};
    }
    const int axis = self->order[level];
    const double lo = given->box->lo[axis], hi = given->box->hi[axis];
    ends found;
    found.count = 0;
    insert(&found, lo);
    insert(&found, hi);
    for (int which = 0; which < given->survey->surface_count; which++)
        if (given->survey->surfaces[which].axes >> axis & 1)
            add_edges(self, &given->survey->surfaces[which], axis, level + 1, &found);

    hwi_row_walk rows;
    const bool has_rows = given->survey->swept_count > 0;
    if (has_rows) hwi_row_walk_start(&rows, given->work, given->survey, &self->inside, axis);
    means total = {0, 0};
    double from = found.at[0], row = has_rows ? hwi_row_walk_next(&rows) : INFINITY;
    for (const double *end = found.at + 1; end < found.at + found.count;) {
        const bool ends_at_row = row < *end;
        const double to = ends_at_row ? hwi_greater(row, from) : *end++;
        if (ends_at_row) row = hwi_row_walk_next(&rows);
        if (to > from) add_piece(self, level, from, to - from, &total);
        from = to;
    }
    return axis == given->series ? (means){1 / total.mean, 1 / total.mean} : total;
}

/* The innermost axis is the one that meets the surfaces most squarely. */
static void order_axes(sweep *self, double *bend)
{
    const hwi_survey *survey = self->given.survey;
    double steepness[HWI_AXES] = {0};
    for (const hwi_surface *surface = survey->surfaces; surface < survey->surfaces + survey->surface_count; surface++) {
        double size = 0, variation = 0;
        HWI_EACH_AXIS (axis, surface->axes) {
            size += hwi_magnitude(surface->slopes[axis]);
            variation += hwi_width(surface->slopes[axis]);
        }
        HWI_EACH_AXIS (axis, surface->axes)
            steepness[axis] += hwi_times(hwi_mignitude(surface->slopes[axis]), 1 / size);
        *bend = hwi_greater(variation / size, *bend);
    }
    if (survey->outer_axis >= 0) steepness[survey->outer_axis] = -1;
    if (self->given.series >= 0) steepness[self->given.series] = INFINITY;
    for (int axis = 0; axis < HWI_AXES; axis++) {
        if (self->given.points[axis] == 0) continue;
        int slot = self->levels++;
        for (; slot > 0 && steepness[self->order[slot - 1]] > steepness[axis]; slot--)
            self->order[slot] = self->order[slot - 1];
        self->order[slot] = axis;
    }
}

/* Where a surface moves the ends of the inner pieces, an axis has to follow that, and what those pieces hold. */
static void add_points(sweep *self, double bend)
{
    const hwi_survey *survey = self->given.survey;
    int *points = self->given.points, needed = bend < 0.1 ? 2 : 3;
    unsigned inner = 0;
    for (int level = self->levels - 1; level >= 0; inner |= 1U << self->order[level--]) {
        const int axis = self->order[level];
        for (int which = 0; which < survey->surface_count; which++) {
            const unsigned axes = survey->surfaces[which].axes;
            if (axes >> axis & 1 && axes & inner) points[axis] = hwi_max(points[axis], needed);
        }
        needed = hwi_max(needed, points[axis]);
    }
}

double hwi_sweep_mean(const hwi_sweep *given, double *size)
{
    sweep self = {.given = *given, .inside = hwi_region_inside(given->work, given->box)};
    double bend = 0;
    hwi_region_centre(given->box, self.point);
    order_axes(&self, &bend);
    add_points(&self, bend);
    const means total = sweep_level(&self, 0);
    *size = total.size;
    return total.mean;
}
