/* Forward Euler, as one time-tiled stencil. Sources and walls take their means over each step. */
#ifndef SOLVERS_DIFFUSION_LINEAR_EXPLICIT_H
#define SOLVERS_DIFFUSION_LINEAR_EXPLICIT_H

#include "diffusion/inputs/plan.h"
#include "diffusion/linear/material.h"
#include "diffusion/linear/watch.h"
#include "diffusion/readings/balance.h"
#include "diffusion/readings/recorder.h"

typedef struct explicit_scheme explicit_scheme;

/** How many fields of its own the scheme needs. */
enum { EXPLICIT_FIELDS = 1 };

/** Set the wall rules of `u` and allocate all that stepping needs. Collective, like the rest. The arguments must
 *  outlive the scheme, which is to be destroyed after a failure too. */
hw_status explicit_create(const heat_problem *problem, const grid_material *material, const time_plan *plan,
                          hw_field *u, heat_totals *totals, watch *watched, recorder *readings,
                          explicit_scheme **result);
void explicit_destroy(explicit_scheme *self);

/** Take the plan's steps from number `first` on, add their heat to the totals, and record the watched cells.
 *  The watch must have room for these steps. */
hw_status explicit_advance(explicit_scheme *self, hw_index first, hw_index steps);

/** Multiples of this many steps are the fastest. Local. */
hw_index explicit_stride(const explicit_scheme *self);

/** Compile into the cache what a run may need beyond the kernels that the program was built with. Local, and needs no
 *  MPI. */
hw_status explicit_cache_kernels(const heat_problem *problem, const hw_options *options);

#endif
