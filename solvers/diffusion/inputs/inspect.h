/* The check that every cell of a field holds a value that its quantity allows. */
#ifndef SOLVERS_DIFFUSION_INPUTS_INSPECT_H
#define SOLVERS_DIFFUSION_INPUTS_INSPECT_H

#include "diffusion/inputs/rows.h"
#include "diffusion/problem/quantity.h"

/** Flush subnormal numbers, and refuse the first cell that is not allowed. `range`, which may be NULL, becomes the
 * least and the greatest. With `fractions`, a cell that holds none of the body is set to 0 and not counted, and one
 * that holds a part may be 0. Collective. */
hw_status inspect_cells(const quantity *given, const geometry *shape, hw_field *fractions, hw_field *field,
                        double range[2]);

/** A cell's position in file order, which is below 2^48, so that a double holds it; and back. */
double inspect_position(const geometry *shape, const hw_index cell[3]);
void inspect_cell_at(const geometry *shape, double position, hw_index cell[3]);

#endif
