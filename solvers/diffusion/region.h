/* Boxes in space. One may be flat, down to a face, a line or a point. */
#ifndef SOLVERS_DIFFUSION_REGION_H
#define SOLVERS_DIFFUSION_REGION_H

#include "diffusion/quantity.h"

/** Faces and corners move by this share of a cell, off the round numbers where interfaces tend to be. */
static const double nudge = 0x1p-30;

typedef struct {
    double lo[3], hi[3];
} region;

region region_flattened(region box, int axis, double at);
region region_corner(region box, int corner);
region region_side(region box, int face);
region region_hull(region first, region second);

/** Its volume, area or length. */
double region_size(region box);

/** The part of the grid within so many cells of a point. */
region region_around(const geometry *shape, const double centre[3], double cells);

/** The greatest of a positive quantity at the corners. */
double region_highest_corner(region box, const quantity *given);

/** A lattice of one cell, at t = 0. */
hw_lattice region_lattice(region box);

/** Whether two boxes cover the same lines along an axis, to a small part of a cell. */
bool regions_in_line(const geometry *shape, region first, region second, int along);

static inline bool regions_touch(const region *first, const region *second)
{
    for (int axis = 0; axis < 3; axis++)
        if (first->lo[axis] > second->hi[axis] || second->lo[axis] > first->hi[axis]) return false;
    return true;
}

#endif
