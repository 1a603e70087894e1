/* The source from one implicit step to the next, where it changes with time. */
#ifndef SOLVERS_DIFFUSION_LINEAR_HEATING_H
#define SOLVERS_DIFFUSION_LINEAR_HEATING_H

#include "diffusion/linear/material.h"
#include "diffusion/readings/balance.h"

typedef struct {
    const heat_problem *problem;
    const grid_material *material;
    MPI_Comm comm;
    int rank;
    forcing *source;      /**< NULL if it does not change. */
    double uniform;       /**< Its value, where the material has no field for it. */
    double factor, total; /* of the field as it stands */
} heating;

/** The arguments must outlive it. Release it after a failure too. Local. */
hw_status heating_create(const heat_problem *problem, const grid_material *material, const hw_grid *grid,
                         heating *self);
void heating_release(heating *self);

/** Make the material's source field, or else `uniform`, the mean over a step, and enter its heat. Collective. */
hw_status heating_set(heating *self, time_span when, hw_sum increments[INFLOWS]);

#endif
