#include "solve/multigrid.h"

#include "solve/range.h"

/* Half a cell in series with the film, per volume. */
static double wall_conductance(const hw_condition *wall, double conductivity, double spacing)
{
    if (!hwi_condition_conducts(wall) || conductivity == 0) return 0;
    const double biot = wall->film * (spacing / (2 * conductivity));
    return (wall->kind == HW_ROBIN ? 1 / (1 + 1 / biot) : 1) * 2 * conductivity / (spacing * spacing);
}

static void set_range(double least, double greatest, hwi_coefficients *system)
{
    if (greatest == 0) least = greatest = 1; /* nothing conducts */
    system->contrast = greatest / least;
    for (int axis = 0; axis < 3; axis++) system->inner[axis] = least / (system->spacing[axis] * system->spacing[axis]);
}

/* A view in which each cell finds the conductance of one of its faces. */
static hw_view view_of_face(hw_view low_faces, int face)
{
    low_faces.data = (double *)low_faces.data + face % 2 * low_faces.stride[face / 2];
    return low_faces;
}

/* From a field of conductivities */

typedef struct {
    const hw_view *conductivity;
    hw_view faces;
    double spacing;
    hw_index neighbour;       /* the offset of the cell beyond the face */
    const hw_condition *wall; /* or NULL */
} face_arguments;

static void fill_faces(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const face_arguments *job = context;
    const double *own = span_in(job->conductivity, cells), *other = own + job->neighbour;
    const double square = job->spacing * job->spacing;
    double *faces = span_in(&job->faces, cells);
    if (job->wall)
        for (int i = 0; i < cells->count; i++) faces[i] = wall_conductance(job->wall, own[i], job->spacing);
    else
        for (int i = 0; i < cells->count; i++) faces[i] = 2 / (1 / fabs(own[i]) + 1 / fabs(other[i])) / square;
}

static void fill_axis(const hw_multigrid *self, const hw_view *conductivity, int axis, hw_view faces)
{
    face_arguments job = {conductivity, faces, self->spacing[axis], 0, NULL};
    for (int face = 2 * axis; face < 2 * axis + 2; face++) {
        job.faces = view_of_face(faces, face);
        job.wall = &self->desc.walls[face];
        spans_each(hwi_cells_beside_wall(self->grid, face), fill_faces, &job);
    }
    if (axis >= hw_grid_describe(self->grid)->dimensions) return;
    job = (face_arguments){conductivity, faces, job.spacing, -conductivity->stride[axis], NULL};
    spans_each(hwi_inner_faces(self->grid, axis), fill_faces, &job);
}

static hw_status make_side(hw_multigrid *self, const hw_view *conductivity, int axis, hwi_coefficients *system)
{
    const hw_condition *walls = &self->desc.walls[2 * axis];
    if (!hwi_condition_conducts(walls) && !hwi_condition_conducts(walls + 1)) return HW_OK;
    const hw_box box = hw_grid_owned(self->grid);
    if (!self->side_faces[axis])
        HW_TRY(hwi_allocate_doubles(self->grid, 2 * hw_box_cells(box), &self->side_faces[axis]));
    system->sides[axis] = view_packed(self->side_faces[axis], box);
    fill_axis(self, conductivity, axis, system->sides[axis]);
    return HW_OK;
}

/* x serves as the copy of the conductivities that has ghost cells. */
static hw_status make_faces(hw_multigrid *self, hwi_coefficients *system)
{
    const hw_view *conductivity = &self->x.view;
    hw_view given;
    HW_TRY(hw_field_map(self->desc.conductivity.field, HW_READ, &given));
    view_copy(conductivity, &given);
    hw_field_unmap(self->desc.conductivity.field);
    hwi_range range;
    HW_TRY(hwi_range_find(self->grid, conductivity, given.owned, HWI_NOT_NEGATIVE, "the conductivity", &range));
    set_range(range.least_positive, range.greatest, system);
    HW_TRY(hwi_vector_exchange(&self->x, HW_STAR));
    const int dimensions = (int)hw_grid_describe(self->grid)->dimensions;
    for (int axis = 0; axis < dimensions; axis++) {
        if (!self->faces[axis].field) HW_TRY(hwi_vector_create(self->grid, "conductance", &self->faces[axis]));
        fill_axis(self, conductivity, axis, self->faces[axis].view);
        system->faces[axis] = self->faces[axis].field;
    }
    for (int axis = dimensions; axis < 3; axis++) HW_TRY(make_side(self, conductivity, axis, system));
    return HW_OK;
}

/* Checking faces, given or made */

/* `between` grows to hold the conductivities between cells. */
static hw_status measure_axis(const hw_multigrid *self, int axis, hw_view faces, hwi_coefficients *system,
                              double between[2])
{
    static const char *const names[6] = {"the conductance of the low x face", "the conductance of the high x face",
                                         "the conductance of the low y face", "the conductance of the high y face",
                                         "the conductance of the low z face", "the conductance of the high z face"};
    hwi_range range;
    for (int face = 2 * axis; face < 2 * axis + 2; face++) {
        const hwi_allowed allowed = hwi_condition_conducts(&self->desc.walls[face]) ? HWI_NOT_NEGATIVE : HWI_ZERO;
        const hw_view wall = view_of_face(faces, face);
        HW_TRY(
            hwi_range_find(self->grid, &wall, hwi_cells_beside_wall(self->grid, face), allowed, names[face], &range));
        system->walls[face] = range.greatest > 0 ? range.least_positive : 0;
    }
    HW_TRY(hwi_range_find(self->grid, &faces, hwi_inner_faces(self->grid, axis), HWI_NOT_NEGATIVE, names[2 * axis],
                          &range));
    const double square = system->spacing[axis] * system->spacing[axis];
    system->has_zeros |= range.least == 0;
    between[0] = fmin(between[0], range.least_positive * square);
    between[1] = fmax(between[1], range.greatest * square);
    return HW_OK;
}

static hw_status measure_faces(const hw_multigrid *self, hwi_coefficients *system)
{
    const double *given = self->desc.conductivity_range;
    double between[2] = {given[0] > 0 ? given[0] : INFINITY, given[1]};
    system->has_zeros = false;
    for (int axis = 0; axis < 3; axis++) {
        hw_view faces = system->sides[axis];
        if (system->faces[axis]) HW_TRY(hw_field_map(system->faces[axis], HW_READ, &faces));
        const hw_status status = faces.data ? measure_axis(self, axis, faces, system, between) : HW_OK;
        if (system->faces[axis]) hw_field_unmap(system->faces[axis]);
        HW_TRY(status);
    }
    if (self->desc.conductivity.field) return HW_OK; /* its cells have given the range */
    set_range(fmin(between[0], between[1]), between[1], system);
    return HW_OK;
}

/* `least` may be NULL. */
static hw_status check_values(const hw_multigrid *self, hw_coefficient given, const char *name, double *least)
{
    hwi_range range = {.least = given.value};
    hw_status status = HW_OK;
    if (given.field) {
        hw_view view;
        HW_TRY(hw_field_map(given.field, HW_READ, &view));
        status = hwi_range_find(self->grid, &view, view.owned, HWI_NOT_NEGATIVE, name, &range);
        hw_field_unmap(given.field);
    }
    if (least) *least = range.least;
    return status;
}

static void borrow_faces(const hw_multigrid *self, hwi_coefficients *system)
{
    for (int axis = 0; axis < 3; axis++) {
        const hw_condition *walls = &self->desc.walls[2 * axis];
        system->faces[axis] = self->desc.faces[axis];
        if (!system->faces[axis] && (hwi_condition_conducts(walls) || hwi_condition_conducts(walls + 1)))
            system->sides[axis] = self->desc.side_faces[axis];
    }
}

hw_status hwi_multigrid_describe(hw_multigrid *self)
{
    const hw_multigrid_desc *desc = &self->desc;
    hwi_coefficients *system = &self->system;
    *system = (hwi_coefficients){.grid = self->grid,
                                 .capacity = desc->diagonal,
                                 .sink = desc->sink,
                                 .volumes = desc->volumes,
                                 .scratch = &self->x};
    memcpy(system->spacing, self->spacing, sizeof system->spacing);
    if (desc->faces[0]) borrow_faces(self, system);
    if (desc->conductivity.value > 0) {
        const double conductivity = desc->conductivity.value;
        set_range(conductivity, conductivity, system);
        for (int face = 0; face < 6; face++)
            system->walls[face] = wall_conductance(&desc->walls[face], conductivity, self->spacing[face / 2]);
    }
    return hwi_multigrid_measure(self, HW_UPDATE_FACES);
}

hw_status hwi_multigrid_measure(hw_multigrid *self, int64_t flags)
{
    const hw_multigrid_desc *desc = &self->desc;
    HW_TRY(check_values(self, desc->diagonal, "the diagonal", &self->least_diagonal));
    HW_TRY(check_values(self, desc->sink, "the sink", NULL));
    if (flags == HW_UPDATE_DIAGONALS) return HW_OK;
    HW_TRY(check_values(self, (hw_coefficient){desc->volumes, 0}, "the volume", NULL));
    if (desc->conductivity.field && (flags & HW_UPDATE_FACES)) HW_TRY(make_faces(self, &self->system));
    return self->system.faces[0] ? measure_faces(self, &self->system) : HW_OK;
}
