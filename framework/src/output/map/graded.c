/* Checking a map's coordinates against a graded axis. */
#include "output/map/map.h"

#include <math.h>

/* The grid's cell, or face, for an index of the coordinates. */
static hw_index grid_index(const hwi_graded_axis *self, hw_index index)
{
    return self->along->reversed ? self->along->dimension.count - 1 - index : index;
}

static double position(const hwi_graded_axis *self, hw_index index)
{
    const double *face = self->faces + grid_index(self, index);
    return self->along->dimension.count > self->cells ? face[0] : (face[0] + face[1]) / 2;
}

static double width(const hwi_graded_axis *self, hw_index index)
{
    const double *face = self->faces + hwi_min(grid_index(self, index), self->cells - 1);
    return face[1] - face[0];
}

hw_status hwi_graded_check(const hwi_graded_axis *graded, const double *coordinates, double *scale)
{
    const hwi_dimension *dimension = &graded->along->dimension;
    const hw_index last = dimension->count - 1;
    const double start = position(graded, 0), first = graded->is_exact ? start : coordinates[0];
    const double slope = graded->is_exact ? 1 : (coordinates[last] - first) / (position(graded, last) - start);
    const double tolerance = graded->is_exact ? HWI_OUTPUT_TOLERANCE : HWI_CELL_TOLERANCE;
    *scale = fabs(slope);
    for (hw_index index = 0; index <= last; index++) {
        const double expected = first + slope * (position(graded, index) - start);
        if (fabs(coordinates[index] - expected) > tolerance * *scale * width(graded, index) + 4 * graded->rounding)
            return hw_error_set(
                HW_ERR_ARGUMENT,
                "has %s coordinates that are not those of the grid's graded %c axis: index %lld is at "
                "%.9g, not %.9g. Give the grid the map's cells, or save the values without coordinates.",
                dimension->name.text, 'x' + graded->axis, (long long)index, coordinates[index], expected);
    }
    return HW_OK;
}
