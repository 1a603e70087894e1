/* A problem's sources and walls, as the callbacks of the library's multigrid solver. */
#ifndef SOLVERS_DIFFUSION_LINEAR_LOAD_H
#define SOLVERS_DIFFUSION_LINEAR_LOAD_H

#include "diffusion/linear/heating.h"

#include <halowave/multigrid.h>

typedef struct {
    const heat_problem *problem;
    const grid_material *material;
    const time_plan *plan;
    hw_sum increments[INFLOWS]; /**< The source's heat in the step that is being taken. */
    heating source;
    forcing *walls[6];
} load;

/** Collective. The arguments must outlive the load. Release it after a failure too. */
hw_status load_create(const heat_problem *problem, const grid_material *material, const time_plan *plan,
                      const hw_grid *grid, load *self);
void load_release(load *self);

/** The condition on one of the user's faces, with a callback that gives its means. Local. */
hw_condition load_condition(load *self, int face);

/** Add the mean of the source to b, and enter its heat. Collective. */
hw_status load_add_source(load *self, const hw_interval *when, const hw_view *b);

#endif
