/* Thin conductors that end on the grid, but not in the material.
 *
 * Each link is judged alone, and may miss a slanted conductor where that bends, or meets a thick body. So from each
 * cell that carries a conductor, it is followed through the faces that it truly crosses. */
#ifndef SOLVERS_DIFFUSION_DEAD_ENDS_H
#define SOLVERS_DIFFUSION_DEAD_ENDS_H

#include "diffusion/thin_cells.h"

/** Raise those faces, and bring the list up to date. Collective, with the same result on any ranks. */
hw_status dead_ends_mend(thin_cells *self);

#endif
