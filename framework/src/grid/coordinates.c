/* The geometry of a description. No MPI. */
#include "grid/description.h"

#include <halowave/coordinates.h>

static hw_index count_cells(const hw_grid_desc *grid, int axis)
{
    return hwi_max(grid->cells[axis], 1);
}

double hwi_axis_spacing(const hw_grid_desc *grid, int axis)
{
    if (grid->spacing[axis] != 0) return grid->spacing[axis];
    return grid->extent[axis] != 0 ? grid->extent[axis] / (double)count_cells(grid, axis) : 1;
}

double hwi_axis_extent(const hw_grid_desc *grid, int axis)
{
    return grid->extent[axis] != 0 ? grid->extent[axis]
                                   : (double)count_cells(grid, axis) * hwi_axis_spacing(grid, axis);
}

/* Whether the last cell takes what the others leave of the extent. */
static bool has_remainder(const hw_grid_desc *grid, int axis)
{
    return grid->spacing[axis] != 0 && grid->extent[axis] != 0;
}

double hw_cell_face(const hw_grid_desc *grid, int axis, hw_index index)
{
    const hw_index beyond = index - count_cells(grid, axis);
    const double spacing = hwi_axis_spacing(grid, axis);
    if (beyond < 0) return grid->origin[axis] + (double)index * spacing;
    return grid->origin[axis] + (hwi_axis_extent(grid, axis) + (double)beyond * spacing);
}

double hw_cell_width(const hw_grid_desc *grid, int axis, hw_index index)
{
    const double spacing = hwi_axis_spacing(grid, axis);
    if (!has_remainder(grid, axis) || index != count_cells(grid, axis) - 1) return spacing;
    return grid->extent[axis] - (double)index * spacing;
}

double hw_cell_centre(const hw_grid_desc *grid, int axis, hw_index index)
{
    if (has_remainder(grid, axis) && index >= count_cells(grid, axis) - 1)
        return hw_cell_face(grid, axis, index) + hw_cell_width(grid, axis, index) / 2;
    return grid->origin[axis] + ((double)index + 0.5) * hwi_axis_spacing(grid, axis);
}

double hw_cell_area(const hw_grid_desc *grid, const hw_index cell[3], hw_face face)
{
    const int first = ((int)face / 2 + 1) % 3, second = (first + 1) % 3;
    return hw_cell_width(grid, first, cell[first]) * hw_cell_width(grid, second, cell[second]);
}

/* The widest axis is multiplied last, whichever it is, so that a transposed grid rounds alike. */
double hw_cell_volume(const hw_grid_desc *grid, const hw_index cell[3])
{
    double widths[3];
    int widest = 0;
    for (int axis = 0; axis < 3; axis++) {
        widths[axis] = hw_cell_width(grid, axis, cell[axis]);
        if (widths[axis] > widths[widest]) widest = axis;
    }
    return widths[(widest + 1) % 3] * widths[(widest + 2) % 3] * widths[widest];
}

double hw_cell_position(const hw_grid_desc *grid, int axis, double coordinate)
{
    const hw_index last = count_cells(grid, axis) - 1;
    const double position = (coordinate - grid->origin[axis]) / hwi_axis_spacing(grid, axis);
    if (!has_remainder(grid, axis) || position <= (double)last) return position;
    const hw_index cell = last + (coordinate >= hw_cell_face(grid, axis, last + 1));
    return (double)cell + (coordinate - hw_cell_face(grid, axis, cell)) / hw_cell_width(grid, axis, cell);
}
