/* A cell has one value of u, so it would join the two sides of a gap in the body that runs through it. */
#ifndef SOLVERS_DIFFUSION_OUTLINE_GAPS_H
#define SOLVERS_DIFFUSION_OUTLINE_GAPS_H

#include "diffusion/outline/body.h"

/** Refuse such a gap. A small hole, or the tip of a notch, does little harm and is allowed. Collective. */
hw_status gaps_check(const body_cells *body);

#endif
