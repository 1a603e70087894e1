#include "diffusion/linear/material.h"

#include <stdlib.h>

static bool needs_faces(const heat_problem *problem)
{
    return quantity_varies(&problem->body.conductivity[0]) || quantity_varies(&problem->body.capacity);
}

/* A source that changes with time may keep its profile too. Fields that only cut cells call for are not counted. */
int material_fields(const heat_problem *problem)
{
    return needs_faces(problem) * problem->shape.order.dimensions + quantity_varies(&problem->body.capacity) +
           quantity_varies(&problem->body.source) * (1 + problem->body.source.uses[TIME]);
}

/* Even a uniform value differs from cell to cell once it is apportioned. */
static hw_status fill(const heat_problem *problem, const quantity *given, const fill_site *site, coefficient *self)
{
    self->least = self->most = given->value;
    if (!quantity_varies(given) && !(site->cuts && (given->uses[TIME] || given->value != 0))) return HW_OK;
    if (given->uses[TIME] && problem->scheme == SCHEME_EXPLICIT) return HW_OK;
    HW_TRY(hw_field_create(site->maps->grid, given->key, HW_F64, given == problem->body.conductivity, &self->field));
    if (given->uses[TIME]) return HW_OK;
    double range[2];
    HW_TRY(fill_density(site, given, self->field, range));
    self->least = range[0];
    self->most = range[1];
    if (range[0] < range[1] || (range[0] == 0 && given == problem->body.conductivity)) return HW_OK;
    hw_field_destroy(self->field);
    self->field = NULL;
    return HW_OK;
}

static void find_least_positive(const void *context, const row *next)
{
    (void)context;
    const double *values = next->values[0];
    for (int i = 0; i < next->cells.count; i++)
        if (values[i] > 0) *next->greatest = greater(*next->greatest, -values[i]);
}

static hw_status fill_conductivity(const heat_problem *problem, const fill_site *site, coefficient *self)
{
    HW_TRY(fill(problem, problem->body.conductivity, site, self));
    self->has_zeros = self->least == 0;
    if (!self->has_zeros) return HW_OK;
    row_totals found;
    HW_TRY(rows_each(&(row_pass){&problem->shape.order, find_least_positive, .fields = {self->field}}, &found));
    self->least = isinf(*found.greatest) ? 1 : -*found.greatest;
    self->most = fmax(self->most, self->least);
    return HW_OK;
}

hw_status material_fill(const heat_problem *problem, cell_maps *maps, grid_material *self)
{
    const quantity *conductivity = problem->body.conductivity;
    fill_site site = {&problem->shape, .maps = maps};
    self->conductivity.least = self->conductivity.most = conductivity->value;
    if (conductivity->maps) HW_TRY(fill_conductivity(problem, &site, &self->conductivity));
    if (quantity_is_integrated(conductivity))
        HW_TRY(cut_cells_survey(conductivity, &problem->shape, maps->grid, &self->cuts));
    site.cuts = problem->scheme == SCHEME_STEADY ? NULL : self->cuts;
    HW_TRY(fill(problem, &problem->body.capacity, &site, &self->capacity));
    site.cuts = self->cuts;
    return fill(problem, &problem->body.source, &site, &self->source);
}

hw_status material_forcing(const heat_problem *problem, const grid_material *self, int face, const hw_options *options,
                           forcing **result)
{
    const quantity *given = face == BODY ? &problem->body.source : &problem->walls[face].value;
    cut_cells *cuts = face == BODY || problem->walls[face].kind == WALL_FLUX ? self->cuts : NULL;
    return forcing_create(given, &problem->shape, cuts, face, options, result);
}

hw_status material_source_total(const heat_problem *problem, const grid_material *self, double uniform, double *total)
{
    const hw_index *cells = problem->shape.cells;
    hw_summary summary = {.sum = uniform * (double)(cells[0] * cells[1] * cells[2])};
    if (self->source.field) HW_TRY(hw_field_summarise(self->source.field, &summary));
    *total = summary.sum;
    return HW_OK;
}

static void weigh_by_reciprocals(const void *context, const row *next)
{
    (void)context;
    double heat[SPAN_CELLS];
    for (int i = 0; i < next->cells.count; i++) heat[i] = next->values[0][i] / next->values[1][i];
    hw_sum_add(next->exact, heat, next->cells.count);
}

/* The explicit scheme keeps only the reciprocals of the capacities. */
hw_status material_content(const heat_problem *problem, const grid_material *self, hw_field *u, double sum,
                           double *content)
{
    hw_field *capacities = self->capacity.field;
    *content = self->capacity.least * sum;
    if (!capacities) return HW_OK;
    if (problem->scheme != SCHEME_EXPLICIT) return hw_field_dot(u, capacities, content);
    row_totals found;
    HW_TRY(rows_each(&(row_pass){&problem->shape.order, weigh_by_reciprocals, .fields = {u, capacities}}, &found));
    *content = found.exact;
    return HW_OK;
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
