/* Checking a map's coordinates against the grid. A grid has no unit, and nothing is interpolated, so coordinates
 * contradict it only if no choice of unit and origin makes them its cells. An output's are in the grid's own unit. */
#include "grid/grid.h"
#include "output/format.h"
#include "output/map/map.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of a length. */
static const double LENGTH_TOLERANCE = 0.01;

/* The coordinates along one axis, in the file's order. */
typedef struct {
    hwi_h5_context *h5;
    const hwi_dimension *dimension;
    hwi_packing packing;
    hwi_text units;
    hw_index cells;
    double first, step; /* of the line through the two ends */
    double rounding;    /* that their type may have caused */
    bool is_placed;     /* They are an earlier run's, and so have the grid's unit and origin. */
} measured_axis;

static hw_status read_values(const measured_axis *self, hw_index first, hw_index count, double *values)
{
    hwi_h5_context *h5 = self->h5;
    const hsize_t start[H5S_MAX_RANK] = {first}, shape[H5S_MAX_RANK] = {count};
    hwi_h5_read(h5, self->dimension->coordinates, start, shape, H5T_NATIVE_DOUBLE, values);
    if (h5->failed)
        return hw_error_set(HW_ERR_ARGUMENT, "has %s coordinates that cannot be read: %s.", self->dimension->name.text,
                            h5->reason);
    hwi_packing_apply(&self->packing, values, count);
    for (hw_index at = 0; at < count; at++)
        if (!isfinite(values[at]))
            return hw_error_set(HW_ERR_ARGUMENT,
                                "lacks a value at index %lld of its %s coordinates. Fill it in, or save the map "
                                "without them.",
                                (long long)first + at, self->dimension->name.text);
    return HW_OK;
}

/* Longitudes may pass from 359 to 0, or from 179 to -180. */
static double difference(const measured_axis *self, double to, double from)
{
    const bool wraps = self->dimension->meaning.is_angle && self->dimension->meaning.along == HWI_ALONG_X;
    return wraps && fabs(to - from) > 180 ? remainder(to - from, 360) : to - from;
}

static double rounding_of(hwi_h5_context *h5, hid_t coordinates)
{
    const int mark = h5->count;
    const hid_t type = hwi_h5_keep(h5, H5Dget_type(coordinates));
    const bool single = H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) <= sizeof(float);
    hwi_h5_release(h5, mark);
    return 2 * (single ? FLT_EPSILON : DBL_EPSILON);
}

static hw_status measure(measured_axis *self)
{
    const hwi_dimension *dimension = self->dimension;
    if (hwi_packing_read(self->h5, dimension->coordinates, &self->packing) != HW_OK)
        return hw_error_set(HW_ERR_ARGUMENT, "has an axis %s that %s", dimension->name.text, hw_error_message());
    double start[2], last;
    HW_TRY(read_values(self, 0, 2, start));
    HW_TRY(read_values(self, dimension->count - 1, 1, &last));
    const double steps = (double)(dimension->count - 1), step = difference(self, start[1], start[0]);
    const double span =
        dimension->meaning.is_angle ? steps * step + difference(self, last, start[0] + steps * step) : last - start[0];
    self->units = hwi_attribute_text(dimension->coordinates, "units");
    self->first = start[0];
    self->step = span / steps;
    self->rounding = rounding_of(self->h5, dimension->coordinates) * fmax(fabs(start[0]), fabs(last));
    return HW_OK;
}

static hw_status check_values(const measured_axis *self, hw_index first, hw_index count, const double *values,
                              bool even)
{
    const char *name = self->dimension->name.text;
    for (hw_index at = 1; at < count; at++) {
        const double step = difference(self, values[at], values[at - 1]);
        if (self->step == 0 || step * copysign(1, self->step) <= -self->rounding)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "has %s coordinates that neither rise nor fall throughout: %g follows %g. Sort the map "
                                "along %s.",
                                name, values[at], values[at - 1], name);
    }
    const double tolerance = self->is_placed ? HWI_OUTPUT_TOLERANCE : HWI_CELL_TOLERANCE;
    for (hw_index at = 0; even && at < count; at++) {
        const double expected = self->first + (double)(first + at) * self->step;
        if (fabs(difference(self, values[at], expected)) > tolerance * fabs(self->step) + self->rounding)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "has uneven %s coordinates, but the grid's cells are equal: index %lld is at %g, not "
                                "%g. Interpolate the map onto equal cells.",
                                name, (long long)first + at, values[at], expected);
    }
    return HW_OK;
}

/* Each rank checks its own cells' coordinates, and the next one. */
static hw_status check_block(const measured_axis *self, hw_index first, hw_index end, bool even)
{
    const hw_index count = hwi_min(end + 1, self->dimension->count) - first;
    double *values = malloc(count * sizeof *values);
    if (!values) return hwi_out_of_memory("a map's coordinates");
    hw_status status = read_values(self, first, count, values);
    if (status == HW_OK) status = check_values(self, first, count, values, even);
    free(values);
    return status;
}

static double length_of(const measured_axis *self)
{
    return fabs(self->step) * (double)self->cells;
}

static hw_status check_same_box(const measured_axis *self, int axis, double origin, double spacing)
{
    const double low = fmin(self->first, self->first + (double)(self->cells - 1) * self->step) - fabs(self->step) / 2;
    const double size = spacing * (double)self->cells, tolerance = HWI_OUTPUT_TOLERANCE * spacing + 4 * self->rounding;
    if (fabs(low - origin) <= tolerance && fabs(length_of(self) - size) <= tolerance) return HW_OK;
    return hw_error_set(
        HW_ERR_ARGUMENT,
        "has %s coordinates for a box from %.9g to %.9g, but the grid's %c goes from %.9g to %.9g. Give "
        "the grid that origin and size, or save the values without coordinates.",
        self->dimension->name.text, fabs(low) < 4 * self->rounding ? 0 : low, low + length_of(self), 'x' + axis, origin,
        origin + size);
}

/* The length of a metric unit, or 0. */
static double metres(const measured_axis *self)
{
    static const struct {
        const char *symbol, *word;
        double metres;
    } metric[] = {{"km", "kilomet", 1e3},      {"dm", "decimet", 0.1},
                  {"cm", "centimet", 1e-2},    {"mm", "millimet", 1e-3},
                  {"um", "micromet", 1e-6},    {"\u00b5m", "micron", 1e-6},
                  {"\u03bcm", "micron", 1e-6}, {"nm", "nanomet", 1e-9},
                  {"m", "meter", 1},           {"m", "metre", 1}};
    const char *units = self->units.text;
    for (size_t which = 0; which < sizeof metric / sizeof *metric; which++)
        if (strcmp(units, metric[which].symbol) == 0 || strcasestr(units, metric[which].word))
            return metric[which].metres;
    return 0;
}

/* Angles and indices say nothing of lengths. */
static bool is_length(const measured_axis *self)
{
    if (!self->dimension || self->dimension->meaning.is_angle || strcasestr(self->units.text, "degree")) return false;
    return metres(self) > 0 || fabs(self->step) != 1;
}

/* The file's units in one of the grid's. Coordinates that run `wall_to_wall`, as linspace gives them, span a cell more.
 */
static double factor(const measured_axis *self, double spacing, bool wall_to_wall)
{
    return fabs(self->step) * (double)(self->dimension->count - wall_to_wall) / (double)self->dimension->count /
           spacing;
}

static double uncertainty(const measured_axis *self)
{
    return LENGTH_TOLERANCE + 2 * self->rounding / length_of(self);
}

static hw_status check_length(const measured_axis *self, int axis, double spacing)
{
    for (int wall_to_wall = 0; wall_to_wall < 2; wall_to_wall++)
        if (fabs(remainder(log(factor(self, spacing, wall_to_wall)), M_LN10)) <= uncertainty(self)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "has %s coordinates for a length of %g %s, but the grid's size along %c is %g. Give the grid "
                        "that size, in any metric unit, or save the map without coordinates.",
                        self->dimension->name.text, length_of(self), self->units.text, 'x' + axis,
                        spacing * (double)self->cells);
}

/* The grid has one unit for all its axes. */
static hw_status check_proportions(const measured_axis measured[3], const double spacing[3], int a, int b)
{
    const measured_axis *one = &measured[a], *other = &measured[b];
    if (!is_length(one) || !spacing[a]) return HW_OK;
    const bool metric = metres(one) > 0 && metres(other) > 0;
    if (!metric && strcmp(one->units.text, other->units.text) != 0) return HW_OK;
    const double unit = metric ? metres(other) / metres(one) : 1;
    for (int walls = 0; walls < 4; walls++) {
        const double ratio = factor(one, spacing[a], walls & 1) / (unit * factor(other, spacing[b], walls & 2));
        if (fabs(log(ratio)) <= uncertainty(one) + uncertainty(other)) return HW_OK;
    }
    return hw_error_set(HW_ERR_ARGUMENT,
                        "has %s and %s coordinates for a box of %g by %g, but the grid is %g by %g. Give the grid's "
                        "size those proportions, or save the map without coordinates.",
                        one->dimension->name.text, other->dimension->name.text, length_of(one), unit * length_of(other),
                        spacing[a] * (double)one->cells, spacing[b] * (double)other->cells);
}

/* A program that gave its output no spacing left indices. */
static bool is_placed(const hwi_map *map, const measured_axis *self)
{
    if (!map->is_output || !self->dimension) return false;
    return hwi_link_exists(map->file, hwi_faces_name(0)) ||
           (!*self->units.text && (self->step != 1 || H5Aexists(map->file, HW_SOLVER_ATTRIBUTE) > 0));
}

/* Indices say nothing of a grading. Other coordinates leave the step of equal cells over the same length. */
static hw_status check_graded(measured_axis *self, const hwi_graded_axis *graded, double spacing)
{
    const hw_index count = self->dimension->count;
    double *values = malloc(count * sizeof *values), scale = 1;
    if (!values) return hwi_out_of_memory("a map's coordinates");
    hw_status status = read_values(self, 0, count, values);
    bool are_indices = !self->is_placed && !self->dimension->meaning.is_angle && !is_length(self);
    for (hw_index at = 1; at < count && status == HW_OK; at++) {
        are_indices &= fabs(values[at] - values[at - 1]) == 1;
        if (self->dimension->meaning.is_angle)
            values[at] = values[at - 1] + difference(self, values[at], values[at - 1]);
    }
    if (status == HW_OK && !are_indices) status = hwi_graded_check(graded, values, &scale);
    self->step = are_indices ? 1 : scale * spacing;
    free(values);
    return status;
}

static hw_status check_axis(const hwi_map *map, const hw_map_desc *desc, measured_axis *self, int axis, hw_box block)
{
    const double *faces = desc->faces[axis];
    if (hw_box_cells(block) > 0)
        HW_TRY(check_block(self, block.lo[axis], block.hi[axis], desc->spacing[axis] != 0 && !faces));
    const hwi_graded_axis graded = {&map->axes[axis], axis, faces, self->cells, self->is_placed, self->rounding};
    return faces ? check_graded(self, &graded, desc->spacing[axis]) : HW_OK;
}

static hw_status check_box(const hw_map_desc *desc, const measured_axis measured[3], int axis)
{
    const measured_axis *self = &measured[axis];
    if (!self->dimension || !desc->spacing[axis]) return HW_OK;
    if (self->is_placed)
        return desc->faces[axis] ? HW_OK : check_same_box(self, axis, desc->origin[axis], desc->spacing[axis]);
    if (!is_length(self)) return HW_OK;
    if (metres(self) > 0) HW_TRY(check_length(self, axis, desc->spacing[axis]));
    for (int other = 0; other < axis; other++) HW_TRY(check_proportions(measured, desc->spacing, other, axis));
    return HW_OK;
}

/* Depths are often written as negative numbers. */
static bool falls(const measured_axis *self)
{
    const double middle = self->first + self->step * (double)(self->dimension->count - 1) / 2;
    return (self->step < 0) != (self->dimension->any_sign && middle < 0);
}

/* Up is towards high y or z. A column along x has no up, so there a depth runs with x. */
static hw_status orient(hwi_map_axis *along, int axis, measured_axis *self)
{
    if (self->dimension) HW_TRY(measure(self));
    along->reversed ^=
        (self->dimension ? falls(self) : along->dimension.falls) != (along->dimension.downwards && axis > 0);
    return HW_OK;
}

hw_status hwi_coordinates_check(hwi_h5_context *h5, hwi_map *map, const hw_map_desc *desc, const hw_grid *grid)
{
    measured_axis measured[3];
    for (int axis = 0; axis < 3; axis++) {
        hwi_map_axis *along = &map->axes[axis];
        measured[axis] = (measured_axis){.h5 = h5,
                                         .dimension = along->dimension.coordinates ? &along->dimension : NULL,
                                         .cells = grid->original.cells[axis]};
        HW_TRY(orient(along, axis, &measured[axis]));
        measured[axis].is_placed = is_placed(map, &measured[axis]);
    }
    const hw_box block = hwi_map_mirror(map, hwi_grid_original_box(grid, grid->owned));
    for (int axis = 0; axis < 3; axis++)
        if (measured[axis].dimension) HW_TRY(check_axis(map, desc, &measured[axis], axis, block));
    for (int axis = 0; axis < 3; axis++) HW_TRY(check_box(desc, measured, axis));
    return HW_OK;
}
