/* Boxes in space. One may be flat, down to a face, a line or a point. */
#ifndef SOLVERS_DIFFUSION_REGION_H
#define SOLVERS_DIFFUSION_REGION_H

#include "diffusion/quantity.h"

/** Faces and corners are moved by this fraction of a cell, because material interfaces often lie exactly on them. */
static const double perturbation = 0x1p-30;

typedef struct {
    double lo[3], hi[3];
} region;

region region_flattened(region box, int axis, double at);
region region_corner(region box, int corner);
region region_side(region box, int face);
region region_hull(region first, region second);

/** Its volume, area or length. */
double region_size(region box);

/** The part of the grid within `cells` of a point. */
region region_around(const geometry *shape, const double centre[3], double cells);

/** A quantity at the low corner, at t = 0. */
static inline double region_value(region point, const quantity *given)
{
    return quantity_at(given, (place){{point.lo[0], point.lo[1], point.lo[2]}});
}

/** The greatest of a positive quantity at the corners. */
double region_highest_corner(region box, const quantity *given);

/** A lattice of one cell, at t = 0. */
hw_lattice region_lattice(region box);

/** Whether two boxes have the same cross-section normal to `along`, to 1/50 of a cell. */
bool regions_in_line(const geometry *shape, region first, region second, int along);

static inline bool regions_touch(const region *first, const region *second)
{
    for (int axis = 0; axis < 3; axis++)
        if (first->lo[axis] > second->hi[axis] || second->lo[axis] > first->hi[axis]) return false;
    return true;
}

#endif
