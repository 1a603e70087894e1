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
    for (int axis = 0; axis < 3; axis++)
        if (self->system.faces[axis]) hw_field_map(self->system.faces[axis], HW_READ, &self->matrix.faces[axis]);
    if (self->system.capacity) hw_field_map(self->system.capacity, HW_READ, &self->matrix.mass);
}

void hwi_assembly_unmap(const hwi_assembly *self)
{
    for (int axis = 0; axis < 3; axis++)
        if (self->system.faces[axis]) hw_field_unmap(self->system.faces[axis]);
    if (self->system.capacity) hw_field_unmap(self->system.capacity);
}

static hw_status describe_matrix(hwi_assembly *self)
{
    const hwi_coefficients *system = &self->system;
    hwi_matrix *matrix = &self->matrix;
    *matrix = hwi_matrix_on(system->grid);
    hwi_assembly_map(self);
    if (!system->capacity) matrix->mass = uniform_view(self, system->uniform_capacity);
    for (int axis = 1; axis < 3; axis++) {
        if (system->sides[axis].data)
            matrix->faces[axis] = system->sides[axis];
        else if (!system->faces[axis])
            tabulate_faces(self, axis);
    }
    return system->faces[0] ? HW_OK : tabulate_row(self);
}

static void add_sides(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const hwi_assembly *self = context;
    for (int face = 2 * (int)self->matrix.shape.dimensions; face < 6; face++)
        hwi_axpy(cells->count, 1, hwi_matrix_faces(&self->matrix, cells, face), span_in(&self->sink.view, cells));
}

static hw_status describe_sink(hwi_assembly *self)
{
    hwi_matrix *matrix = &self->matrix;
    double least = 0;
    for (int face = 2 * (int)matrix->shape.dimensions; face < 6; face++) least += self->system.walls[face];
    if (least == 0) return HW_OK;
    if (!self->system.faces[0]) {
        matrix->sink = uniform_view(self, least);
        return HW_OK;
    }
    HW_TRY(hwi_vector_create(matrix->grid, "sink", &self->sink));
    spans_each(matrix->box, add_sides, self);
    matrix->sink = self->sink.view;
    return HW_OK;
}

static void add_row_sums(const void *context, const span *cells, double *sums)
{
    const hwi_matrix *matrix = context;
    const double *mass = span_in(&matrix->mass, cells);
    double to_walls[SPAN_CELLS], walls = 0, masses = 0;
    hwi_matrix_wall_conductance(matrix, cells, to_walls);
#pragma omp simd reduction(+ : walls, masses)
    for (int i = 0; i < cells->count; i++) {
        walls += to_walls[i];
        masses += mass[i];
    }
    sums[0] += walls;
    sums[1] += masses;
}

hw_status hwi_assembly_create(const hwi_coefficients *system, hwi_assembly *self)
{
    *self = (hwi_assembly){.system = *system};
    HW_TRY(hw_error_agree(hw_grid_comm(system->grid), describe_matrix(self)));
    for (int axis = 0; axis < 3; axis++)
        if (system->faces[axis]) HW_TRY(hwi_vector_exchange(&(hwi_vector){.field = system->faces[axis]}, HW_STAR));
    HW_TRY(describe_sink(self));
    double sums[SPAN_SUMS];
    spans_total(system->grid, add_row_sums, &self->matrix, sums);
    self->to_walls = sums[0];
    self->mass = sums[1];
    return HW_OK;
}

void hwi_assembly_release(hwi_assembly *self)
{
    hwi_vector_destroy(&self->sink);
    free(self->row);
}

double hwi_assembly_row_sum(const hwi_assembly *self)
{
    return self->to_walls + self->matrix.shift * self->mass;
}
