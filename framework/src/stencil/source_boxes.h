/* The boxes of values that a source's function gives for the steps of a round. No MPI. */
#ifndef HWI_SOURCE_BOXES_H
#define HWI_SOURCE_BOXES_H

#include "core/box.h"

#include <halowave/source.h>

typedef struct {
    hw_box box;     /* in the rank's coordinates, which go on past a periodic axis's ends */
    hw_index start; /* of its values */
    hw_box group;   /* in the first of a group of boxes: what bounds them all */
} hwi_source_box;

/* A step's boxes form groups of this many, so that a tile passes over most of them at once. */
enum { HWI_BOX_GROUP = 32 };

struct hw_source_boxes {
    hwi_source_box *boxes;
    double *values;
    hw_index box_count, box_capacity, value_count, value_capacity;
    hw_index *starts; /* the boxes of step i of the round are those from starts[i] up to starts[i + 1] */

    /* Of the function's present call. */
    hw_index step_start;
    hwi_image image;
};

/* Make room for rounds of `depth` steps. */
hw_status hwi_source_boxes_reserve(hw_source_boxes *boxes, hw_index depth);
void hwi_source_boxes_release(hw_source_boxes *boxes);

/* Ask for the boxes within `region`, in a grid of `cells`. The steps of a round come in order, from 0. */
hw_status hwi_source_boxes_evaluate(hw_source_boxes *boxes, const hw_source *source, const hw_index cells[3],
                                    hw_box region, hw_index step, hw_index round_step);

#endif
