#include "diffusion/composite/dead_ends.h"

#include "diffusion/composite/conductivity.h"
#include "diffusion/composite/conductor_map.h"
#include "diffusion/composite/repairs.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

/* Whether the conductor leaves the window beyond a face, or ends on a wall there. */
static bool goes_beyond(const conductor_map *map, int conductor, cuboid face, int which)
{
    const cuboid window = map->nodes->box;
    cuboid beyond = window, patch;
    (which % 2 ? beyond.lo : beyond.hi)[which / 2] = face.lo[which / 2];
    for (int side = 0; side < 2 * map->shape->dimensions; side++)
        if (side != (which ^ 1) && conductor_map_patch(map, conductor, cuboid_side(beyond, side), &patch)) return true;
    return false;
}

/* What can be found out about a cell's face without a conductor_map. */
typedef struct {
    cuboid plane;
    double raised; /* its new conductivity if the conductor crosses it, or 0 if it is high enough already */
    bool to_body;  /* whether a thick body covers it, and holds the next centre */
} face_info;

/* The new value is capped at 4 times that of the faces by which the conductor enters. A thick body's own conductivity
 * would shorten the explicit step with no gain in accuracy. */
static face_info inspect_face(const thin_cells *self, const thin_cell *cell, int face)
{
    const geometry *shape = &self->problem->shape;
    const int axis = face / 2;
    face_info found = {.plane = thin_cell_face(shape, cell, face, 0.5)};
    const bool on_wall = geometry_on_wall(shape, cell->at, face);
    if (on_wall && (!conductivity_acts_on(self->problem, face) || problem_is_periodic(self->problem, axis)))
        return found;
    double incoming = 0;
    for (int entry = 0; entry < 2 * shape->dimensions; entry++) {
        const double stretch = shape->spacing[axis] / shape->spacing[entry / 2];
        if (entry != face && cell->carrying >> entry & 1)
            incoming = fmax(incoming, *thin_cells_conductivity(self, cell->at, entry) * stretch * stretch);
    }
    const double mean = integrand_over(self->conductivity, cuboid_lattice(found.plane), HW_MEAN_ARITHMETIC, 0);
    const double value = *thin_cells_conductivity(self, cell->at, face);
    if (mean > cell->threshold && 2 * value < fmin(mean, incoming)) found.raised = fmin(mean, 4 * incoming);
    place next = cell->centre;
    next.at[axis] = cuboid_side(cuboid_around(shape, cell->centre.at, 1), face).lo[axis];
    const double beyond = quantity_at(self->conductivity->given, next);
    found.to_body = beyond > cell->threshold && mean > beyond / 2;
    return found;
}

/* Only one face into a thick body is raised: the others would extend the repair along its surface. A straight
 * conductor is skipped, because its links are already right and include its cracks. */
static void trace_conductor(const thin_cell *cell, const face_info *faces, const conductor_map *map, int conductor,
                            repair *fix)
{
    double raised[6] = {0};
    int to_body = -1;
    bool enters = false;
    for (int face = 0; face < 2 * map->shape->dimensions; face++) {
        cuboid patch;
        if (!conductor_map_patch(map, conductor, faces[face].plane, &patch)) continue;
        if (faces[face].to_body && faces[face].raised == 0) return;
        enters |= cell->carrying >> face & 1;
        const bool straight = cuboids_in_line(map->shape, patch, map->extents[conductor], face / 2);
        if ((straight && !faces[face].to_body) || !goes_beyond(map, conductor, faces[face].plane, face)) continue;
        raised[face] = faces[face].raised;
        if (faces[face].to_body) to_body = face;
    }
    for (int face = 0; face < 6 && enters; face++)
        if (to_body < 0 || face == to_body) fix->faces[face] = fmax(fix->faces[face], raised[face]);
}

static bool needs_repair(const thin_cells *self, const thin_cell *cell, repair *fix)
{
    const geometry *shape = &self->problem->shape;
    face_info faces[6] = {0};
    bool suspect = false;
    for (int face = 0; face < 2 * shape->dimensions; face++) {
        faces[face] = inspect_face(self, cell, face);
        suspect |= faces[face].raised > 0;
    }
    if (!suspect) return false;
    const cuboid window = cuboid_around(shape, cell->centre.at, 1);
    conductor_map map = conductor_map_create(self->conductivity, window, cell->threshold, self->budget);
    *fix = (repair){.at = {cell->at[0], cell->at[1], cell->at[2]}, .threshold = cell->threshold};
    for (int conductor = 0; conductor < map.conductor_count; conductor++)
        trace_conductor(cell, faces, &map, conductor, fix);
    conductor_map_release(&map);
    bool any = false;
    for (int face = 0; face < 6; face++) any |= fix->faces[face] > 0;
    return any;
}

/* Each round advances one cell. The loop ends because a repair at least doubles a face, and never exceeds its mean. */
hw_status dead_ends_connect(thin_cells *self)
{
    int count;
    repair *repairs = repairs_find(self, self->cells, self->count, needs_repair, &count);
    const bool changes = count > 0;
    while (count > 0) {
        for (int which = 0; which < count; which++) repair_apply(self, &repairs[which]);
        thin_cell *reached = allocate(count, 6 * sizeof *reached);
        int64_t reached_count = 0;
        hw_index at[3];
        for (int which = 0; which < count; which++)
            for (int face = 0; face < 6; face++)
                if (repair_cell_beside(self, &repairs[which], face, 1, at))
                    reached[reached_count++] = thin_cell_at(self, at, repairs[which].threshold);
        free(repairs);
        repairs = repairs_find(self, reached, reached_count, needs_repair, &count);
        free(reached);
    }
    free(repairs);
    return changes ? thin_cells_find(self) : HW_OK;
}
