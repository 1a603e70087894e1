/* Where the cells of a block and its ghosts lie in an array. Pure geometry. */
#ifndef HWI_LAYOUT_H
#define HWI_LAYOUT_H

#include "core/box.h"

enum { HWI_LONGEST_3D_ROW = 512 }; /* of a tile, in cells */

typedef struct {
    hw_box extent;      /* the cells that the array holds */
    hw_index stride[3]; /* in cells */
    hw_index origin;    /* the offset that cell (0, 0, 0) would have */
    hw_index cell_bytes, bytes;
} hwi_layout;

/* No padding, as in a message. */
hwi_layout hwi_layout_dense(hw_box extent, hw_index cell_bytes);

/* Every row's first owned cell starts a cache line, and nearby rows and planes fall in different cache sets.
 *
 * That holds for each size of cell in `cell_sizes`, the bitwise or of sizes in bytes, which includes `cell_bytes`.
 * The strides and the origin do not depend on `cell_bytes`, so one offset in cells serves arrays of all those sizes. */
hwi_layout hwi_layout_padded(hw_box owned, const hw_index ghosts[3], hw_index cell_bytes, hw_index cell_sizes);

/* In bytes from the start of the array. */
static inline hw_index hwi_layout_offset(const hwi_layout *layout, const hw_index index[3])
{
    return (layout->origin + index[0] + index[1] * layout->stride[1] + index[2] * layout->stride[2]) *
           layout->cell_bytes;
}

void hwi_copy_box(hw_box box, char *to, const hwi_layout *to_layout, const char *from, const hwi_layout *from_layout);

#endif
