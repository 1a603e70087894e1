/* The fields /flux_x, /flux_y and /flux_z: the heat that flows through a unit of area at each cell. */
#ifndef SOLVERS_DIFFUSION_NETWORK_FLUX_H
#define SOLVERS_DIFFUSION_NETWORK_FLUX_H

#include "diffusion/network/network.h"

/** The network of a `network_scheme`. Local. */
network *network_of_scheme(void *scheme);

/** Set the fields, by axis, from the network's u at a time. Each has the mean of what crosses a cell's two faces,
 *  walls included, and NaN outside the body. Collective. */
hw_status flux_measure(network *net, double time, hw_field *const fluxes[3]);

#endif
