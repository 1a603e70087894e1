/* Which regions lie in each of a box of cells, and for a cell that holds several, the geometry of its parts. */
#ifndef SOLVERS_DIFFUSION_OUTLINE_LABELS_H
#define SOLVERS_DIFFUSION_OUTLINE_LABELS_H

#include "diffusion/inputs/maps.h"

#include <halowave/outline.h>

typedef struct {
    const geometry *shape;
    hw_box box;
    int32_t *entries; /* x fastest: a label plus 1, or below 0 for a cut */
    hw_cut **cuts;
    hw_index cut_count;
} cell_labels;

/** A rank's cells and those beside them. Across a periodic wall their indices lie outside the grid. Local, like the
 *  rest. */
hw_box labels_surround(const cell_maps *maps);

/** `label` is in true coordinates, gives whole numbers from -1, and has its maps loaded. Failures are blamed on `key`.
 *  Release it after a failure too. */
hw_status labels_create(const cell_maps *maps, expression label, hw_box box, const char *key, cell_labels *self);
void labels_release(cell_labels *self);

/** The cell's parts, in true coordinates; or NULL if it has only one, whose label is then given. */
const hw_cut *labels_cut(const cell_labels *self, const hw_index cell[3], int *label);

/** Set is_seen[label] for each label from 0 on that hw_face of some cell, or for BODY in some cell. */
void labels_mark(const cell_labels *self, int face, unsigned char *is_seen);

/** The parts of an hw_face of a cell. `whole` is room for the only one. */
int labels_on_face(const cell_labels *self, const hw_index cell[3], int face, hw_part *whole, const hw_part **parts);

/** The same cell, with its indices inside the grid. */
static inline void labels_wrap(const geometry *shape, const hw_index cell[3], hw_index wrapped[3])
{
    for (int axis = 0; axis < 3; axis++)
        wrapped[axis] = cell[axis] < 0 ? shape->cells[axis] - 1 : cell[axis] < shape->cells[axis] ? cell[axis] : 0;
}

#endif
