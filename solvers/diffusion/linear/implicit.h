/* Backward Euler, Crank-Nicolson and the steady state, on the library's steppers and multigrid solver. */
#ifndef SOLVERS_DIFFUSION_LINEAR_IMPLICIT_H
#define SOLVERS_DIFFUSION_LINEAR_IMPLICIT_H

#include "diffusion/inputs/plan.h"
#include "diffusion/linear/material.h"
#include "diffusion/linear/watch.h"
#include "diffusion/readings/balance.h"
#include "diffusion/readings/recorder.h"

#include <halowave/multigrid.h>

typedef struct implicit_scheme implicit_scheme;

/** About how many fields of its own the scheme needs. */
enum { IMPLICIT_FIELDS = 8 };

/** Collective, like the rest. The arguments must outlive the scheme, which is to be destroyed after a failure too. */
hw_status implicit_create(const heat_problem *problem, const grid_material *material, const time_plan *plan,
                          hw_field *u, heat_totals *totals, implicit_scheme **result);
void implicit_destroy(implicit_scheme *self);

/** Take the plan's steps from number `first` on, noting the watched cells. An interrupted step leaves no trace, and
 * `steps` becomes the number that were finished. */
hw_status implicit_advance(implicit_scheme *self, hw_index first, hw_index *steps, watch *watched, recorder *readings,
                           hw_interruption *stop);

/** Replace u with the steady state. An interruption leaves it part of the way there, to go on from later. */
hw_status implicit_settle(implicit_scheme *self, hw_interruption *stop);

#endif
