#include "grid/description.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static hw_status read_cells(hw_grid_desc *desc)
{
    if (desc->dimensions < 1 || desc->dimensions > 3)
        return hw_error_set(HW_ERR_ARGUMENT, "a grid has 1, 2 or 3 dimensions, not %" PRId64 ".", desc->dimensions);
    double total = 1;
    for (int axis = 0; axis < 3; axis++) {
        const bool present = axis < desc->dimensions;
        if (present ? desc->cells[axis] < 1 : desc->cells[axis] > 1)
            return hw_error_set(HW_ERR_ARGUMENT, "a %dD grid cannot have %" PRId64 " cells along %c.",
                                (int)desc->dimensions, desc->cells[axis], "xyz"[axis]);
        desc->cells[axis] = present ? desc->cells[axis] : 1;
        desc->periodic[axis] = present && desc->periodic[axis];
        total *= (double)desc->cells[axis];
    }
    if (total > 0x1p48) return hw_error_set(HW_ERR_ARGUMENT, "a grid of %.3g cells is past the limit of 2^48.", total);
    return HW_OK;
}

static hw_status check_length(const char *member, int axis, double length)
{
    if (isfinite(length) && length >= 0) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "hw_grid_desc.%s[%d] is %g. Give a finite length above 0, or 0 for the default.", member, axis,
                        length);
}

static hw_status check_coordinates(const hw_grid_desc *desc, int axis)
{
    HW_TRY(check_length("extent", axis, desc->extent[axis]));
    HW_TRY(check_length("spacing", axis, desc->spacing[axis]));
    const double spacing = hwi_axis_spacing(desc, axis), extent = hwi_axis_extent(desc, axis);
    const double cells = (double)desc->cells[axis], low = desc->origin[axis], high = low + extent;
    if (!isfinite(high) || low + spacing / 4 == low || high - spacing / 4 == high)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "cells %g wide from %c = %g to %g cannot be told apart in double precision. "
                            "Move the origin nearer to 0, or change the unit.",
                            spacing, 'x' + axis, low, high);
    if (extent > (cells - 1) * spacing && extent <= cells * spacing * (1 + 64 * DBL_EPSILON)) return HW_OK;
    return hw_error_set(
        HW_ERR_ARGUMENT,
        "%.0f cells with a spacing of %g do not make an extent of %g along %c. Give only one of the two.", cells,
        spacing, extent, 'x' + axis);
}

hw_status hwi_description_read(const hw_grid_desc *given, hw_grid_desc *desc)
{
    HW_TRY(hwi_read_descriptor("hw_grid_desc", given, desc, sizeof *desc));
    HW_TRY(read_cells(desc));
    for (int axis = 0; axis < 3; axis++) HW_TRY(check_coordinates(desc, axis));
    return HW_OK;
}

hw_status hw_grid_check(const hw_grid_desc *desc)
{
    hw_grid_desc copy;
    return hwi_description_read(desc, &copy);
}

hw_grid_desc hwi_description_transpose(const hw_grid_desc *desc, int dimensions, const int axes[3])
{
    hw_grid_desc transposed = {.size = sizeof transposed, .dimensions = dimensions};
    for (int axis = 0; axis < 3; axis++) {
        const int from = axes[axis];
        transposed.cells[axis] = desc->cells[from];
        transposed.periodic[axis] = axis < dimensions && desc->periodic[from];
        transposed.origin[axis] = desc->origin[from];
        transposed.extent[axis] = desc->extent[from];
        transposed.spacing[axis] = desc->spacing[from];
    }
    return transposed;
}

hw_grid_desc hwi_description_coarsen(const hw_grid_desc *desc, const hw_index factor[3])
{
    hw_grid_desc coarse = *desc;
    for (int axis = 0; axis < desc->dimensions; axis++) {
        const hw_index merged = hwi_min(factor[axis], desc->cells[axis]);
        if (merged == 1) continue;
        coarse.cells[axis] = hwi_divide_up(desc->cells[axis], merged);
        coarse.extent[axis] = hwi_axis_extent(desc, axis);
        coarse.spacing[axis] = (double)merged * hwi_axis_spacing(desc, axis);
    }
    return coarse;
}
