/* Cracks that are narrower than the leaves of a conductor map.
 *
 * Boxes follow a slanted crack only down to a share of its length, but a mean along a line finds one of any width. So a
 * leaf whose corners conduct and whose edges do not shows which of the expression's surfaces are a crack's. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_CRACKS_H
#define SOLVERS_DIFFUSION_COMPOSITE_CRACKS_H

#include "diffusion/composite/conductor_map.h"

/** Set `is_cracked` in the undecided leaves that such surfaces may cross, and the map's `crack_cells`. False if there
 *  are none. Local. */
bool cracks_mark(conductor_map *map);

#endif
