#include "diffusion/region.h"

#include <math.h>

region region_flattened(region box, int axis, double at)
{
    box.lo[axis] = box.hi[axis] = at;
    return box;
}

region region_corner(region box, int corner)
{
    for (int axis = 0; axis < 3; axis++)
        box = region_flattened(box, axis, (corner >> axis & 1 ? box.hi : box.lo)[axis]);
    return box;
}

double region_size(region box)
{
    double size = 1;
    for (int axis = 0; axis < 3; axis++) size *= box.hi[axis] > box.lo[axis] ? box.hi[axis] - box.lo[axis] : 1;
    return size;
}

region region_hull(region first, region second)
{
    for (int axis = 0; axis < 3; axis++) {
        first.lo[axis] = fmin(first.lo[axis], second.lo[axis]);
        first.hi[axis] = fmax(first.hi[axis], second.hi[axis]);
    }
    return first;
}

region region_around(const geometry *shape, const double centre[3], double cells)
{
    region box = {{0}, {0}};
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double reach = shape->spacing[axis] * cells;
        box.lo[axis] = fmax(centre[axis] - reach, geometry_wall(shape, 2 * axis)) + perturbation * reach;
        box.hi[axis] = fmin(centre[axis] + reach, geometry_wall(shape, 2 * axis + 1)) - perturbation * reach;
    }
    return box;
}

double region_highest_corner(region box, const quantity *given)
{
    int flat = 0;
    for (int axis = 0; axis < 3; axis++) flat |= (box.lo[axis] == box.hi[axis]) << axis;
    double highest = 0;
    for (int corner = 0; corner < 8; corner++)
        if (!(corner & flat)) highest = fmax(highest, region_value(region_corner(box, corner), given));
    return highest;
}

hw_lattice region_lattice(region box)
{
    hw_lattice cell = {.cells = {1, 1, 1, 1}};
    for (int axis = 0; axis < 3; axis++) {
        cell.origin[axis] = box.lo[axis];
        cell.spacing[axis] = box.hi[axis] - box.lo[axis];
    }
    return cell;
}

region region_side(region box, int face)
{
    return region_flattened(box, face / 2, (face % 2 ? box.hi : box.lo)[face / 2]);
}

bool regions_in_line(const geometry *shape, region first, region second, int along)
{
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double apart = fabs(first.lo[axis] - second.lo[axis]) + fabs(first.hi[axis] - second.hi[axis]);
        if (axis != along && apart > shape->spacing[axis] / 50) return false;
    }
    return true;
}
