#include "diffusion/composite/narrow_gaps.h"

#include "diffusion/composite/conductor_map.h"
#include "program/allocate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Two conductors count as one if they meet within this fraction of the domain. */
static const double nearby = 0.05;

enum { MOST_NODES = 1 << 17 };

/* How a conductor runs through the window around a cell. */
typedef struct {
    double conductance; /* conductivity times cross-section where it leaves the window; 0 for an enclosed grain */
    bool thick;         /* whether it fills half of a side of the window */
    unsigned crossed;  /* two bits for each carrying face: whether it reaches the face's plane, and the next centre's */
    unsigned straight; /* a bit for each axis along which it leaves the window with the same cross-section */
} conductor_path;

static conductor_path path_of(const thin_cells *self, const thin_cell *cell, const conductor_map *map, int conductor)
{
    conductor_path found = {0};
    for (int face = 0; face < 2 * map->shape->dimensions; face++) {
        const int axis = face / 2;
        const bool carries = cell->carrying >> face & 1;
        const cuboid side = cuboid_side(map->nodes->box, face);
        cuboid patch;
        if (carries && conductor_map_patch(map, conductor, thin_cell_face(map->shape, cell, face, 1), &patch))
            found.crossed |= 1U << 2 * face;
        if (!conductor_map_patch(map, conductor, side, &patch)) continue;
        found.crossed |= carries << (2 * face + 1);
        found.straight |= cuboids_in_line(map->shape, patch, map->extents[conductor], axis) << axis;
        patch = cuboid_flattened(patch, axis, side.lo[axis]);
        const double mean = integrand_over(self->conductivity, cuboid_lattice(patch), HW_MEAN_ARITHMETIC, 0);
        found.conductance = fmax(found.conductance, mean * cuboid_size(patch));
        const double most = integrand_bounds(self->conductivity, cuboid_lattice(patch)).most;
        found.thick |= 2 * mean * cuboid_size(patch) > most * cuboid_size(side);
    }
    return found;
}

static place middle_of(const conductor_gap *gap)
{
    const cuboid *sides = gap->sides;
    place middle = {0};
    for (int axis = 0; axis < 3; axis++)
        middle.at[axis] = (fmax(sides[0].lo[axis], sides[1].lo[axis]) + fmin(sides[0].hi[axis], sides[1].hi[axis])) / 2;
    return middle;
}

/* Whether the gap lies between the ends of two straight conductors. A link then includes its resistance. */
static bool is_in_series(const thin_cell *cell, const conductor_gap *gap, conductor_path first, conductor_path second)
{
    const int axis = gap->axis, face = 2 * axis + (middle_of(gap).at[axis] > cell->centre.at[axis]);
    return (first.straight & second.straight) >> axis & 1 && !(cell->carrying >> face & 1);
}

/* Whether two straight conductors run side by side, like the fins of a heat sink when one lies on a cell face. */
static bool are_parallel(const conductor_map *map, const conductor_path *paths, int first, int second, int across)
{
    const unsigned straight = paths[first].straight & paths[second].straight;
    return (straight & ~(1U << across)) &&
           cuboids_in_line(map->shape, map->extents[first], map->extents[second], across);
}

/* Whether the two sides of a gap are connected in a larger window, like the arms of a fork. */
static bool meet_nearby(const thin_cells *self, const thin_cell *cell, const conductor_gap *gap, const cuboid cores[2])
{
    const geometry *shape = &self->problem->shape;
    double finest = INFINITY;
    for (int axis = 0; axis < shape->dimensions; axis++) finest = fmin(finest, shape->spacing[axis]);
    bool meet = false;
    for (int cells = 2, budget = self->budget; !meet && (cells <= 4 || cells * finest <= nearby * self->length);
         cells *= 2) {
        budget = 4 * budget < MOST_NODES ? 4 * budget : MOST_NODES;
        conductor_map map = conductor_map_create(self->conductivity, cuboid_around(shape, cell->centre.at, cells),
                                                 cell->threshold, budget);
        meet =
            conductor_map_joins(&map, gap->sides[0], gap->sides[1]) && !conductor_map_is_cracked_between(&map, cores);
        conductor_map_release(&map);
    }
    return meet;
}

typedef struct {
    conductor_gap gap;
    bool slanted;
} unresolved_gap;

static bool is_unresolved(const thin_cells *self, const thin_cell *cell, const conductor_map *map,
                          const conductor_path *paths, int first, int second, unresolved_gap *found)
{
    const double weaker = fmin(paths[first].conductance, paths[second].conductance);
    const double most_across = weaker / (significant_length * self->length) - cell->bypass;
    if (!(most_across > 0) || paths[first].crossed == paths[second].crossed ||
        (paths[first].thick && paths[second].thick))
        return false;
    *found = (unresolved_gap){conductor_map_gap(map, first, second), !paths[first].straight && !paths[second].straight};
    const conductor_gap *gap = &found->gap;
    if (!(gap->cells < 0.999) || are_parallel(map, paths, first, second, gap->axis) ||
        is_in_series(cell, gap, paths[first], paths[second]) ||
        !(conductor_map_conductance(map, first, second) < most_across))
        return false;
    if (map->crack_cells > 0) found->gap.cells = fmin(gap->cells, map->crack_cells);
    return !meet_nearby(self, cell, gap, (cuboid[]){conductor_map_core(map, first), conductor_map_core(map, second)});
}

static bool separates_conductors(const thin_cells *self, const thin_cell *cell, const conductor_map *map,
                                 unresolved_gap *gap)
{
    conductor_path *paths = allocate(map->conductor_count + 1, sizeof *paths);
    bool unresolved = false;
    for (int second = 0; second < map->conductor_count && map->conductor_count > 1 && !unresolved; second++) {
        paths[second] = path_of(self, cell, map, second);
        for (int first = 0; first < second && !unresolved; first++)
            unresolved = is_unresolved(self, cell, map, paths, first, second, gap);
    }
    free(paths);
    return unresolved;
}

static bool has_unresolved_gap(const thin_cells *self, const thin_cell *cell, unresolved_gap *gap)
{
    const cuboid window = cuboid_around(&self->problem->shape, cell->centre.at, 1);
    conductor_map map = conductor_map_create(self->conductivity, window, cell->threshold, self->budget);
    const bool unresolved = separates_conductors(self, cell, &map, gap) ||
                            (conductor_map_open_cracks(&map) && separates_conductors(self, cell, &map, gap));
    conductor_map_release(&map);
    return unresolved;
}

/* A slanted gap is equally narrow along the other axes somewhere, so the message asks for more cells along each. */
static hw_status refuse(const thin_cells *self, const unresolved_gap *found)
{
    const conductor_gap *gap = &found->gap;
    const geometry *shape = &self->problem->shape;
    const quantity *given = self->conductivity->given;
    const double width = gap->cells * shape->spacing[gap->axis];
    char needs[96] = "";
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double cells = ceil(1.1 * shape->size[axis] / width);
        const size_t used = strlen(needs);
        if ((axis == gap->axis || found->slanted) && cells > (double)shape->cells[axis])
            snprintf(needs + used, sizeof needs - used, "%s%.0f cells along %c", used ? " and " : "", cells,
                     "xyz"[axis]);
    }
    return run_file_error(given->file, given->key,
                          "has two conductors about %.2g apart near %s, which is closer than this grid can tell apart. "
                          "That needs at least %s, or let them touch there.",
                          width, geometry_name(shape, middle_of(gap), false).text, needs);
}

/* The first such cell is reported, whichever thread finds it. */
hw_status narrow_gaps_check(const thin_cells *self)
{
    _Atomic int64_t first = self->count;
    unresolved_gap found = {0};
#pragma omp parallel for schedule(dynamic) num_threads(self->conductivity->threads)
    for (int64_t which = 0; which < self->count; which++) {
        unresolved_gap gap;
        if (which > first || !has_unresolved_gap(self, &self->cells[which], &gap)) continue;
#pragma omp critical
        if (which < first) {
            first = which;
            found = gap;
        }
    }
    return first < self->count ? refuse(self, &found) : HW_OK;
}
