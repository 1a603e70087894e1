/* Boxes of cells in the user's axes, and arithmetic on views whose values lie in the order of a field's. All calls are
 * local. */
#ifndef SOLVERS_DIFFUSION_CELLS_H
#define SOLVERS_DIFFUSION_CELLS_H

#include "diffusion/axis_order.h"

hw_box cells_in_both(hw_box first, hw_box second);

/** The least box that holds both. Either may be empty. */
hw_box cells_around_both(hw_box first, hw_box second);

void cells_set(const axis_order *order, hw_box cells, double value, const hw_view *into);

/** `values` may be NULL for 1. */
void cells_add(const axis_order *order, hw_box cells, double factor, const hw_view *values, const hw_view *into);

#endif
