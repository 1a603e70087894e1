#include "diffusion/linear/material.h"

#include "diffusion/inputs/fill.h"

#include <halowave/output.h>
#include <stdlib.h>

static bool needs_faces(const heat_problem *problem)
{
    return quantity_varies(&problem->conductivity) || quantity_varies(&problem->capacity);
}

/* A source that changes with time may keep its profile too. Fields that only cut cells call for are not counted. */
int material_fields(const heat_problem *problem)
{
    return needs_faces(problem) * problem->shape.order.dimensions + quantity_varies(&problem->capacity) +
           quantity_varies(&problem->source) * (1 + problem->source.uses[TIME]);
}

static hw_status find_cuts(const heat_problem *problem, const hw_grid *grid, grid_material *self)
{
    hw_box around = geometry_owned(&problem->shape, grid);
    const cut_list *found = &(cut_list){0};
    for (int axis = 0; axis < 3; axis++) {
        around.lo[axis]--;
        around.hi[axis]++;
    }
    hw_status status = cut_cells_create(&problem->conductivity, &problem->shape, hw_grid_options(grid), &self->cuts);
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
static hw_status fill(const heat_problem *problem, const quantity *given, cut_cells *cuts, hw_grid *grid,
                      coefficient *self)
{
    self->least = self->most = given->value;
    if (!quantity_varies(given) && !(cuts && (given->uses[TIME] || given->value != 0))) return HW_OK;
    if (given->uses[TIME] && problem->scheme == SCHEME_EXPLICIT) return HW_OK;
    HW_TRY(hw_field_create(grid, given->key, HW_F64, given == &problem->conductivity, &self->field));
    if (given->uses[TIME]) return HW_OK;
    double range[2];
    HW_TRY(fill_cells(given, &problem->shape, HW_MEAN_ARITHMETIC, cuts, self->field, range));
    if (given->dataset) HW_TRY(hw_field_checksum(self->field, &self->checksum));
    self->least = range[0];
    self->most = range[1];
    if (range[0] < range[1]) return HW_OK;
    hw_field_destroy(self->field);
    self->field = NULL;
    return HW_OK;
}

hw_status material_fill(const heat_problem *problem, hw_grid *grid, grid_material *self)
{
    self->conductivity.least = self->conductivity.most = problem->conductivity.value;
    if (problem->conductivity.dataset) HW_TRY(fill(problem, &problem->conductivity, NULL, grid, &self->conductivity));
    if (quantity_is_integrated(&problem->conductivity)) HW_TRY(find_cuts(problem, grid, self));
    HW_TRY(
        fill(problem, &problem->capacity, problem->scheme == SCHEME_STEADY ? NULL : self->cuts, grid, &self->capacity));
    return fill(problem, &problem->source, self->cuts, grid, &self->source);
}

/* The least conductivity keeps the ghost cell's offset large, and so loses least of the inflow to rounding. */
double material_flux_conductance(const heat_problem *problem, const grid_material *self, int axis)
{
    if (problem->scheme != SCHEME_EXPLICIT) return 0;
    return self->conductivity.least / (problem->shape.spacing[axis] * problem->shape.spacing[axis]);
}

double material_uniform_limit(const heat_problem *problem, double conductivity, double capacity)
{
    const geometry *shape = &problem->shape;
    const bool lone = shape->cells[0] * shape->cells[1] * shape->cells[2] == 1; /* may have no bound at all */
    double bound = 0;
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double spacing = shape->spacing[axis], inner = conductivity / (spacing * spacing);
        const double low = wall_conductance(&problem->walls[2 * axis], conductivity, spacing);
        const double high = wall_conductance(&problem->walls[2 * axis + 1], conductivity, spacing);
        bound += shape->cells[axis] == 1 && !lone ? low + high : 4 * inner;
    }
    return 2 * capacity / bound;
}

void material_release_faces(grid_material *self)
{
    for (int axis = 0; axis < 3; axis++) {
        hw_field_destroy(self->faces[axis]);
        free(self->sides[axis].data);
        self->faces[axis] = NULL;
        self->sides[axis].data = NULL;
    }
}

void material_release(grid_material *self)
{
    hw_field_destroy(self->conductivity.field);
    cut_cells_destroy(self->cuts);
    hw_field_destroy(self->capacity.field);
    hw_field_destroy(self->source.field);
    material_release_faces(self);
}
