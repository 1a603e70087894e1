#include "diffusion/problem/metric.h"

#include "program/allocate.h"

#include <stdlib.h>

static hw_status tabulate_axis(geometry *self, int axis)
{
    const hw_grid_desc grid = geometry_describe(self);
    const hw_index count = self->cells[axis] + 1;
    double *equal = allocate(count, sizeof *equal);
    for (hw_index face = 0; face < count; face++) equal[face] = hw_cell_face(&grid, axis, face);
    const hw_table_desc desc = {.size = sizeof desc,
                                .count = count,
                                .arguments = equal,
                                .values = self->faces[axis],
                                .flags = HW_TABLE_SEAMLESS};
    hw_expression *table;
    const hw_status status = hw_expression_create_table(&desc, &table);
    free(equal);
    HW_TRY(status);
    const expression by[VARIABLES] = {formula_variable(self->pool, axis)};
    self->true_places[axis] = formula_replace(self->pool, formula_keep(self->pool, table), by);
    hw_expression *slope;
    HW_TRY(hw_expression_derivative(self->true_places[axis], axis, &slope));
    self->stretches[axis] = formula_keep(self->pool, slope);
    return HW_OK;
}

hw_status metric_tabulate(geometry *self)
{
    for (int axis = 0; axis < self->dimensions; axis++)
        if (self->faces[axis]) HW_TRY(tabulate_axis(self, axis));
    return HW_OK;
}

bool metric_is_plain(const geometry *self)
{
    return self->kind == CARTESIAN && !self->faces[0] && !self->faces[1] && !self->faces[2];
}

double metric_face(const geometry *self, int axis, hw_index index)
{
    if (self->faces[axis]) return self->faces[axis][index];
    return self->origin[axis] + (index == self->cells[axis] ? self->size[axis] : (double)index * self->spacing[axis]);
}

double metric_centre(const geometry *self, int axis, hw_index index)
{
    const double *faces = self->faces[axis];
    return faces ? (faces[index] + faces[index + 1]) / 2
                 : self->origin[axis] + ((double)index + 0.5) * self->spacing[axis];
}

double metric_width(const geometry *self, int axis, hw_index index)
{
    return self->faces[axis] ? self->faces[axis][index + 1] - self->faces[axis][index] : self->spacing[axis];
}

double metric_revolution(const geometry *self, double x)
{
    return self->kind == CARTESIAN ? 1 : self->kind == CYLINDRICAL ? 2 * M_PI * x : 4 * M_PI * x * x;
}

/* Pappus's theorem. A spherical grid is 1D, so there the size is a shell's thickness. */
double metric_volume(const geometry *self, double size, double x)
{
    return size * (metric_revolution(self, x) + (self->kind == SPHERICAL ? M_PI / 3 * size * size : 0));
}

static double size_across(const geometry *self, const hw_index cell[3], int left_out)
{
    double size = 1;
    for (int axis = 0; axis < self->dimensions; axis++)
        if (axis != left_out) size *= metric_width(self, axis, cell[axis]);
    return size;
}

double metric_cell_volume(const geometry *self, const hw_index cell[3])
{
    return metric_volume(self, size_across(self, cell, -1), metric_centre(self, 0, cell[0]));
}

double metric_face_area(const geometry *self, const hw_index cell[3], int face)
{
    const double x = face < 2 ? metric_face(self, 0, cell[0] + face) : metric_centre(self, 0, cell[0]);
    return size_across(self, cell, face / 2) * metric_revolution(self, x);
}

double metric_unit_volume(const geometry *self)
{
    double volume = 1;
    for (int axis = 0; axis < self->dimensions; axis++) volume *= self->spacing[axis];
    return volume;
}

double metric_to_grid(const geometry *self, int axis, double coordinate)
{
    const double *faces = self->faces[axis];
    if (!faces) return coordinate;
    if (coordinate == faces[self->cells[axis]]) return geometry_wall(self, 2 * axis + 1);
    hw_index cell = 0;
    for (hw_index beyond = self->cells[axis]; beyond - cell > 1;) {
        const hw_index middle = (cell + beyond) / 2;
        *(faces[middle] <= coordinate ? &cell : &beyond) = middle;
    }
    const double share = (coordinate - faces[cell]) / (faces[cell + 1] - faces[cell]);
    return self->origin[axis] + ((double)cell + share) * self->spacing[axis];
}

double metric_from_grid(const geometry *self, int axis, double coordinate)
{
    if (!self->faces[axis]) return coordinate;
    return hw_expression_value(self->true_places[axis], (const double[]){coordinate, coordinate, coordinate});
}

expression metric_on_grid(const geometry *self, expression given)
{
    const expression by[VARIABLES] = {self->true_places[0], self->true_places[1], self->true_places[2]};
    return formula_replace(self->pool, given, by);
}

expression metric_weigh(const geometry *self, expression density, int face)
{
    for (int axis = 0; axis < self->dimensions; axis++)
        if (self->stretches[axis] && (face == BODY || face / 2 != axis))
            density = FORMULA(self->pool, "a*b", density, self->stretches[axis]);
    if (self->kind == CARTESIAN) return density;
    const expression radius = metric_on_grid(self, formula_variable(self->pool, 0));
    return FORMULA(self->pool, self->kind == CYLINDRICAL ? "a*(2*pi*b)" : "a*(4*pi*b*b)", density, radius);
}
