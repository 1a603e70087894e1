/* Gaps narrower than a cell, between a thin conductor and another conductor.
 *
 * A cell has one value of u, so it short-circuits all the conductors in it. That is right for parallel layers that
 * cross the same faces, and the gaps in a straight conductor are in series along its links. The grid cannot represent
 * any other such gap. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_NARROW_GAPS_H
#define SOLVERS_DIFFUSION_COMPOSITE_NARROW_GAPS_H

#include "diffusion/composite/thin_cells.h"

/** Fail if such a gap has a significant resistance, and name the grid that would resolve it. Local. */
hw_status narrow_gaps_check(const thin_cells *self);

#endif
