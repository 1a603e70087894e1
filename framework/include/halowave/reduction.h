/** Exact sums, minima and maxima, taken inside a stencil's tiles. Ranks, threads and tiling never change a bit.
 *
 *  A reduction takes one value for each cell and step from each stage output, source or wall flow that names it.
 *  Every hw_stencil_run starts it afresh. */
#ifndef HALOWAVE_REDUCTION_H
#define HALOWAVE_REDUCTION_H

#include <halowave/field.h>
#include <halowave/sum.h>

typedef struct hw_reduction hw_reduction;

enum {
    HW_REDUCE_SUM = 1,
    HW_REDUCE_EXTREMES = 2,
    HW_REDUCE_EACH_STEP = 4 /**< Keep a result for each step, instead of one for the run. */
};

/** What was not asked for, or had no values, is 0, +inf and -inf. A NaN among the values makes the rest NaN.
 *  Values of every type count as doubles. */
typedef struct hw_reduced {
    double sum, min, max;
} hw_reduced;

/** Collective. */
HW_API hw_status hw_reduction_create(hw_grid *grid, int64_t flags, hw_reduction **reduction);

/** Destroy the stencils that use it first. Local. */
HW_API void hw_reduction_destroy(hw_reduction *reduction);

/** The results of the latest run of a stencil that has the reduction: one, or one for each of its steps. Before any
 *  such step there is one, with no values. Valid until the next run. Collective. */
HW_API const hw_reduced *hw_reduction_read(hw_reduction *reduction);

/** Add this rank's part of the sum over the whole of the latest run to `sum`, with no rounding. Local. */
HW_API void hw_reduction_add_to(hw_reduction *reduction, hw_sum *sum);

/** The flow into each cell beside a wall: (factor * (ghost - cell)) * weight, in double precision. */
typedef struct hw_wall_flow {
    size_t size;
    hw_field *field; /**< Of doubles or floats, like `weights`. */
    int64_t face;    /**< An hw_face. */
    hw_reduction *reduction;
    const double *factor; /**< Not copied, and may change between runs. NULL stands for 1. */
    /** Optional: a weight on the low face of each cell. That of a high wall is in the ghost cell, as under
     *  HW_BOUNDARY_STORED. */
    hw_field *weights;
    const hw_box *cells; /**< Optional: only the cells in this box count. It is copied. */
} hw_wall_flow;

#endif
