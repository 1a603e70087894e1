/* Putting a rank's pieces of an array into the order of the file, as a view of MPI-IO demands. Local, and without MPI.
 *
 * The pieces come out as boxes, each of which ends before the next begins. A piece that has no other beside it comes
 * out whole, and pieces side by side come out a row at a time. */
#ifndef HWI_OUTPUT_MERGE_H
#define HWI_OUTPUT_MERGE_H

#include "core/box.h"

#include <halowave/output.h>

typedef struct {
    const hw_piece *piece;
    hw_index at[3], place; /* The next cell, and its number in the array. */
} hwi_cursor;

typedef struct {
    hw_index step[3]; /* From one cell's number to the next, along each axis. */
    hwi_cursor *heap; /* Of the pieces that have cells left, with the least place first. */
    hw_index count;
} hwi_merge;

/* `heap` has room for `count` cursors. */
hwi_merge hwi_merge_start(const hw_index shape[3], const hw_piece *pieces, hw_index count, hwi_cursor *heap);

/* Take a box of 1 to `most_cells` cells from the piece of heap[0]. The merge is over when its count is 0. */
hw_box hwi_merge_next(hwi_merge *merge, hw_index most_cells);

#endif
