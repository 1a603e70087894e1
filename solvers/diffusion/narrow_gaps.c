#include "diffusion/narrow_gaps.h"

#include "diffusion/conductor_map.h"
#include "program/allocate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Two conductors are one if they meet within this share of the domain. */
static const double nearby = 0.05;

enum { WIDEST_PARTS = 1 << 17 };

/* How a conductor runs through the window around a cell. */
typedef struct {
    double strength;   /* its conductivity times its section, where it leaves the window. A grain has none. */
    bool thick;        /* whether it fills half of a side of the window */
    unsigned crossed;  /* two bits for each carrying face: whether it reaches the face's plane, and the next centre's */
    unsigned straight; /* a bit for each axis along which it leaves the window, and keeps to the same lines */
} course;

static course course_of(const thin_cells *self, const thin_cell *cell, const conductor_map *map, int conductor)
{
    course found = {0};
    for (int face = 0; face < 2 * map->shape->dimensions; face++) {
        const int axis = face / 2;
        const bool carries = cell->carrying >> face & 1;
        const region side = region_side(map->parts->box, face);
        region patch;
        if (carries && conductor_map_patch(map, conductor, thin_cell_face(map->shape, cell, face, 1), &patch))
            found.crossed |= 1U << 2 * face;
        if (!conductor_map_patch(map, conductor, side, &patch)) continue;
        found.crossed |= carries << (2 * face + 1);
        found.straight |= regions_in_line(map->shape, patch, map->extents[conductor], axis) << axis;
        patch = region_flattened(patch, axis, side.lo[axis]);
        const double mean = integrand_over(self->conductivity, region_lattice(patch), HW_MEAN_ARITHMETIC, 0);
        found.strength = fmax(found.strength, mean * region_size(patch));
        const double most = integrand_bounds(self->conductivity, region_lattice(patch)).most;
        found.thick |= 2 * mean * region_size(patch) > most * region_size(side);
    }
    return found;
}

static place middle_of(const conductor_gap *gap)
{
    const region *sides = gap->sides;
    place middle = {0};
    for (int axis = 0; axis < 3; axis++)
        middle.at[axis] = (fmax(sides[0].lo[axis], sides[1].lo[axis]) + fmin(sides[0].hi[axis], sides[1].hi[axis])) / 2;
    return middle;
}

/* Between the ends of two straight conductors, a link has the gap's resistance. */
static bool is_in_series(const thin_cell *cell, const conductor_gap *gap, course first, course second)
{
    const int axis = gap->axis, face = 2 * axis + (middle_of(gap).at[axis] > cell->centre.at[axis]);
    return (first.straight & second.straight) >> axis & 1 && !(cell->carrying >> face & 1);
}

/* As the fins of a heat sink are, where one of them lies on the face between two cells. */
static bool are_twins(const conductor_map *map, const course *courses, int first, int second, int across)
{
    const unsigned straight = courses[first].straight & courses[second].straight;
    return (straight & ~(1U << across)) &&
           regions_in_line(map->shape, map->extents[first], map->extents[second], across);
}

/* As the two arms of a fork do. */
static bool meet_nearby(const thin_cells *self, const thin_cell *cell, const conductor_gap *gap)
{
    const geometry *shape = &self->task->shape;
    double finest = INFINITY;
    for (int axis = 0; axis < shape->dimensions; axis++) finest = fmin(finest, shape->spacing[axis]);
    bool meet = false;
    for (int cells = 2, budget = self->budget; !meet && (cells <= 4 || cells * finest <= nearby * self->length);
         cells *= 2) {
        budget = 4 * budget < WIDEST_PARTS ? 4 * budget : WIDEST_PARTS;
        conductor_map map = conductor_map_create(self->conductivity, region_around(shape, cell->centre.at, cells),
                                                 cell->threshold, budget);
        meet = conductor_map_joins(&map, gap->sides[0], gap->sides[1]);
        conductor_map_release(&map);
    }
    return meet;
}

typedef struct {
    conductor_gap gap;
    bool slanted;
} lost_gap;

static bool is_lost(const thin_cells *self, const thin_cell *cell, const conductor_map *map, const course *courses,
                    int first, int second, lost_gap *found)
{
    const double weaker = fmin(courses[first].strength, courses[second].strength);
    const double most_leak = weaker / (telling_length * self->length) - cell->fringe;
    if (!(most_leak > 0) || courses[first].crossed == courses[second].crossed ||
        (courses[first].thick && courses[second].thick))
        return false;
    *found = (lost_gap){conductor_map_gap(map, first, second), !courses[first].straight && !courses[second].straight};
    const conductor_gap *gap = &found->gap;
    return gap->cells < 0.999 && !are_twins(map, courses, first, second, gap->axis) &&
           !is_in_series(cell, gap, courses[first], courses[second]) &&
           conductor_map_leak(map, first, second) < most_leak && !meet_nearby(self, cell, gap);
}

static bool loses_gap(const thin_cells *self, const thin_cell *cell, lost_gap *gap)
{
    const region window = region_around(&self->task->shape, cell->centre.at, 1);
    conductor_map map = conductor_map_create(self->conductivity, window, cell->threshold, self->budget);
    course *courses = allocate(map.conductor_count + 1, sizeof *courses);
    bool lost = false;
    for (int second = 0; second < map.conductor_count && map.conductor_count > 1 && !lost; second++) {
        courses[second] = course_of(self, cell, &map, second);
        for (int first = 0; first < second && !lost; first++)
            lost = is_lost(self, cell, &map, courses, first, second, gap);
    }
    free(courses);
    conductor_map_release(&map);
    return lost;
}

/* A slanted gap is as narrow along other axes somewhere, so the advice covers them all. */
static hw_status refuse(const thin_cells *self, const lost_gap *found)
{
    const conductor_gap *gap = &found->gap;
    const geometry *shape = &self->task->shape;
    const quantity *given = self->conductivity->given;
    const double width = gap->cells * shape->spacing[gap->axis];
    char needs[96] = "";
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double cells = ceil(1.1 * shape->size[axis] / width);
        const size_t said = strlen(needs);
        if ((axis == gap->axis || found->slanted) && cells > (double)shape->cells[axis])
            snprintf(needs + said, sizeof needs - said, "%s%.0f cells along %c", said ? " and " : "", cells,
                     "xyz"[axis]);
    }
    return run_file_error(given->file, given->key,
                          "has two conductors about %.2g apart near %s, which is closer than this grid can tell apart. "
                          "That needs at least %s, or let them touch there.",
                          width, geometry_name(shape, middle_of(gap), false).text, needs);
}

/* The first such cell is reported, whichever thread finds it. */
hw_status narrow_gaps_refuse(const thin_cells *self)
{
    _Atomic int64_t first = self->count;
    lost_gap found = {0};
#pragma omp parallel for schedule(dynamic) num_threads(self->conductivity->threads)
    for (int64_t which = 0; which < self->count; which++) {
        lost_gap gap;
        if (which > first || !loses_gap(self, &self->cells[which], &gap)) continue;
#pragma omp critical
        if (which < first) {
            first = which;
            found = gap;
        }
    }
    return first < self->count ? refuse(self, &found) : HW_OK;
}
