#include "diffusion/composite/crack_mouths.h"

#include "diffusion/composite/conductor_map.h"
#include "diffusion/composite/repairs.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

enum { BUDGET = 1 << 10, ITSELF = 6 };

/* A cell's best face, and its worst. */
static const double least_contrast = 100;

static cuboid centre_beyond(const geometry *shape, const thin_cell *cell, int face)
{
    cuboid point = cuboid_around(shape, cell->centre.at, 0);
    if (face == ITSELF) return point;
    return cuboid_flattened(point, face / 2, point.lo[face / 2] + (2 * (face % 2) - 1) * shape->spacing[face / 2]);
}

/* A bit for each centre that lies in a conductor and is well joined to the cell: its own, and its neighbours'. */
static unsigned joined_centres(const thin_cells *self, const thin_cell *cell)
{
    const geometry *shape = &self->problem->shape;
    unsigned found = 0;
    for (int face = 0; face <= ITSELF; face++)
        if (face == ITSELF || (cell->carrying >> face & 1 && !geometry_on_wall(shape, cell->at, face)))
            found |= (cuboid_value(centre_beyond(shape, cell, face), self->conductivity->given) > cell->threshold)
                     << face;
    return found;
}

/* A cheap sign of a crack. With the cell's own centre in a conductor, it lies on a link. Otherwise it lies on a side
 * of the square that two links span, on the way round by the diagonal neighbour. */
static bool may_span_crack(const thin_cells *self, const thin_cell *cell, int first, int second)
{
    const geometry *shape = &self->problem->shape;
    const cuboid ends[2] = {centre_beyond(shape, cell, first), centre_beyond(shape, cell, second)};
    cuboid corner = ends[0];
    if (first != ITSELF && first / 2 != second / 2)
        corner = cuboid_flattened(corner, second / 2, ends[1].lo[second / 2]);
    for (int end = 0; end < 2; end++)
        if (integrand_over(self->conductivity, cuboid_lattice(cuboid_hull(ends[end], corner)), HW_MEAN_HARMONIC, 0) <
            *thin_cells_conductivity(self, cell->at, second) / sqrt(least_contrast))
            return true;
    return false;
}

static bool are_apart(const thin_cells *self, const thin_cell *cell, const cuboid centres[2], double cells)
{
    const cuboid window = cuboid_around(&self->problem->shape, cell->centre.at, cells);
    conductor_map map = conductor_map_create(self->conductivity, window, cell->threshold, BUDGET);
    const bool found =
        !conductor_map_joins(&map, centres[0], centres[1]) || conductor_map_is_cracked_between(&map, centres);
    conductor_map_release(&map);
    return found;
}

/* A thin conductor passes its heat through cells whose centres lie in others, and must be left alone. Then a face
 * conducts where the conductors of its two centres do not reach it. */
static bool carries_only(const thin_cells *self, const thin_cell *cell, const cuboid centres[2], int face)
{
    const geometry *shape = &self->problem->shape;
    conductor_map map =
        conductor_map_create(self->conductivity, cuboid_around(shape, cell->centre.at, 1.25), cell->threshold, BUDGET);
    bool found = true;
    for (int which = 0; which < map.conductor_count; which++) {
        cuboid patch;
        found &= !conductor_map_patch(&map, which, thin_cell_face(shape, cell, face, 0.5), &patch) ||
                 conductor_map_patch(&map, which, centres[0], &patch) ||
                 conductor_map_patch(&map, which, centres[1], &patch);
    }
    conductor_map_release(&map);
    return found;
}

/* The cell stays with the conductor of its own centre, or else with that beyond its best face. */
static bool needs_repair(const thin_cells *self, const thin_cell *cell, repair *fix)
{
    const geometry *shape = &self->problem->shape;
    const unsigned joined = joined_centres(self, cell);
    int kept = ITSELF;
    for (int face = 0; face < ITSELF && !(joined >> ITSELF); face++)
        if (joined >> face & 1 && (kept == ITSELF || *thin_cells_conductivity(self, cell->at, face) >
                                                         *thin_cells_conductivity(self, cell->at, kept)))
            kept = face;
    *fix = (repair){.at = {cell->at[0], cell->at[1], cell->at[2]}, .lowers = true};
    bool any = false;
    for (int face = 0; face < ITSELF; face++) {
        if (!(joined >> face & 1) || face == kept || !may_span_crack(self, cell, kept, face)) continue;
        const cuboid centres[2] = {centre_beyond(shape, cell, kept), centre_beyond(shape, cell, face)};
        if (!are_apart(self, cell, centres, 1.25) || !are_apart(self, cell, centres, 4) ||
            !carries_only(self, cell, centres, face))
            continue;
        const cuboid link = cuboid_hull(centre_beyond(shape, cell, ITSELF), centres[1]);
        fix->faces[face] = integrand_over(self->conductivity, cuboid_lattice(link), HW_MEAN_HARMONIC, 0);
        any |= fix->faces[face] > 0;
    }
    return any;
}

/* Whether a cell has two good faces and a poor one. All faces that are far better than that one carry. */
static bool is_on_side(const thin_cells *self, const hw_index at[3], thin_cell *cell)
{
    const geometry *shape = &self->problem->shape;
    double least = INFINITY, most = 0, second = 0;
    for (int face = 0; face < 2 * shape->dimensions; face++) {
        if (geometry_on_wall(shape, at, face)) continue;
        const double value = *thin_cells_conductivity(self, at, face);
        least = value < least ? value : least;
        if (value > second) second = value < most ? value : most;
        most = value > most ? value : most;
    }
    if (!(second > least_contrast * least)) return false;
    *cell = thin_cell_at(self, at, least * sqrt(least_contrast));
    cell->threshold = second / sqrt(least_contrast);
    return true;
}

void crack_mouths_open(const thin_cells *self)
{
    const geometry *shape = &self->problem->shape;
    if (shape->dimensions == 1) return;
    const hw_box owned = geometry_owned(shape, self->grid);
    thin_cell *cells = NULL;
    int64_t count = 0;
#pragma omp parallel for collapse(2) schedule(static) num_threads(self->conductivity->threads)
    for (hw_index k = owned.lo[2]; k < owned.hi[2]; k++)
        for (hw_index j = owned.lo[1]; j < owned.hi[1]; j++)
            for (hw_index i = owned.lo[0]; i < owned.hi[0]; i++) {
                const hw_index at[3] = {i, j, k};
                thin_cell cell;
                if (!is_on_side(self, at, &cell)) continue;
#pragma omp critical
                {
                    if (!(count & (count - 1))) cells = allocated(realloc(cells, (2 * count + 1) * sizeof *cells));
                    cells[count++] = cell;
                }
            }
    int total;
    repair *repairs = repairs_find(self, cells, count, needs_repair, &total);
    for (int which = 0; which < total; which++) repair_apply(self, &repairs[which]);
    free(repairs);
    free(cells);
}
