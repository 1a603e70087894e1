/* With one curved function as a fourth coordinate, its levels and the planes along the axes divide a cell into
 * *blocks*: boxes in four dimensions, each with one label. */
#ifndef HWI_OUTLINE_BLOCKS_H
#define HWI_OUTLINE_BLOCKS_H

#include "outline/outline.h"

enum { HWI_FUNCTION_AXIS = 3, HWI_KEPT_MEASURES = 16 };

typedef struct {
    double lo[4], hi[4], label;
} hwi_block;

typedef struct {
    hwi_cuboid box;
    double level;
    hw_part sides[2];
} hwi_kept_measure;

typedef struct hwi_blocks {
    HWI_LIST(hwi_block) list;
    HWI_LIST(double) cuts[4]; /* by coordinate */

    /* The function, as in hwi_argument. It has no terms until a switch needs it. */
    hwi_formula function;
    int origins[2];
    double ratio;

    /* The blocks on both sides of a level need the same integrals. */
    hwi_kept_measure measures[HWI_KEPT_MEASURES];
    int measure_count;
} hwi_blocks;

static inline hwi_cuboid hwi_block_box(const hwi_block *block)
{
    return (hwi_cuboid){{block->lo[0], block->lo[1], block->lo[2]}, {block->hi[0], block->hi[1], block->hi[2]}};
}

/* block_tally.c */
void hwi_blocks_tally(hw_outline *outline);

#endif
