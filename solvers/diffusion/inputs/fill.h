/* Fields of a quantity's values in the cells. All calls are collective, flush subnormal numbers, and refuse a value
 * that is not allowed. */
#ifndef SOLVERS_DIFFUSION_INPUTS_FILL_H
#define SOLVERS_DIFFUSION_INPUTS_FILL_H

#include "diffusion/linear/material.h"

/** A dataset as it is, or an expression's `mean` at t = 0, apportioned unless `cuts` is NULL. `range` becomes the least
 * and the greatest. */
hw_status fill_cells(const quantity *given, const geometry *shape, hw_mean mean, cut_cells *cuts, hw_field *field,
                     double range[2]);

/** An expression keeps its values at the centres where the grid resolves it. A cell with a jump gets its mean, weighted
 *  by capacity, and if there is a narrow peak, all cells get theirs. Either way the body has the heat that it should.
 */
hw_status fill_initial_state(const heat_problem *problem, const grid_material *material, hw_field *u);

#endif
