/** Points on or between a grid's cells, and receivers, which record a field there after every step. */
#ifndef HALOWAVE_POINTS_H
#define HALOWAVE_POINTS_H

#include <halowave/field.h>

/** A cell's share in point number `point`. */
typedef struct hw_point_weight {
    hw_index point, cell[3];
    double weight;
} hw_point_weight;

/** Give either `positions` or `weights`, the same on every rank. They are copied. */
typedef struct hw_points {
    size_t size;
    hw_index count;
    /** Three numbers for each point, in cells: (2, 5, 0) is the centre of that cell. Between centres the weights are
     *  linear along each axis. A point may lie up to half a cell beyond the outermost centres. There it takes the
     *  nearest cell, unless the axis is periodic. */
    const double *positions;
    /** A point's value is the sum of weight * cell over its entries, in their order. */
    const hw_point_weight *weights;
    hw_index weight_count;
} hw_points;

typedef struct hw_receivers hw_receivers;

/** Collective. */
HW_API hw_status hw_receivers_create(hw_grid *grid, const hw_points *points, hw_receivers **receivers);

/** Destroy the stencils that use them first. Local. */
HW_API void hw_receivers_destroy(hw_receivers *receivers);

/** A row of all the points' values for each step of the latest run, with the same bits on any ranks.
 *
 *  Collective. Valid until the next run. A run takes 8 bytes a step for each point and each of its cells. */
HW_API const double *hw_receivers_read(hw_receivers *receivers);

/** Write the points' values in `field`, as it is now, to `values`. This needs no stencil. Collective. */
HW_API hw_status hw_receivers_sample(hw_receivers *receivers, const hw_field *field, double *values);

#endif
