/* Boxes in space. One may be flat, down to a face, a line or a point. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_CUBOID_H
#define SOLVERS_DIFFUSION_COMPOSITE_CUBOID_H

#include "diffusion/problem/quantity.h"

/** Faces and corners are moved by this fraction of a cell, because material interfaces often lie exactly on them. */
static const double perturbation = 0x1p-30;

typedef struct {
    double lo[3], hi[3];
} cuboid;

cuboid cuboid_flattened(cuboid box, int axis, double at);
cuboid cuboid_corner(cuboid box, int corner);
cuboid cuboid_side(cuboid box, int face);
cuboid cuboid_hull(cuboid first, cuboid second);

/** Its volume, area or length. */
double cuboid_size(cuboid box);

/** The part of the grid within `cells` of a point. */
cuboid cuboid_around(const geometry *shape, const double centre[3], double cells);

/** A quantity at the low corner, at t = 0. */
static inline double cuboid_value(cuboid point, const quantity *given)
{
    return quantity_at(given, (place){{point.lo[0], point.lo[1], point.lo[2]}});
}

/** The greatest of a positive quantity at the corners. */
double cuboid_highest_corner(cuboid box, const quantity *given);

/** A lattice of one cell, at t = 0. */
hw_lattice cuboid_lattice(cuboid box);

/** Whether two boxes have the same cross-section normal to `along`, to 1/50 of a cell. */
bool cuboids_in_line(const geometry *shape, cuboid first, cuboid second, int along);

static inline bool cuboids_touch(const cuboid *first, const cuboid *second)
{
    for (int axis = 0; axis < 3; axis++)
        if (first->lo[axis] > second->hi[axis] || second->lo[axis] > first->hi[axis]) return false;
    return true;
}

#endif
