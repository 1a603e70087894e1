/* Gaps narrower than a cell, between a thin conductor and another.
 *
 * A cell has one value of u, so it short-circuits whatever conductors it carries. That is right for layers that run
 * side by side through the same faces, and a straight conductor's own gaps are in series along its links. Any other
 * such gap is lost, so the grid is refused if the gap resists enough to matter. */
#ifndef SOLVERS_DIFFUSION_NARROW_GAPS_H
#define SOLVERS_DIFFUSION_NARROW_GAPS_H

#include "diffusion/thin_cells.h"

/** Local. */
hw_status narrow_gaps_refuse(const thin_cells *self);

#endif
