/* Work on the cells of arrays, outside any stage. All calls are collective, unless they say otherwise. */
#ifndef SOLVERS_EQUATIONS_ENGINE_CELLS_H
#define SOLVERS_EQUATIONS_ENGINE_CELLS_H

#include "equations/engine/workspace.h"

hw_status cells_copy(workspace *work, int target, int source);
hw_status cells_swap(workspace *work, int first, int second);

/** Widen a range to the values of the cells beside a wall. */
hw_status cells_widen_by_wall(hw_field *field, int face, double range[2]);

/** Uniform in [0, 1), from the seed and the cell alone. */
void cells_randomise(hw_field *field, uint64_t seed);

typedef struct {
    hw_index cell[3];
    double value;
    char place[96]; /**< Such as "x = 0.5, y = 2". */
} cell_finding;

/** The first cell that is not finite, or else the one of the largest size. */
hw_status cells_find_worst(const equation_system *system, hw_field *field, cell_finding *found);

/** Continue a field of doubles beyond the walls, as parabolas. Its halo is at least 2 wide, and has been exchanged. */
hw_status cells_extrapolate(const equation_system *system, hw_field *field, hw_index ghosts);

/** A view's cell at a global index. Local, like the next. */
static inline void *view_cell(const hw_view *view, hw_type type, const hw_index cell[3])
{
    hw_index offset = 0;
    for (int axis = 0; axis < 3; axis++) offset += (cell[axis] - view->owned.lo[axis]) * view->stride[axis];
    return (char *)view->data + offset * hw_type_size(type);
}

static inline double view_value(const hw_view *view, hw_type type, const hw_index cell[3])
{
    return type == HW_F32 ? *(const float *)view_cell(view, type, cell) : *(const double *)view_cell(view, type, cell);
}

#endif
