/* What the regions take up of the body. */
#ifndef SOLVERS_DIFFUSION_OUTLINE_REGION_SIZES_H
#define SOLVERS_DIFFUSION_OUTLINE_REGION_SIZES_H

#include "diffusion/outline/body.h"

/** Turn the problem's powers into sources. Collective, like the next. */
hw_status region_sizes_spread_powers(heat_problem *problem, const body_cells *body);

/** The volume of the body where a condition holds, or 0 if that is rounding. Errors name the quantity's key. */
hw_status region_sizes_measure(const body_cells *body, const quantity *given, expression where, double *volume);

#endif
