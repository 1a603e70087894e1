/* Arithmetic on boxes of cells. */
#ifndef HWI_BOX_H
#define HWI_BOX_H

#include "core/core.h"

#include <halowave/grid.h>

static inline hw_box hwi_box_intersect(hw_box a, hw_box b)
{
    for (int axis = 0; axis < 3; axis++) {
        a.lo[axis] = hwi_max(a.lo[axis], b.lo[axis]);
        a.hi[axis] = hwi_min(a.hi[axis], b.hi[axis]);
    }
    return a;
}

/* The least box around the cells of both. */
static inline hw_box hwi_box_hull(hw_box a, hw_box b)
{
    if (hw_box_cells(b) == 0) return a;
    if (hw_box_cells(a) == 0) return b;
    for (int axis = 0; axis < 3; axis++) {
        a.lo[axis] = hwi_min(a.lo[axis], b.lo[axis]);
        a.hi[axis] = hwi_max(a.hi[axis], b.hi[axis]);
    }
    return a;
}

/* Widen each axis by its own width, at both ends. */
static inline hw_box hwi_box_widen(hw_box box, const hw_index widths[3])
{
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] -= widths[axis];
        box.hi[axis] += widths[axis];
    }
    return box;
}

static inline bool hwi_box_contains(const hw_box *outer, const hw_box *inner)
{
    bool inside = true;
    for (int axis = 0; axis < 3; axis++)
        inside &= (inner->lo[axis] >= outer->lo[axis]) & (inner->hi[axis] <= outer->hi[axis]);
    return inside;
}

static inline hw_index hwi_box_width(const hw_box *box, int axis)
{
    return box->hi[axis] - box->lo[axis];
}

/* The part of a box that lies in one periodic image of a grid. */
typedef struct {
    hw_box part;    /* in the box's own coordinates */
    hw_box wrapped; /* the same cells inside the grid */
} hwi_image;

/* Call `visit` for each such part of a box that is not empty. */
void hwi_box_each_image(hw_box box, const hw_index cells[3], void (*visit)(void *context, const hwi_image *image),
                        void *context);

#endif
