#include "diffusion/problem/geometry.h"

#include "diffusion/problem/grading.h"
#include "diffusion/problem/metric.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* These limits keep squared lengths and their reciprocals far from overflow. */
static const double least_spacing = 1e-100, largest_size = 1e100;
static const int64_t most_cells = INT64_C(1) << 48;

static const char *const axis_keys[] = {"grid.x", "grid.y", "grid.z"};

hw_status geometry_read_point(const geometry *self, const run_file *file, const char *key, double point[3])
{
    int count;
    HW_TRY(run_file_numbers(file, key, 3, point, &count));
    if (count == self->dimensions) return HW_OK;
    return run_file_error(file, key, "has %d value%s, but the grid is %dD. Give one for each axis.", count,
                          count == 1 ? "" : "s", self->dimensions);
}

static hw_status read_equal_axes(const run_file *file, geometry *self)
{
    HW_TRY(run_file_integers(file, "grid.cells", 1, most_cells, 3, self->cells, &self->dimensions));
    const char *cells = run_file_find(file, "grid.cells");
    if (strncmp(cells, "1,", 2) == 0 && strspn(cells + 2, "0123456789") == 3)
        HW_TRY(run_file_refuse_tight_comma(file, "grid.cells"));
    return run_file_find(file, "grid.size") ? geometry_read_point(self, file, "grid.size", self->size) : HW_OK;
}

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
        if (face > 0 && !(faces[face] - faces[face - 1] > fmax(1e-12 * fabs(faces[face]), least_spacing)))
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
    if (!by_segments) HW_TRY(read_equal_axes(file, self));
    if ((double)self->cells[0] * (double)self->cells[1] * (double)self->cells[2] > (double)most_cells)
        return run_file_error(file, by_segments ? "grid.x" : "grid.cells",
                              "is beyond any memory: the limit is 2^48 cells in all.");
    if (run_file_find(file, "grid.origin")) HW_TRY(geometry_read_point(self, file, "grid.origin", self->origin));
    const hw_grid_desc desc = geometry_describe(self);
    for (int axis = 0; axis < 3; axis++) {
        const char *key = by_segments ? axis_keys[axis] : "grid.size";
        self->spacing[axis] = hw_cell_width(&desc, axis, 0);
        if (self->size[axis] <= 0) return run_file_error(file, key, "must be greater than 0 along each axis.");
        if (self->spacing[axis] < least_spacing || self->size[axis] > largest_size)
            return run_file_error(file, key, "is out of range: lengths go from 1e-100 a cell to 1e100 in all.");
        if (self->faces[axis]) HW_TRY(place_graded_axis(file, self, axis));
    }
    if (hw_grid_check(&desc) != HW_OK)
        return run_file_error(file, "grid.origin", "is so far out that neighbouring cells share a coordinate.");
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
