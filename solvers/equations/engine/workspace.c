#include "equations/engine/workspace.h"

#include "program/allocate.h"

#include <stdlib.h>

struct wall_rule {
    const workspace *owner;
    const edge_rule *edge;
    int face;
    hw_expression *value;
    int scalar; /* that holds a value in t alone, or -1 */
};

static int wall_scalar(workspace *self, const edge_rule *edge)
{
    if (edge->kind == EDGE_ABSORBING) return -1;
    const unsigned uses = term_uses(self->system->terms, edge->value);
    return uses & USES_TIME && !(uses & USES_AXES) ? scalars_add_input(&self->scalars, edge->value) : -1;
}

void workspace_start(workspace *self, equation_model *model)
{
    self->system = model->system;
    self->model = model;
    scalars_start(&self->scalars, model->system->terms);
    for (int i = 0; i < self->system->unknown_count; i++)
        for (int face = 0; face < 6; face++) wall_scalar(self, &self->system->unknowns[i].edges[face]);
}

static double rule_value(const wall_rule *self, const hw_index cell[3], hw_index substep)
{
    const scalar_set *scalars = &self->owner->scalars;
    if (self->scalar >= 0) return scalars_table(scalars, self->scalar)[substep];
    double at[4] = {[3] = scalars_table(scalars, SCALAR_TIME)[substep]};
    for (int axis = 0; axis < 3; axis++) at[axis] = hw_cell_centre(&self->owner->system->grid, axis, cell[axis]);
    return hw_expression_value(self->value, at);
}

double workspace_wall_value(const workspace *self, int array, int face, const hw_index cell[3], hw_index substep)
{
    return rule_value(&self->walls[array][face], cell, substep);
}

static void tabulate_wall(void *context, hw_index substep, hw_box cells, double *values)
{
    const wall_rule *self = context;
    hw_index cell[3];
    for (cell[2] = cells.lo[2]; cell[2] < cells.hi[2]; cell[2]++)
        for (cell[1] = cells.lo[1]; cell[1] < cells.hi[1]; cell[1]++)
            for (cell[0] = cells.lo[0]; cell[0] < cells.hi[0]; cell[0]++)
                *values++ = edge_gain(self->edge, 0, self->owner->system->spacing[self->face / 2]) *
                            rule_value(self, cell, substep);
}

/* A gradient's value differs from one layer of ghost cells to the next. */
static void fill_layer(void *context, const hw_wall_row *row, double *ghosts)
{
    const wall_rule *self = context;
    const double gain = edge_gain(self->edge, row->layer, self->owner->system->spacing[self->face / 2]);
    const bool is_uniform = !(hw_expression_variables(self->value) & 7);
    hw_index cell[3] = {row->cell[0], row->cell[1], row->cell[2]};
    double value = 0;
    for (hw_index i = 0; i < row->count; i++, cell[row->axis]++) {
        if (i == 0 || !is_uniform) value = rule_value(self, cell, row->step);
        ghosts[i] = row->inside[i] + gain * value;
    }
}

static hw_status set_wall(workspace *self, int array, int face)
{
    const array_form *form = &self->model->form.arrays[array];
    const edge_rule *edge = &form->edges[face];
    algebra *terms = self->system->terms;
    const int value = edge->kind == EDGE_ABSORBING ? ZERO : edge->value;
    const unsigned uses = term_uses(terms, value);
    wall_rule *rule = &self->walls[array][face];
    *rule = (wall_rule){self, edge, face, term_express(terms, value), wall_scalar(self, edge)};
    hw_boundary wall = {.size = sizeof wall, .mirror = edge_mirror(edge), .context = rule};
    if (form->role == ARRAY_COEFFICIENT) {
        wall.flags = form->reach > 0 ? HW_BOUNDARY_STORED : 0;
    } else if (edge->kind == EDGE_GRADIENT) {
        wall.ghost_function = fill_layer;
        wall.flags = uses & USES_TIME ? 0 : HW_BOUNDARY_STEADY;
    } else if (uses & (USES_AXES | USES_TIME)) {
        wall.function = tabulate_wall;
        wall.flags = (uses & USES_TIME ? 0 : HW_BOUNDARY_STEADY) | (uses & USES_AXES ? 0 : HW_BOUNDARY_UNIFORM);
    } else {
        wall.value = edge_gain(edge, 0, 0) * term_node(terms, value).number;
    }
    const hw_status status = hw_field_set_boundary(self->fields[array], face, &wall);
    if (status != HW_ERR_ARGUMENT || !edge->key) return status;
    return run_file_error(self->system->file, edge->key, "cannot be met: %s", hw_error_message());
}

hw_status workspace_field(workspace *self, int array, hw_field **field)
{
    if ((*field = self->fields[array])) return HW_OK;
    /* A stencil would widen it otherwise, and so hold it twice for a moment. */
    const hw_index reach = self->model->form.arrays[array].reach, usual = self->system->order / 2;
    const hw_index ghosts = reach > usual ? reach : usual;
    HW_TRY(hw_field_create(self->grid, self->names[array] ? self->names[array] : "a work array", self->system->type,
                           ghosts, &self->fields[array]));
    *field = self->fields[array];
    self->walls[array] = allocate(6, sizeof(wall_rule));
    for (int face = 0; face < 6; face++)
        if (system_has_wall(self->system, face)) HW_TRY(set_wall(self, array, face));
    return HW_OK;
}

void workspace_drop(workspace *self, int array)
{
    hw_field_destroy(self->fields[array]);
    for (int face = 0; face < 6 && self->walls[array]; face++) hw_expression_destroy(self->walls[array][face].value);
    free(self->walls[array]);
    self->fields[array] = NULL;
    self->walls[array] = NULL;
}

void workspace_release(workspace *self)
{
    for (int array = 0; array < MOST_ARRAYS; array++) {
        workspace_drop(self, array);
        free(self->names[array]);
    }
    scalars_release(&self->scalars);
    hw_grid_destroy(self->grid);
}
