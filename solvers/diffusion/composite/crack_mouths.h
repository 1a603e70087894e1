/* Where a crack across a thick conductor reaches a slanted side, one cell may hold a corner of each part, and its faces
 * may join the two. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_CRACK_MOUTHS_H
#define SOLVERS_DIFFUSION_COMPOSITE_CRACK_MOUTHS_H

#include "diffusion/composite/thin_cells.h"

/** Leave such a cell joined to one part, and give its faces to the other the crack's resistance. Collective. The result
 *  does not depend on the ranks. */
void crack_mouths_open(const thin_cells *self);

#endif
