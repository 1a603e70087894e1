#include "diffusion/problem/geometry.h"

#include "diffusion/problem/grading.h"
#include "diffusion/problem/metric.h"
#include "program/run_file/grid.h"

#include <math.h>
#include <stdio.h>

static const char *const axis_keys[] = {"grid.x", "grid.y", "grid.z"};

static hw_status read_graded_axes(const run_file *file, geometry *self)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!run_file_find(file, axis_keys[axis])) continue;
        const char *other = run_file_find(file, "grid.cells")  ? "grid.cells"
                            : run_file_find(file, "grid.size") ? "grid.size"
                                                               : NULL;
        if (other)
            return run_file_error(file, other, "conflicts with %s. Give cells and size, or x, y and z for every axis.",
                                  axis_keys[axis]);
        if (axis > self->dimensions)
            return run_file_error(file, axis_keys[axis], "needs %s too, such as 1:1 for one cell of length 1.",
                                  axis_keys[self->dimensions]);
        graded_axis read;
        HW_TRY(grading_read(file, axis_keys[axis], self->pool, &read));
        self->cells[axis] = read.cells;
        self->size[axis] = read.size;
        self->faces[axis] = read.faces;
        self->dimensions++;
    }
    return HW_OK;
}

static hw_status place_graded_axis(const run_file *file, geometry *self, int axis)
{
    double *faces = self->faces[axis];
    for (hw_index face = 0; face <= self->cells[axis]; face++) {
        faces[face] += self->origin[axis];
        if (face > 0 && !(faces[face] - faces[face - 1] > fmax(1e-12 * fabs(faces[face]), GRID_LEAST_SPACING)))
            return run_file_error(file, axis_keys[axis],
                                  "has a cell at %g that is too thin to tell its faces apart. The limit is 1e-12 of "
                                  "its coordinate.",
                                  faces[face]);
    }
    return HW_OK;
}

static hw_status read_kind(const run_file *file, geometry *self)
{
    static const char *const kinds[] = {"cartesian", "cylindrical", "spherical", NULL};
    int kind = CARTESIAN;
    if (run_file_find(file, "grid.geometry")) HW_TRY(run_file_choice(file, "grid.geometry", kinds, &kind));
    self->kind = kind;
    if (kind == CYLINDRICAL && self->dimensions > 2)
        return run_file_error(file, "grid.geometry", "takes one or two axes: the radius x, and y along the cylinder.");
    if (kind == SPHERICAL && self->dimensions > 1)
        return run_file_error(file, "grid.geometry", "takes one axis: the radius x.");
    if (kind != CARTESIAN && self->origin[0] < 0)
        return run_file_error(file, "grid.origin", "must not start below 0 along x, which is the radius.");
    return HW_OK;
}

hw_status geometry_read(const run_file *file, formula_pool *pool, geometry *self)
{
    *self = (geometry){.cells = {1, 1, 1}, .size = {1, 1, 1}, .pool = pool};
    HW_TRY(read_graded_axes(file, self));
    const bool by_segments = self->dimensions > 0;
    hw_grid_desc desc = geometry_describe(self);
    if (!by_segments) HW_TRY(run_file_cells(file, &desc));
    HW_TRY(run_file_place_grid(file, by_segments ? axis_keys : NULL, &desc));
    self->dimensions = (int)desc.dimensions;
    for (int axis = 0; axis < 3; axis++) {
        self->cells[axis] = desc.cells[axis];
        self->origin[axis] = desc.origin[axis];
        self->size[axis] = desc.extent[axis];
        self->spacing[axis] = hw_cell_width(&desc, axis, 0);
        if (self->faces[axis]) HW_TRY(place_graded_axis(file, self, axis));
    }
    HW_TRY(read_kind(file, self));
    return metric_tabulate(self);
}

place_name geometry_name(const geometry *self, place where, bool with_time)
{
    place_name name = {""};
    int length = 0;
    for (int axis = 0; axis <= TIME; axis++)
        if (axis == TIME ? with_time : axis < self->dimensions)
            length +=
                snprintf(name.text + length, sizeof name.text - length, "%s%c = %g", axis ? ", " : "", "xyzt"[axis],
                         axis == TIME ? where.at[axis] : metric_from_grid(self, axis, where.at[axis]));
    return name;
}

hw_lattice geometry_lattice(const geometry *self, int face)
{
    hw_lattice lattice = {.cells = {1, 1, 1, 1}};
    for (int axis = 0; axis < self->dimensions; axis++) {
        const bool on_wall = face != BODY && axis == face / 2;
        lattice.origin[axis] = on_wall ? geometry_wall(self, face) : self->origin[axis];
        lattice.spacing[axis] = on_wall ? 0 : self->spacing[axis];
        lattice.cells[axis] = on_wall ? 1 : self->cells[axis];
    }
    return lattice;
}
