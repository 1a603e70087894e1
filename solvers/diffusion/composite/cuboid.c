#include "diffusion/composite/cuboid.h"

#include <math.h>

cuboid cuboid_flattened(cuboid box, int axis, double at)
{
    box.lo[axis] = box.hi[axis] = at;
    return box;
}

cuboid cuboid_corner(cuboid box, int corner)
{
    for (int axis = 0; axis < 3; axis++)
        box = cuboid_flattened(box, axis, (corner >> axis & 1 ? box.hi : box.lo)[axis]);
    return box;
}

double cuboid_size(cuboid box)
{
    double size = 1;
    for (int axis = 0; axis < 3; axis++) size *= box.hi[axis] > box.lo[axis] ? box.hi[axis] - box.lo[axis] : 1;
    return size;
}

cuboid cuboid_hull(cuboid first, cuboid second)
{
    for (int axis = 0; axis < 3; axis++) {
        first.lo[axis] = fmin(first.lo[axis], second.lo[axis]);
        first.hi[axis] = fmax(first.hi[axis], second.hi[axis]);
    }
    return first;
}

cuboid cuboid_around(const geometry *shape, const double centre[3], double cells)
{
    cuboid box = {{0}, {0}};
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double reach = shape->spacing[axis] * cells;
        box.lo[axis] = fmax(centre[axis] - reach, geometry_wall(shape, 2 * axis)) + perturbation * reach;
        box.hi[axis] = fmin(centre[axis] + reach, geometry_wall(shape, 2 * axis + 1)) - perturbation * reach;
    }
    return box;
}

double cuboid_highest_corner(cuboid box, const quantity *given)
{
    int flat = 0;
    for (int axis = 0; axis < 3; axis++) flat |= (box.lo[axis] == box.hi[axis]) << axis;
    double highest = 0;
    for (int corner = 0; corner < 8; corner++)
        if (!(corner & flat)) highest = fmax(highest, cuboid_value(cuboid_corner(box, corner), given));
    return highest;
}

hw_lattice cuboid_lattice(cuboid box)
{
    hw_lattice cell = {.cells = {1, 1, 1, 1}};
    for (int axis = 0; axis < 3; axis++) {
        cell.origin[axis] = box.lo[axis];
        cell.spacing[axis] = box.hi[axis] - box.lo[axis];
    }
    return cell;
}

cuboid cuboid_side(cuboid box, int face)
{
    return cuboid_flattened(box, face / 2, (face % 2 ? box.hi : box.lo)[face / 2]);
}

bool cuboids_in_line(const geometry *shape, cuboid first, cuboid second, int along)
{
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double apart = fabs(first.lo[axis] - second.lo[axis]) + fabs(first.hi[axis] - second.hi[axis]);
        if (axis != along && apart > shape->spacing[axis] / 50) return false;
    }
    return true;
}
