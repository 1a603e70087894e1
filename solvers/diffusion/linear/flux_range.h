/* How much of a wall's flux a probe feels. It reads the wall as a steady gradient through the half cell would have it,
 * but a flash is over before there is one, and would read far too hot. So in a very short step the flux is limited to
 * its means over the time that heat takes to cross the half cell: the present such period, and the last. All calls are
 * local. */
#ifndef SOLVERS_DIFFUSION_LINEAR_FLUX_RANGE_H
#define SOLVERS_DIFFUSION_LINEAR_FLUX_RANGE_H

#include "diffusion/linear/material.h"

typedef struct {
    forcing *flux;
    hw_box cell;
    time_span period; /* the one that the means are for */
    double means[2];
} flux_range;

/** For one cell beside a wall. `conductivity` is the cell's, unless an expression gives it. One of zeros may be
 * released. */
hw_status flux_range_create(const heat_problem *problem, const grid_material *material, int face, hw_box cell,
                            double conductivity, const hw_options *options, flux_range *self);
void flux_range_release(flux_range *self);

/** `flux` is what forcing_in_cell gives for the step. */
double flux_range_limit(flux_range *self, time_span step, double flux);

#endif
