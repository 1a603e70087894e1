/* Dead ends: thin conductors that are continuous in the material, but broken on the grid.
 *
 * Each link is tested alone, and may miss a slanted conductor where it bends or meets a thick body. So the conductor
 * is traced from each cell that carries it, through the faces that it crosses. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_DEAD_ENDS_H
#define SOLVERS_DIFFUSION_COMPOSITE_DEAD_ENDS_H

#include "diffusion/composite/thin_cells.h"

/** Raise the conductivity of those faces, and update the list. Collective. The result does not depend on the ranks. */
hw_status dead_ends_connect(thin_cells *self);

#endif
