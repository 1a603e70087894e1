#include "multigrid/assembly.h"

#include "multigrid/arrays.h"
#include "program/allocate.h"

#include <limits.h>
#include <stdlib.h>

static hw_view uniform_view(assembly *self, double value)
{
    return view_uniform(self->uniform[self->uniform_count++], value);
}

static double inner_conductance(const assembly *self, int axis)
{
    return self->matrix.shape.cells[axis] > 1 ? self->system.inner[axis] : 0;
}

/* One row stands for all, with a ghost cell at each end. */
static void tabulate_row(assembly *self)
{
    lattice *matrix = &self->matrix;
    const hw_box box = matrix->box;
    const hw_index length = box.hi[0] - box.lo[0] + 2;
    const double inner = inner_conductance(self, 0);
    self->row = allocate(length, sizeof *self->row);
    for (hw_index i = 0; i < length; i++) self->row[i] = inner;
    matrix->faces[0] = (hw_view){self->row + 1, {1, 0, 0}, box};
    if (matrix->shape.periodic[0]) return;
    if (box.lo[0] == 0) self->row[1] = self->system.walls[HW_XMIN];
    if (box.hi[0] == matrix->shape.cells[0]) self->row[length - 1] = self->system.walls[HW_XMAX];
}

static void tabulate_faces(assembly *self, int axis)
{
    lattice *matrix = &self->matrix;
    matrix->faces[axis] = uniform_view(self, inner_conductance(self, axis));
    for (int face = 2 * axis; face < 2 * axis + 2 && !matrix->shape.periodic[axis]; face++)
        matrix->wall_rows[face] = uniform_view(self, self->system.walls[face]).data;
}

static hw_status describe_matrix(assembly *self)
{
    const linear_system *system = &self->system;
    lattice *matrix = &self->matrix;
    *matrix = lattice_on(system->grid);
    if (hw_box_cells(matrix->box) > INT_MAX / 2)
        return hw_error_set(HW_ERR_ARGUMENT, "an implicit solve takes at most 2^30 cells a rank. Use more ranks.");
    for (int axis = 0; axis < 3; axis++) {
        if (system->faces[axis])
            HW_TRY(hw_field_map(system->faces[axis], HW_READ, &matrix->faces[axis]));
        else if (system->sides[axis].data)
            matrix->faces[axis] = system->sides[axis];
        else if (axis == 0)
            tabulate_row(self);
        else
            tabulate_faces(self, axis);
    }
    if (system->capacity) return hw_field_map(system->capacity, HW_READ, &matrix->mass);
    matrix->mass = uniform_view(self, system->uniform_capacity);
    return HW_OK;
}

static void add_sides(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const assembly *self = context;
    for (int face = 2 * (int)self->matrix.shape.dimensions; face < 6; face++)
        array_add(cells->count, 1, lattice_faces(&self->matrix, cells, face), span_in(&self->sink.view, cells));
}

static hw_status describe_sink(assembly *self)
{
    lattice *matrix = &self->matrix;
    double least = 0;
    for (int face = 2 * (int)matrix->shape.dimensions; face < 6; face++) least += self->system.walls[face];
    if (least == 0) return HW_OK;
    if (!self->system.faces[0]) {
        matrix->sink = uniform_view(self, least);
        return HW_OK;
    }
    HW_TRY(vector_create(matrix->grid, "sink", &self->sink));
    spans_each(matrix->box, add_sides, self);
    matrix->sink = self->sink.view;
    return HW_OK;
}

static void add_anchors(const void *context, const span *cells, double *sums)
{
    const lattice *matrix = context;
    const double *mass = span_in(&matrix->mass, cells);
    double leak[SPAN_CELLS], leaks = 0, masses = 0;
    lattice_leak(matrix, cells, leak);
#pragma omp simd reduction(+ : leaks, masses)
    for (int i = 0; i < cells->count; i++) {
        leaks += leak[i];
        masses += mass[i];
    }
    sums[0] += leaks;
    sums[1] += masses;
}

hw_status assembly_create(const linear_system *system, assembly *self)
{
    *self = (assembly){.system = *system};
    HW_TRY(hw_error_agree(hw_grid_comm(system->grid), describe_matrix(self)));
    for (int axis = 0; axis < 3; axis++)
        if (system->faces[axis]) HW_TRY(vector_exchange(&(vector){.field = system->faces[axis]}, HW_STAR));
    HW_TRY(describe_sink(self));
    double sums[SPAN_SUMS];
    spans_total(system->grid, add_anchors, &self->matrix, sums);
    self->leak = sums[0];
    self->mass = sums[1];
    return HW_OK;
}

void assembly_release(assembly *self)
{
    for (int axis = 0; axis < 3; axis++)
        if (self->system.faces[axis]) hw_field_unmap(self->system.faces[axis]);
    if (self->system.capacity) hw_field_unmap(self->system.capacity);
    vector_destroy(&self->sink);
    free(self->row);
}

double assembly_anchor(const assembly *self)
{
    return self->leak + self->matrix.shift * self->mass;
}
