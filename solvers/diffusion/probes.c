/* Along each axis a point lies between the centre of its cell and the nearer face. The face's value comes from the
 * wall's law, or from equal fluxes on its two sides. So walls, corners and jumps in conductivity need no special case:
 * the 2 x 2 x 2 cells around the point are folded down one axis at a time. */
#include "diffusion/probes.h"

#include "common/allocate.h"
#include "diffusion/watch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Bit `axis` of a corner's number is set for the neighbour along that axis, and clear for the point's own cell. */
enum { CORNERS = 8, INNER = -1 };

typedef struct {
    hw_index cell[2][3]; /* own, neighbour */
    double reach[3];     /* 0 at the centre, 1 on the face */
    int face[3];         /* an hw_face, or INNER */
    int order[3];
} site;

struct probes {
    const problem *task;
    site *sites;
    int corners; /* of each probe, which has that many of the cells and of their conductivities */
    hw_index (*cells)[3];
    double *conductivity;
};

static void locate(const problem *task, const double point[3], int axis, site *self)
{
    const geometry *shape = &task->shape;
    const hw_index cells = shape->cells[axis];
    const bool at_end = point[axis] == geometry_wall(shape, 2 * axis + 1);
    const double position =
        at_end ? (double)cells : fmin((double)cells, (point[axis] - shape->origin[axis]) / shape->spacing[axis]);
    const hw_index own = (hw_index)fmin(position, (double)(cells - 1));
    const double offset = position - ((double)own + 0.5);
    const hw_index other = offset < 0 ? own - 1 : own + 1;
    const bool walled = (other < 0 || other == cells) && !problem_is_periodic(task, axis);
    self->cell[0][axis] = own;
    self->cell[1][axis] = walled ? own : (other + cells) % cells;
    self->reach[axis] = 2 * fabs(offset);
    self->face[axis] = walled ? 2 * axis + (offset >= 0) : INNER;
}

/* The nearest fixed wall is folded last, so that a point on it gets exactly the wall's value. */
static double lateness(const problem *task, const site *self, int axis)
{
    return self->face[axis] != INNER && task->walls[self->face[axis]].kind == WALL_FIXED ? self->reach[axis] : -1;
}

static void place_site(const problem *task, const double point[3], site *self)
{
    for (int axis = 0; axis < task->shape.dimensions; axis++) {
        locate(task, point, axis, self);
        int slot = axis;
        for (; slot > 0 && lateness(task, self, self->order[slot - 1]) > lateness(task, self, axis); slot--)
            self->order[slot] = self->order[slot - 1];
        self->order[slot] = axis;
    }
}

static void corner_index(const site *self, int corner, hw_index index[3])
{
    for (int axis = 0; axis < 3; axis++) index[axis] = self->cell[corner >> axis & 1][axis];
}

cell_list probes_cells(const probes *self)
{
    return (cell_list){(const hw_index(*)[3])self->cells, self->task->probe_count * self->corners};
}

static hw_status read_conductivity(probes *self, hw_field *field)
{
    const cell_list cells = probes_cells(self);
    const double *values;
    watch *watched = watch_create(hw_field_grid(field), cells.at, cells.count);
    const hw_status status = watch_read(watched, field, &values);
    if (status == HW_OK) memcpy(self->conductivity, values, cells.count * sizeof *values);
    watch_destroy(watched);
    return status;
}

hw_status probes_create(const problem *task, const coefficient *conductivity, probes **result)
{
    const int count = task->probe_count, corners = 1 << task->shape.dimensions;
    probes *self = *result = allocate(1, sizeof *self);
    *self =
        (probes){task, allocate(count, sizeof *self->sites), corners, allocate(count, corners * sizeof *self->cells),
                 allocate(count, corners * sizeof *self->conductivity)};
    for (int probe = 0; probe < count; probe++) {
        place_site(task, task->probes[probe].at, &self->sites[probe]);
        for (int corner = 0; corner < corners; corner++) {
            corner_index(&self->sites[probe], corner, self->cells[probe * corners + corner]);
            self->conductivity[probe * corners + corner] = conductivity->least;
        }
    }
    return conductivity->field ? read_conductivity(self, conductivity->field) : HW_OK;
}

void probes_destroy(probes *self)
{
    if (!self) return;
    free(self->sites);
    free(self->conductivity);
    free(self->cells);
    free(self);
}

/* `folded` has a bit for each axis along which the corners already stand at the point. */
static double face_value(const probes *self, int probe, const double *u, int corner, int axis, int folded, double time)
{
    const problem *task = self->task;
    const site *spot = &self->sites[probe];
    const double *conductivity = self->conductivity + (size_t)probe * self->corners;
    const int face = spot->face[axis], other = corner | 1 << axis;
    if (face == INNER) return u[corner] + (u[other] - u[corner]) / (1 + conductivity[corner] / conductivity[other]);

    hw_index index[3];
    corner_index(spot, corner, index);
    place where = geometry_centre(&task->shape, index, time);
    for (int along = 0; along < 3; along++)
        if (folded >> along & 1) where.at[along] = task->probes[probe].at[along];
    where.at[axis] = geometry_wall(&task->shape, face);
    const wall_law law = wall_law_of(&task->walls[face], conductivity[corner], task->shape.spacing[axis]);
    return law.keep * u[corner] + law.gain * quantity_at(&task->walls[face].value, where);
}

static double interpolate(const probes *self, int probe, const double *cells, double time)
{
    const int dimensions = self->task->shape.dimensions;
    const site *spot = &self->sites[probe];
    double u[CORNERS] = {0};
    for (int corner = 0; corner < self->corners; corner++) u[corner] = 0.0 + cells[corner]; /* never -0 */
    for (int turn = 0, folded = 0; turn < dimensions; folded |= 1 << spot->order[turn++]) {
        const int axis = spot->order[turn];
        const double reach = spot->reach[axis];
        for (int corner = 0; corner < 1 << dimensions; corner++) {
            if (corner & (folded | 1 << axis)) continue;
            const double face = face_value(self, probe, u, corner, axis, folded, time);
            u[corner] = reach == 1 ? face : u[corner] + reach * (face - u[corner]);
        }
    }
    return u[0];
}

void probes_evaluate(const probes *self, const time_plan *plan, hw_index steps, const double *cells, double *values)
{
    const double time = plan_time(plan, steps);
    for (int probe = 0; probe < self->task->probe_count; probe++, cells += self->corners)
        values[probe] = interpolate(self, probe, cells, time);
}
