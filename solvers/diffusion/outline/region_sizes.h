/* What the regions take up of the body: for their powers, and to refuse keys that hold nowhere. */
#ifndef SOLVERS_DIFFUSION_OUTLINE_REGION_SIZES_H
#define SOLVERS_DIFFUSION_OUTLINE_REGION_SIZES_H

#include "diffusion/outline/body.h"

/** Turn the problem's powers into sources. Collective, like the next. */
hw_status region_sizes_spread_powers(heat_problem *problem, const body_cells *body);

/** Refuse a region's conductivity that holds nowhere, and a default capacity that is left beside a real material's. */
hw_status region_sizes_check(const body_cells *body);

#endif
