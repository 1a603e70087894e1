/* The source of explicit steps, with time tiling whatever it is.
 *
 * Its widest products are terms of the update: a field or a number, times a table of factors by step. The stencil
 * engine adds the rest, as boxes of values for each step. */
#ifndef SOLVERS_DIFFUSION_LINEAR_EXPLICIT_SOURCE_H
#define SOLVERS_DIFFUSION_LINEAR_EXPLICIT_SOURCE_H

#include "diffusion/linear/material.h"
#include "diffusion/linear/update.h"
#include "diffusion/readings/balance.h"

typedef struct explicit_source explicit_source;

/** Set the terms that a source which changes with time gives to the update, and return how many of its products that
 *  takes. Local. */
int explicit_source_terms(forcing *given, update_terms *terms);

/** Set the source's part of `terms` and `fields`. Collective, like the rest. The arguments but those two must outlive
 *  the source, which is to be destroyed after a failure too, and after its stencil. */
hw_status explicit_source_create(const heat_problem *problem, const grid_material *material, const time_plan *plan,
                                 hw_grid *grid, update_terms *terms, hw_field *fields[UPDATE_FIELDS],
                                 explicit_source **result);
void explicit_source_destroy(explicit_source *self);

/** Give the source's scalars their values. Local. */
void explicit_source_set_scalars(explicit_source *self, hw_scalar scalars[UPDATE_SCALARS]);

/** Add what the update lacks to the stencil's stage. `gain` is the update's. */
hw_status explicit_source_attach(explicit_source *self, hw_stencil *stencil, hw_field *u, const double *gain);

/** Whether that added anything. Local. */
bool explicit_source_has_boxes(const explicit_source *self);

/** Get ready for steps of one stretch from number `first` on, and cut `steps` to as many as that covers. */
hw_status explicit_source_begin(explicit_source *self, hw_index first, hw_index *steps);

/** Enter the heat of those steps, once they are taken. */
void explicit_source_add_heat(explicit_source *self, hw_index first, hw_index steps, hw_sum increments[INFLOWS]);

#endif
