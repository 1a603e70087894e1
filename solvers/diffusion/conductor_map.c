#include "diffusion/conductor_map.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

/* A map has at most so many budgets in all. */
enum { BUDGETS = 4, MOST_SETS = 64 };

/* In cells. */
static const double least_part = 0x1p-24;

/* The longest axis along which the conductivity varies, if the part is more than `cells` long there. Otherwise -1. */
static int axis_to_halve(const conductor_map *self, const map_part *part, double cells)
{
    int longest = -1;
    for (int axis = 0; axis < self->shape->dimensions; axis++) {
        const double length = (part->box.hi[axis] - part->box.lo[axis]) / self->shape->spacing[axis];
        if (!(part->conductivity.axes >> axis & 1) || length <= cells) continue;
        longest = axis;
        cells = length;
    }
    return longest;
}

static void add_part(conductor_map *self, const integrand *conductivity, region box)
{
    self->parts[self->part_count++] =
        (map_part){box, integrand_bounds(conductivity, region_lattice(box)), 0, NO_CONDUCTOR};
}

/* How many parts have been made, for each set of surfaces that cross them. The last entry takes all further sets. */
typedef struct {
    uint64_t surfaces[MOST_SETS];
    int spent[MOST_SETS], count;
} spending;

static int *spent_on(spending *self, uint64_t surfaces)
{
    int set = 0;
    while (set < self->count && self->surfaces[set] != surfaces) set++;
    if (set == self->count && set < MOST_SETS - 1) self->surfaces[self->count++] = surfaces;
    return &self->spent[set];
}

/* The large parts go first, and each set of surfaces has a budget of its own. So a crack, which crosses few parts, is
 * looked into far more closely than a conductor's long sides. */
static void subdivide(conductor_map *self, const integrand *conductivity, double threshold, int budget)
{
    spending account = {0};
    for (int level = 0; ldexp(1, -level) >= least_part; level++) {
        const double cells = ldexp(1, -level);
        for (int which = 0; which < self->part_count; which++) {
            if (self->part_count + 2 > BUDGETS * budget) return;
            map_part *part = &self->parts[which];
            if (part->halves || !(part->conductivity.least <= threshold && threshold < part->conductivity.most))
                continue;
            const int axis = axis_to_halve(self, part, cells);
            int *spent = spent_on(&account, part->conductivity.surfaces);
            if (axis < 0 || *spent >= budget) continue;
            *spent += 2;
            region low = part->box, high = low;
            low.hi[axis] = high.lo[axis] = (low.lo[axis] + low.hi[axis]) / 2;
            part->halves = self->part_count;
            add_part(self, conductivity, low);
            add_part(self, conductivity, high);
        }
    }
}

/* Until they are numbered, a part's `conductor` is the position of an earlier part of the same one, or its own. */
static int first_part(map_part *parts, int which)
{
    while (parts[which].conductor != which) which = parts[which].conductor = parts[parts[which].conductor].conductor;
    return which;
}

static void unite(map_part *parts, int first, int second, double threshold)
{
    const map_part *a = &parts[first], *b = &parts[second];
    if (!(a->conductivity.most > threshold && b->conductivity.most > threshold && regions_touch(&a->box, &b->box)))
        return;
    if (a->halves || b->halves) {
        const int halves = a->halves ? a->halves : b->halves, other = a->halves ? second : first;
        for (int half = 0; half < 2; half++) unite(parts, other, halves + half, threshold);
        return;
    }
    first = first_part(parts, first);
    second = first_part(parts, second);
    parts[first > second ? first : second].conductor = first > second ? second : first;
}

static void number_conductors(conductor_map *self, double threshold)
{
    map_part *parts = self->parts;
    for (int which = 0; which < self->part_count; which++)
        if (!parts[which].halves && parts[which].conductivity.most > threshold) parts[which].conductor = which;
    for (int which = 0; which < self->part_count; which++)
        if (parts[which].halves) unite(parts, parts[which].halves, parts[which].halves + 1, threshold);
    int count = 0;
    for (int which = 0; which < self->part_count; which++) count += parts[which].conductor == which;
    self->extents = allocate(count + 1, sizeof *self->extents);
    for (int which = 0; which < self->part_count; which++) {
        map_part *part = &parts[which];
        if (part->conductor == NO_CONDUCTOR) continue;
        const bool is_first = part->conductor == which;
        part->conductor = is_first ? self->conductor_count++ : parts[part->conductor].conductor;
        self->extents[part->conductor] = is_first ? part->box : region_hull(self->extents[part->conductor], part->box);
    }
}

conductor_map conductor_map_create(const integrand *conductivity, region window, double threshold, int budget)
{
    conductor_map self = {.shape = conductivity->shape,
                          .parts = allocated(malloc(sizeof *self.parts * BUDGETS * budget))};
    add_part(&self, conductivity, window);
    subdivide(&self, conductivity, threshold, budget);
    number_conductors(&self, threshold);
    return self;
}

void conductor_map_release(conductor_map *self)
{
    free(self->parts);
    free(self->extents);
}

static void widen_patch(const conductor_map *self, int which, int conductor, const region *box, region *patch)
{
    const map_part *part = &self->parts[which];
    if (!regions_touch(&part->box, box)) return;
    if (part->conductor == conductor) *patch = region_hull(*patch, part->box);
    for (int half = 0; half < 2 && part->halves; half++) widen_patch(self, part->halves + half, conductor, box, patch);
}

bool conductor_map_patch(const conductor_map *self, int conductor, region box, region *patch)
{
    *patch = (region){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    if (regions_touch(&self->extents[conductor], &box)) widen_patch(self, 0, conductor, &box, patch);
    return patch->lo[0] <= patch->hi[0];
}

bool conductor_map_joins(const conductor_map *self, region first, region second)
{
    region patch;
    for (int which = 0; which < self->conductor_count; which++)
        if (conductor_map_patch(self, which, first, &patch) && conductor_map_patch(self, which, second, &patch))
            return true;
    return false;
}

static conductor_gap gap_between(const geometry *shape, const region *first, const region *second)
{
    conductor_gap gap = {.sides = {*first, *second}};
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double up = second->lo[axis] - first->hi[axis], down = first->lo[axis] - second->hi[axis];
        const double cells = (up > down ? up : down) / shape->spacing[axis];
        if (cells <= gap.cells) continue;
        gap.cells = cells;
        gap.axis = axis;
    }
    return gap;
}

static void narrow_gap(const conductor_map *self, const region *from, int which, int conductor, conductor_gap *least)
{
    const map_part *part = &self->parts[which];
    if (!part->halves && part->conductor != conductor) return;
    if (!regions_touch(&part->box, &self->extents[conductor])) return;
    const conductor_gap gap = gap_between(self->shape, from, &part->box);
    if (gap.cells >= least->cells) return;
    if (!part->halves) *least = gap;
    for (int half = 0; half < 2 && part->halves; half++) narrow_gap(self, from, part->halves + half, conductor, least);
}

conductor_gap conductor_map_gap(const conductor_map *self, int first, int second)
{
    conductor_gap least = {.cells = 1};
    for (int which = 0; which < self->part_count; which++)
        if (self->parts[which].conductor == first) narrow_gap(self, &self->parts[which].box, 0, second, &least);
    return least;
}

/* The whole part that a ray enters at `point`, on its way towards an hw_face. */
static const map_part *part_entered(const conductor_map *self, const double point[3], int face)
{
    const map_part *part = self->parts;
    while (part->halves) {
        const map_part *low = &self->parts[part->halves];
        int axis = 0;
        while (axis < 2 && low->box.hi[axis] == part->box.hi[axis]) axis++;
        part = low + (face == 2 * axis ? point[axis] > low->box.hi[axis] : point[axis] >= low->box.hi[axis]);
    }
    return part;
}

/* The conductance from one side of a part to `conductor`, or 0 if the way there meets another or leaves the window. */
static double leak_along(const conductor_map *self, const map_part *from, int face, int conductor)
{
    const int axis = face / 2;
    const region *window = &self->parts->box;
    double point[3], resistance = 0;
    for (int other = 0; other < 3; other++) point[other] = (from->box.lo[other] + from->box.hi[other]) / 2;
    point[axis] = (face % 2 ? from->box.hi : from->box.lo)[axis];
    while (point[axis] != (face % 2 ? window->hi : window->lo)[axis]) {
        const map_part *part = part_entered(self, point, face);
        if (part->conductor == conductor) return region_size(region_flattened(from->box, axis, 0)) / resistance;
        if (part->conductor != NO_CONDUCTOR) break;
        const double end = (face % 2 ? part->box.hi : part->box.lo)[axis];
        resistance += fabs(end - point[axis]) / part->conductivity.most;
        point[axis] = end;
    }
    return 0;
}

double conductor_map_leak(const conductor_map *self, int first, int second)
{
    double conductance = 0;
    for (int which = 0; which < self->part_count; which++)
        for (int face = 0; self->parts[which].conductor == first && face < 2 * self->shape->dimensions; face++)
            conductance += leak_along(self, &self->parts[which], face, second);
    return conductance;
}
