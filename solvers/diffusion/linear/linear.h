/* What `linear_scheme` has beside its methods. */
#ifndef SOLVERS_DIFFUSION_LINEAR_LINEAR_H
#define SOLVERS_DIFFUSION_LINEAR_LINEAR_H

#include "diffusion/scheme.h"

/** For a restart point of 0.1.0, which sampled its inputs: correct the totals, so that the balance so far stays the
 *  same. Collective. */
hw_status linear_take_over_from_sampling(void *scheme);

#endif
