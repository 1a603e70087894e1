/* A network's stages as stencils, each made when it is first run. */
#ifndef SOLVERS_DIFFUSION_NETWORK_STAGE_H
#define SOLVERS_DIFFUSION_NETWORK_STAGE_H

#include "diffusion/network/network.h"

#include <halowave/stencil.h>

/** Make a stage unless it exists, so that more visitors can be added to its stencil, which may be NULL. Collective,
 * like the next. */
hw_status stage_need(network *net, stage_kind kind, hw_stencil **stencil);

/** Run it for prepared substeps. One that has the rate adds the heat of the walls and the source to the network's
 *  increments: by the tables' weights, or for STAGE_RATE as it is. */
hw_status stage_run(network *net, stage_kind kind, hw_index first, hw_index count);

/** The substeps between its halo exchanges; 1 if it has not run. Local. */
hw_index stage_depth(const network *net, stage_kind kind);

void stage_destroy(stage *self);

/** Compile into the cache the stages that a run of the problem may need. Local, and needs no MPI. */
hw_status stage_cache(const heat_problem *problem, const hw_options *options);

#endif
