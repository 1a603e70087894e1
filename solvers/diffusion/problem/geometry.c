#include "diffusion/problem/geometry.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* These limits keep squared lengths and their reciprocals far from overflow. */
static const double least_spacing = 1e-100, largest_size = 1e100;
static const int64_t most_cells = INT64_C(1) << 48;

hw_status geometry_read_point(const geometry *self, const run_file *file, const char *key, double point[3])
{
    int count;
    HW_TRY(run_file_numbers(file, key, 3, point, &count));
    if (count == self->dimensions) return HW_OK;
    return run_file_error(file, key, "has %d value%s, but the grid is %dD. Give one for each axis.", count,
                          count == 1 ? "" : "s", self->dimensions);
}

hw_status geometry_read(const run_file *file, geometry *self)
{
    *self = (geometry){.cells = {1, 1, 1}, .size = {1, 1, 1}};
    HW_TRY(run_file_integers(file, "grid.cells", 1, most_cells, 3, self->cells, &self->dimensions));
    const char *cells = run_file_find(file, "grid.cells");
    if (strncmp(cells, "1,", 2) == 0 && strspn(cells + 2, "0123456789") == 3)
        HW_TRY(run_file_refuse_tight_comma(file, "grid.cells"));
    if ((double)self->cells[0] * (double)self->cells[1] * (double)self->cells[2] > (double)most_cells)
        return run_file_error(file, "grid.cells", "is beyond any memory: the limit is 2^48 cells in all.");
    if (run_file_find(file, "grid.size")) HW_TRY(geometry_read_point(self, file, "grid.size", self->size));
    if (run_file_find(file, "grid.origin")) HW_TRY(geometry_read_point(self, file, "grid.origin", self->origin));
    const hw_grid_desc desc = geometry_describe(self);
    for (int axis = 0; axis < 3; axis++) {
        self->spacing[axis] = hw_cell_width(&desc, axis, 0);
        if (self->size[axis] <= 0) return run_file_error(file, "grid.size", "must be greater than 0 along each axis.");
        if (self->spacing[axis] < least_spacing || self->size[axis] > largest_size)
            return run_file_error(file, "grid.size", "is out of range: lengths go from 1e-100 a cell to 1e100 in all.");
    }
    if (hw_grid_check(&desc) == HW_OK) return HW_OK;
    return run_file_error(file, "grid.origin", "is so far out that neighbouring cells share a coordinate.");
}

place_name geometry_name(const geometry *self, place where, bool with_time)
{
    place_name name = {""};
    int length = 0;
    for (int axis = 0; axis <= TIME; axis++)
        if (axis == TIME ? with_time : axis < self->dimensions)
            length += snprintf(name.text + length, sizeof name.text - length, "%s%c = %g", axis ? ", " : "",
                               "xyzt"[axis], where.at[axis]);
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
