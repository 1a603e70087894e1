#include "diffusion/material.h"

#include "diffusion/fill.h"

#include <halowave/output.h>
#include <stdlib.h>

static bool needs_faces(const problem *task)
{
    return quantity_varies(&task->conductivity) || quantity_varies(&task->capacity);
}

/* A source that changes with time may keep its profile too. Fields that only cut cells call for are not counted. */
int material_fields(const problem *task)
{
    return needs_faces(task) * task->shape.order.dimensions + quantity_varies(&task->capacity) +
           quantity_varies(&task->source) * (1 + task->source.uses[TIME]);
}

static hw_status find_cuts(const problem *task, const hw_grid *grid, material *self)
{
    hw_box around = geometry_owned(&task->shape, grid);
    const cut_list *found = &(cut_list){0};
    for (int axis = 0; axis < 3; axis++) {
        around.lo[axis]--;
        around.hi[axis]++;
    }
    hw_status status = cut_cells_create(&task->conductivity, &task->shape, hw_grid_options(grid), &self->cuts);
    if (status == HW_OK && hw_box_cells(hw_grid_owned(grid)) > 0) status = cut_cells_find(self->cuts, around, &found);
    HW_TRY(hw_error_agree(hw_grid_comm(grid), status));
    bool any = found->count > 0;
    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_C_BOOL, MPI_LOR, hw_grid_comm(grid));
    if (any) return HW_OK;
    cut_cells_destroy(self->cuts);
    self->cuts = NULL;
    return HW_OK;
}

/* Even a uniform value differs from cell to cell once it is apportioned. */
static hw_status fill(const problem *task, const quantity *given, cut_cells *cuts, hw_grid *grid, coefficient *self)
{
    self->least = self->most = given->value;
    if (!quantity_varies(given) && !(cuts && (given->uses[TIME] || given->value != 0))) return HW_OK;
    if (given->uses[TIME] && task->scheme == SCHEME_EXPLICIT) return HW_OK;
    HW_TRY(hw_field_create(grid, given->key, HW_F64, given == &task->conductivity, &self->field));
    if (given->uses[TIME]) return HW_OK;
    double range[2];
    HW_TRY(fill_cells(given, &task->shape, HW_MEAN_ARITHMETIC, cuts, self->field, range));
    if (given->dataset) HW_TRY(hw_field_checksum(self->field, &self->checksum));
    self->least = range[0];
    self->most = range[1];
    if (range[0] < range[1]) return HW_OK;
    hw_field_destroy(self->field);
    self->field = NULL;
    return HW_OK;
}

hw_status material_fill(const problem *task, hw_grid *grid, material *self)
{
    self->conductivity.least = self->conductivity.most = task->conductivity.value;
    if (task->conductivity.dataset) HW_TRY(fill(task, &task->conductivity, NULL, grid, &self->conductivity));
    if (quantity_is_integrated(&task->conductivity)) HW_TRY(find_cuts(task, grid, self));
    HW_TRY(fill(task, &task->capacity, task->scheme == SCHEME_STEADY ? NULL : self->cuts, grid, &self->capacity));
    return fill(task, &task->source, self->cuts, grid, &self->source);
}

/* The least conductivity keeps the ghost cell's offset large, and so loses least of the inflow to rounding. */
double material_flux_conductance(const problem *task, const material *self, int axis)
{
    if (task->scheme != SCHEME_EXPLICIT) return 0;
    return self->conductivity.least / (task->shape.spacing[axis] * task->shape.spacing[axis]);
}

double material_uniform_limit(const problem *task, double conductivity, double capacity)
{
    const geometry *shape = &task->shape;
    const bool lone = shape->cells[0] * shape->cells[1] * shape->cells[2] == 1; /* may have no bound at all */
    double bound = 0;
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double spacing = shape->spacing[axis], inner = conductivity / (spacing * spacing);
        const double low = wall_conductance(&task->walls[2 * axis], conductivity, spacing);
        const double high = wall_conductance(&task->walls[2 * axis + 1], conductivity, spacing);
        bound += shape->cells[axis] == 1 && !lone ? low + high : 4 * inner;
    }
    return 2 * capacity / bound;
}

void material_release_faces(material *self)
{
    for (int axis = 0; axis < 3; axis++) {
        hw_field_destroy(self->faces[axis]);
        free(self->sides[axis].data);
        self->faces[axis] = NULL;
        self->sides[axis].data = NULL;
    }
}

void material_release(material *self)
{
    hw_field_destroy(self->conductivity.field);
    cut_cells_destroy(self->cuts);
    hw_field_destroy(self->capacity.field);
    hw_field_destroy(self->source.field);
    material_release_faces(self);
}
