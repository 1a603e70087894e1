/** Sources: values that differ from step to step, and are added to a stage's output inside time tiling.
 *
 *  A source's function is called on the calling thread, ahead of each round of steps. It may be called more than once
 *  for a step, and for another rank's cells, so its values must depend on the step and the cell alone. If it fails on
 *  any rank, hw_stencil_run takes the steps before that one and then fails with its status and message. */
#ifndef HALOWAVE_SOURCE_H
#define HALOWAVE_SOURCE_H

#include <halowave/points.h>
#include <halowave/reduction.h>

/** Write the amplitude of each point in `step`. */
typedef hw_status hw_amplitude_function(void *context, hw_index step, double *amplitudes);

typedef struct hw_source_boxes hw_source_boxes;

/** Call hw_source_add_box for the parts of `cells` where the source is not 0 in `step`. `cells` lies inside the grid.
 *  Where the boxes are large, rounds are cut short to bound their memory. */
typedef hw_status hw_source_function(void *context, hw_index step, hw_box cells, hw_source_boxes *boxes);

/** Get room for the values of `box`, x fastest, to be filled before the next call. They start as zeros.
 *  The box lies within the function's `cells`. Boxes that overlap are added in turn. Local. */
HW_API hw_status hw_source_add_box(hw_source_boxes *boxes, hw_box box, double **values);

/** Each cell whose value is not 0 gains (factor * value) * scale. Give `points` and `amplitudes`, or `boxes`. */
typedef struct hw_source {
    size_t size;
    const hw_points *points; /**< Each of a point's cells has the value weight * amplitude. */
    hw_amplitude_function *amplitudes;
    hw_source_function *boxes;
    void *context;
    const double *factor;    /**< Not copied, and may change between runs. NULL stands for 1. */
    hw_field *scale;         /**< Optional: doubles or floats that the stage does not write, such as 1 / capacity. */
    hw_reduction *reduction; /**< Optional: takes factor * value, wherever the value is not 0. */
} hw_source;

#endif
