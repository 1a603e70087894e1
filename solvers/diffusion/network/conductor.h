/* The conductivity along one axis, with each phase's law at a typical value, for finding the links' resistances. */
#ifndef SOLVERS_DIFFUSION_NETWORK_CONDUCTOR_H
#define SOLVERS_DIFFUSION_NETWORK_CONDUCTOR_H

#include "diffusion/inputs/integrand.h"
#include "diffusion/network/equation.h"
#include "diffusion/outline/facets.h"

enum { MOST_PHASES = 40 };

typedef struct {
    const conduction *form;
    const body_cells *body;
    int axis, count;
    double typical[MOST_PHASES]; /**< Of each phase's law. */
    quantity reference;          /**< The conductivity that those give, with its zeros lifted. */
    integrand whole;
    integrand *lowered, *inside; /* by phase, if there are several: with that one's lowered a little; and where it is */
} conductor;

/** `u` is the initial state. Collective. The arguments must outlive it. Release it after a failure too. */
hw_status conductor_create(const conduction *form, const body_cells *body, int axis, hw_field *u, conductor *self);
void conductor_release(conductor *self);

/* The rest are local, and threads may call them at the same time.
 *
 * A mean resistivity along the axis is split among the phases, by how much each affects it. In series that is exact. */

/** For a request's cells, which are packed. Phase p's come `p * stride` after the first's. */
hw_status conductor_split_cells(const conductor *self, hw_means_desc request, hw_index stride);

/** For a lattice of one cell; or where that has no mean, as at a point. */
void conductor_split_box(const conductor *self, hw_lattice box, const double point[VARIABLES],
                         double parts[MOST_PHASES]);
void conductor_split_point(const conductor *self, const double point[VARIABLES], double parts[MOST_PHASES]);

static inline double conductor_total(const conductor *self, const double parts[MOST_PHASES])
{
    double total = 0;
    for (int phase = 0; phase < self->count; phase++) total += parts[phase];
    return total;
}

/** Add `length` times such parts to a constant resistance, and to one for each law, which lie `stride` apart after it.
 *  Laws of maps alone take the cell's `variables`. False if one of those is negative or NaN. */
bool conductor_add(const conductor *self, const double parts[MOST_PHASES], double length,
                   const double variables[VARIABLES], double *constant, double *by_law, hw_index stride);

#endif
