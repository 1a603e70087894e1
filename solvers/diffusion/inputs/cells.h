/* Boxes of cells in the user's axes, and arithmetic on views whose values lie in the order of a field's. All calls are
 * local. */
#ifndef SOLVERS_DIFFUSION_INPUTS_CELLS_H
#define SOLVERS_DIFFUSION_INPUTS_CELLS_H

#include "diffusion/problem/axis_order.h"

static inline bool cells_hold(hw_box cells, const hw_index at[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (at[axis] < cells.lo[axis] || at[axis] >= cells.hi[axis]) return false;
    return true;
}

/** Whether `outer` holds all of `inner`. */
bool cells_enclose(hw_box outer, hw_box inner);

hw_box cells_in_both(hw_box first, hw_box second);

/** The least box that holds both. Either may be empty. */
hw_box cells_around_both(hw_box first, hw_box second);

/** Set the cells to `factor` times `values`, or add that. `values` may be NULL for 1. */
void cells_set(const axis_order *order, hw_box cells, double factor, const hw_view *values, const hw_view *into);
void cells_add(const axis_order *order, hw_box cells, double factor, const hw_view *values, const hw_view *into);

#endif
