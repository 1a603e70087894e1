#include "diffusion/inputs/inspect.h"

#include "diffusion/inputs/cells.h"

#include <float.h>

typedef struct {
    const quantity *given;
    const geometry *shape;
} inspection;

enum { GREATEST, MINUS_LEAST, MINUS_FIRST_BAD };

double inspect_position(const geometry *shape, const hw_index cell[3])
{
    return (double)(cell[0] + shape->cells[0] * (cell[1] + shape->cells[1] * cell[2]));
}

void inspect_cell_at(const geometry *shape, double position, hw_index cell[3])
{
    hw_index rest = (hw_index)position;
    for (int axis = 0; axis < 3; rest /= shape->cells[axis++]) cell[axis] = rest % shape->cells[axis];
}

static void find_bad_cell(const inspection *job, const row *next)
{
    const double *values = next->values[0], *fractions = next->values[1];
    for (int i = 0; i < next->cells.count; i++) {
        if (quantity_allows(job->given, values[i]) || (fractions && fractions[i] < 1 && values[i] == 0)) continue;
        hw_index cell[3];
        row_cell(&job->shape->order, &next->cells, i, cell);
        next->greatest[MINUS_FIRST_BAD] = greater(next->greatest[MINUS_FIRST_BAD], -inspect_position(job->shape, cell));
        return;
    }
}

static void inspect_row(const void *context, const row *next)
{
    const inspection *job = context;
    const double *fractions = next->values[1];
    double *values = next->values[0], least = INFINITY, most = -INFINITY, zero = 0;
    for (int i = 0; i < next->cells.count; i++) {
        const bool is_outside = fractions && fractions[i] == 0;
        const double value = values[i] = is_outside || fabs(values[i]) < DBL_MIN ? 0 : values[i];
        least = !is_outside && value < least ? value : least;
        most = !is_outside && value > most ? value : most;
        zero += 0 * value;
    }
    next->greatest[MINUS_LEAST] = greater(next->greatest[MINUS_LEAST], -least);
    next->greatest[GREATEST] = greater(next->greatest[GREATEST], most);
    if (zero != 0 || !quantity_allows(job->given, least)) find_bad_cell(job, next);
}

static hw_status refuse_cell(const quantity *given, const geometry *shape, hw_field *field, double position)
{
    hw_index cell[3];
    inspect_cell_at(shape, position, cell);
    hw_view view;
    HW_TRY(axis_order_map(&shape->order, field, HW_READ, &view));
    const hw_status status = cells_hold(view.owned, cell)
                                 ? quantity_refuse(given, shape, geometry_centre(shape, cell, 0), *view_at(&view, cell))
                                 : HW_OK;
    hw_field_unmap(field);
    return hw_error_agree(hw_grid_comm(hw_field_grid(field)), status);
}

hw_status inspect_cells(const quantity *given, const geometry *shape, hw_field *fractions, hw_field *field,
                        double range[2])
{
    row_totals found;
    HW_TRY(
        rows_each(&(row_pass){&shape->order, inspect_row, &(inspection){given, shape}, 1, {field, fractions}}, &found));
    if (range) range[0] = -found.greatest[MINUS_LEAST];
    if (range) range[1] = found.greatest[GREATEST];
    const double bad = -found.greatest[MINUS_FIRST_BAD];
    return isinf(bad) ? HW_OK : refuse_cell(given, shape, field, bad);
}
