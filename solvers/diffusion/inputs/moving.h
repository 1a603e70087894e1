/* What is left of a source or of a wall's value beside its products, such as a laser's spot. All calls are local. */
#ifndef SOLVERS_DIFFUSION_INPUTS_MOVING_H
#define SOLVERS_DIFFUSION_INPUTS_MOVING_H

#include "diffusion/inputs/product.h"

/** Takes means a box at a time. `open` gives a view of a box, to whose values they are then added. */
typedef struct {
    hw_status (*open)(void *context, hw_box box, hw_view *view);
    void *context;
} box_sink;

/** A sink that adds to one view. */
box_sink box_sink_into(hw_view *view);

typedef struct {
    const input_site *site;
    integrand formula;
    hw_footprint *footprint;
} moving_input;

/** The arguments must outlive it. One of zeros may be released, and so may one that failed. */
hw_status moving_create(const input_site *site, const hw_expression *formula, const hw_options *options,
                        moving_input *self);
void moving_release(moving_input *self);

/** Add its means over a step, in those parts of `cells` where it is not negligible. The step has no blend. */
hw_status moving_add(moving_input *self, time_span when, hw_box cells, box_sink sink);

#endif
