#include "diffusion/inputs/maps.h"

#include "program/allocate.h"
#include "program/run_file/grid.h"

#include <float.h>

static void flush_row(const void *context, const row *next)
{
    (void)context;
    double *values = next->values[0];
    for (int i = 0; i < next->cells.count; i++) values[i] = fabs(values[i]) < DBL_MIN ? 0 : values[i];
}

hw_status maps_read(cell_maps *self, int variable, hw_field *into)
{
    const geometry *shape = self->names->shape;
    const char *key = self->names->map_keys[variable - FIRST_MAP];
    hw_map_desc map = {0};
    for (int axis = 0; axis < shape->dimensions; axis++) {
        map.origin[axis] = shape->origin[axis];
        map.spacing[axis] = shape->spacing[axis];
        map.faces[axis] = shape->faces[axis];
    }
    HW_TRY(run_file_read_map(self->names->file, key, map, into));
    HW_TRY(rows_each(&(row_pass){&shape->order, flush_row, NULL, 1, {into}}, NULL));
    return hw_field_checksum(into, &self->checksums[variable]);
}

hw_status maps_load(cell_maps *self, expression given)
{
    for (int variable = FIRST_MAP; variable < VARIABLES; variable++) {
        cell_array *map = &self->loaded[variable];
        if (map->field || !formula_uses(given, UINT32_C(1) << variable)) continue;
        HW_TRY(hw_field_create(self->grid, self->names->map_keys[variable - FIRST_MAP], HW_F64, 1, &map->field));
        const hw_status status = maps_read(self, variable, map->field);
        HW_TRY(axis_order_map(&self->names->shape->order, map->field, HW_READ, &map->view));
        HW_TRY(status);
        HW_TRY(cell_array_exchange(map));
    }
    return HW_OK;
}

void maps_release(cell_maps *self, uint32_t kept)
{
    for (int variable = FIRST_MAP; variable < VARIABLES; variable++)
        if (!(kept >> variable & 1)) cell_array_release(&self->loaded[variable]);
}

/* For a few points, the interpreter's set-up would cost more than it saves. The bits are the same. */
void maps_values(const cell_maps *self, expression given, const double *const variables[VARIABLES], int count,
                 double *values)
{
    enum { FEW = 24 }; /* too few to pay for an interpreter */
    if (count > FEW) {
        if (hw_expression_values(given, self->isa, variables, count, values) != HW_OK) allocated(NULL);
        return;
    }
    double point[VARIABLES] = {0};
    for (int i = 0; i < count; i++) {
        for (uint32_t left = hw_expression_variables(given); left; left &= left - 1)
            point[__builtin_ctz(left)] = variables[__builtin_ctz(left)][i];
        values[i] = hw_expression_value(given, point);
    }
}

void maps_evaluate(const cell_maps *self, expression given, const span *cells, double time, const double *u,
                   double *values)
{
    const geometry *shape = self->names->shape;
    double places[TIME + 1][SPAN_CELLS];
    const double *variables[VARIABLES] = {places[0], places[1], places[2], places[TIME], u};
    for (int axis = 0; axis <= TIME; axis++) {
        if (!hw_expression_uses(given, axis)) continue;
        const double first = axis == TIME ? 0 : (double)cells->at[axis] + 0.5, along = axis == shape->order.user[0];
        for (int i = 0; i < cells->count; i++)
            places[axis][i] = axis == TIME ? time : shape->origin[axis] + (first + along * i) * shape->spacing[axis];
    }
    if (self->move_inside && formula_uses(given, SPACE_SET)) self->move_inside(self->body, cells, places);
    for (int variable = FIRST_MAP; variable < FIRST_MAP + self->names->map_count; variable++)
        if (self->loaded[variable].field) variables[variable] = span_in(&self->loaded[variable].view, cells);
    maps_values(self, given, variables, cells->count, values);
}

void maps_variables(const cell_maps *self, const hw_index cell[3], double variables[VARIABLES])
{
    const geometry *shape = self->names->shape;
    memset(variables, 0, VARIABLES * sizeof *variables);
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const hw_index wrapped = (cell[axis] + shape->cells[axis]) % shape->cells[axis];
        variables[axis] = shape->origin[axis] + ((double)wrapped + 0.5) * shape->spacing[axis];
    }
    for (int variable = FIRST_MAP; variable < FIRST_MAP + self->names->map_count; variable++)
        if (self->loaded[variable].field) variables[variable] = *view_at(&self->loaded[variable].view, cell);
}
