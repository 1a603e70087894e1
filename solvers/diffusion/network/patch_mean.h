/* The mean of a wall's value over a slanted facet, which is taken as the patch of its plane that lies in its cell. */
#ifndef SOLVERS_DIFFUSION_NETWORK_PATCH_MEAN_H
#define SOLVERS_DIFFUSION_NETWORK_PATCH_MEAN_H

#include "diffusion/inputs/integrand.h"
#include "diffusion/outline/facets.h"

/** Differences below this mean nothing, beside the value's spread over the whole grid in the middle of a span. */
double patch_negligible(const integrand *of, double start, double length);

/** `middle` is the facet's middle and the span of time, and `value` the mean there, which stands unless the value
 *  varies steeply over the patch. The facet's place is in grid coordinates. */
double patch_mean(const integrand *of, const facet *piece, hw_lattice middle, double value, double negligible);

#endif
