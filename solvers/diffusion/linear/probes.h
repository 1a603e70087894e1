/* Values at points, to second order, from the values of the cells around them. */
#ifndef SOLVERS_DIFFUSION_LINEAR_PROBES_H
#define SOLVERS_DIFFUSION_LINEAR_PROBES_H

#include "diffusion/inputs/plan.h"
#include "diffusion/linear/material.h"

typedef struct probes probes;

/** Collective. Call it before material_connect. The arguments must outlive the probes. */
hw_status probes_create(const heat_problem *problem, const hw_grid *grid, const grid_material *material,
                        probes **result);
void probes_destroy(probes *self);

/** The cells that the probes read, some of them perhaps twice. Local. */
typedef struct {
    const hw_index (*at)[3];
    int count;
} cell_list;
cell_list probes_cells(const probes *self);

/** Each probe's value, in its column, once `steps` of the plan's steps are done, from the values then of probes_cells.
 * Local.
 *
 *  A probe on a fixed wall has the wall's value. Any other starts with that of the initial state. */
void probes_evaluate(const probes *self, const time_plan *plan, hw_index steps, const double *cells, double *values);

#endif
