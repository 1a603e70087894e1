#include "solve/assembly.h"

#include "solve/allocate.h"
#include "solve/arrays.h"

#include <stdlib.h>

static hw_view uniform_view(hwi_assembly *self, double value)
{
    return view_uniform(self->uniform[self->uniform_count++], value);
}

static double inner_conductance(const hwi_assembly *self, int axis)
{
    return self->matrix.shape.cells[axis] > 1 ? self->system.inner[axis] : 0;
}

/* One row stands for all, with a ghost cell at each end. */
static hw_status tabulate_row(hwi_assembly *self)
{
    hwi_matrix *matrix = &self->matrix;
    const hw_box box = matrix->box;
    const hw_index length = box.hi[0] - box.lo[0] + 2;
    const double inner = inner_conductance(self, 0);
    hw_status status = HW_OK;
    self->row = hwi_allocate(&status, length, sizeof *self->row);
    HW_TRY(status);
    for (hw_index i = 0; i < length; i++) self->row[i] = inner;
    matrix->faces[0] = (hw_view){self->row + 1, {1, 0, 0}, box};
    if (matrix->shape.periodic[0]) return HW_OK;
    if (box.lo[0] == 0) self->row[1] = self->system.walls[HW_XMIN];
    if (box.hi[0] == matrix->shape.cells[0]) self->row[length - 1] = self->system.walls[HW_XMAX];
    return HW_OK;
}

static void tabulate_faces(hwi_assembly *self, int axis)
{
    hwi_matrix *matrix = &self->matrix;
    matrix->faces[axis] = uniform_view(self, inner_conductance(self, axis));
    for (int face = 2 * axis; face < 2 * axis + 2 && !matrix->shape.periodic[axis]; face++)
        matrix->wall_rows[face] = uniform_view(self, self->system.walls[face]).data;
}

void hwi_assembly_map(hwi_assembly *self)
{
    const hwi_coefficients *system = &self->system;
    for (int axis = 0; axis < 3; axis++) {
        if (!system->faces[axis]) continue;
        hw_field_map(system->faces[axis], HW_READ, &self->matrix.faces[axis]);
        if (self->matrix.shape.periodic[axis] && self->matrix.shape.cells[axis] == 1) /* it joins a cell to itself */
            self->matrix.faces[axis] = (hw_view){.data = (double *)hwi_zeros};
    }
    if (system->capacity.field) hw_field_map(system->capacity.field, HW_READ, &self->matrix.mass);
    if (system->volumes) hw_field_map(system->volumes, HW_READ, &self->volumes);
    if (system->sink.field) hw_field_map(system->sink.field, HW_READ, &self->matrix.own_sink);
    if (system->sink.field && !self->sink.field) self->matrix.sink = self->matrix.own_sink;
}

void hwi_assembly_unmap(const hwi_assembly *self)
{
    const hwi_coefficients *system = &self->system;
    hw_field *const fields[] = {system->faces[0],       system->faces[1], system->faces[2],
                                system->capacity.field, system->volumes,  system->sink.field};
    for (size_t i = 0; i < sizeof fields / sizeof(hw_field *); i++)
        if (fields[i]) hw_field_unmap(fields[i]);
}

static hw_status describe_matrix(hwi_assembly *self)
{
    const hwi_coefficients *system = &self->system;
    hwi_matrix *matrix = &self->matrix;
    *matrix = hwi_matrix_on(system->grid);
    hwi_assembly_map(self);
    if (!system->capacity.field) matrix->mass = uniform_view(self, system->capacity.value);
    if (!system->volumes) self->volumes = uniform_view(self, 1);
    if (system->sink.value > 0) matrix->sink = matrix->own_sink = uniform_view(self, system->sink.value);
    for (int axis = 1; axis < 3; axis++) {
        if (system->sides[axis].data)
            matrix->faces[axis] = system->sides[axis];
        else if (!system->faces[axis])
            tabulate_faces(self, axis);
    }
    return system->faces[0] ? HW_OK : tabulate_row(self);
}

static void add_up_sinks(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const hwi_assembly *self = context;
    const hwi_matrix *matrix = &self->matrix;
    double *sink = memset(span_in(&self->sink.view, cells), 0, cells->count * sizeof *sink);
    for (int face = 2 * (int)matrix->shape.dimensions; face < 6; face++)
        hwi_axpy(cells->count, 1, hwi_matrix_faces(matrix, cells, face), sink);
    if (matrix->own_sink.data) hwi_axpy(cells->count, 1, span_in(&matrix->own_sink, cells), sink);
}

static hw_status add_sides_to_sink(hwi_assembly *self)
{
    const hwi_coefficients *system = &self->system;
    hwi_matrix *matrix = &self->matrix;
    double sides = 0;
    for (int face = 2 * (int)matrix->shape.dimensions; face < 6; face++) sides += system->walls[face];
    if (system->sides[1].data || system->sides[2].data || (sides > 0 && system->sink.field)) {
        HW_TRY(hwi_vector_create(matrix->grid, "sink", &self->sink));
        matrix->sink = self->sink.view;
    } else if (sides > 0) {
        matrix->sink = uniform_view(self, sides + system->sink.value);
    }
    return HW_OK;
}

static hw_status exchange_faces(const hwi_coefficients *system)
{
    for (int axis = 0; axis < 3; axis++)
        if (system->faces[axis]) HW_TRY(hwi_vector_exchange(&(hwi_vector){.field = system->faces[axis]}, HW_STAR));
    return HW_OK;
}

static void find_any_terms(const void *context, const span *cells, double *sums)
{
    const hwi_matrix *matrix = context;
    const double *mass = span_in(&matrix->mass, cells);
    double to_walls[SPAN_CELLS];
    hwi_matrix_wall_conductance(matrix, cells, to_walls);
    for (int i = 0; sums[0] == 0 && i < cells->count; i++) sums[0] = to_walls[i];
    for (int i = 0; sums[1] == 0 && i < cells->count; i++) sums[1] = mass[i];
}

static void measure(hwi_assembly *self, bool faces_changed)
{
    if (self->sink.field) spans_each(self->matrix.box, add_up_sinks, self);
    hwi_parts_measure(&self->parts, faces_changed);
    double sums[SPAN_SUMS] = {0};
    if (self->parts.labels) spans_total(self->matrix.grid, find_any_terms, &self->matrix, sums); /* lone cells count */
    self->has_walls = (self->parts.labels ? sums[0] : self->parts.to_walls[0]) > 0;
    self->has_mass = (self->parts.labels ? sums[1] : self->parts.mass[0]) > 0;
    self->stiffness = NAN;
}

hw_status hwi_assembly_create(const hwi_coefficients *system, hwi_assembly *self)
{
    *self = (hwi_assembly){.system = *system};
    HW_TRY(hw_error_agree(hw_grid_comm(system->grid), describe_matrix(self)));
    HW_TRY(exchange_faces(system));
    HW_TRY(add_sides_to_sink(self));
    HW_TRY(hwi_parts_create(&self->matrix, system->has_zeros ? system->scratch : NULL, &self->parts));
    measure(self, true);
    return HW_OK;
}

hw_status hwi_assembly_update(hwi_assembly *self, const hwi_coefficients *system, bool faces_changed)
{
    self->system = *system;
    if (faces_changed) HW_TRY(exchange_faces(system));
    measure(self, faces_changed);
    return HW_OK;
}

void hwi_assembly_release(hwi_assembly *self)
{
    hwi_parts_release(&self->parts);
    hwi_vector_destroy(&self->sink);
    free(self->row);
}

static void find_stiffness(const void *context, const span *cells, double *greatest)
{
    const hwi_matrix *matrix = context;
    const double *mass = span_in(&matrix->mass, cells);
    double links[SPAN_CELLS], found = fmax(*greatest, 0);
    hwi_matrix_links(matrix, cells, links);
    for (int i = 0; i < cells->count; i++)
        if (links[i] > found * mass[i]) found = links[i] / mass[i];
    *greatest = found;
}

double hwi_assembly_stiffness(hwi_assembly *self)
{
    if (!isnan(self->stiffness)) return self->stiffness;
    self->stiffness = 0;
    spans_greatest(self->matrix.box, find_stiffness, &self->matrix, 1, &self->stiffness);
    MPI_Allreduce(MPI_IN_PLACE, &self->stiffness, 1, MPI_DOUBLE, MPI_MAX, hw_grid_comm(self->matrix.grid));
    return self->stiffness;
}
