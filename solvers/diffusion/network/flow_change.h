/* The heat that a Newton correction of u would add to each account, by the derivatives in the matrix. */
#ifndef SOLVERS_DIFFUSION_NETWORK_FLOW_CHANGE_H
#define SOLVERS_DIFFUSION_NETWORK_FLOW_CHANGE_H

#include "diffusion/network/network.h"

/** Add it to `flows`, and leave in `gross` the sum of its sizes on the walls. Call it before u changes. Collective. */
hw_status flow_change_add(const network *net, hw_index substep, hw_field *correction, double flows[MOST_ACCOUNTS],
                          double *gross);

#endif
