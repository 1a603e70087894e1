#include "diffusion/centre_link.h"

#include <math.h>

enum { CORNERS = 8 };

double link_mean(const centre_link *self, region box, hw_mean mean)
{
    hw_lattice cell = {.cells = {1, 1, 1, 1}};
    for (int axis = 0; axis < 3; axis++) {
        cell.origin[axis] = box.lo[axis];
        cell.spacing[axis] = box.hi[axis] - box.lo[axis];
    }
    return integrand_over(self->conductivity, cell, mean, self->axis);
}

double link_prominence(const centre_link *self, region box)
{
    return self->joining ? link_mean(self, box, HW_MEAN_ARITHMETIC) : 1 / link_mean(self, box, HW_MEAN_HARMONIC);
}

region region_flattened(region box, int axis, double at)
{
    box.lo[axis] = box.hi[axis] = at;
    return box;
}

static region corner_of(region box, int corner)
{
    for (int axis = 0; axis < 3; axis++)
        box = region_flattened(box, axis, (corner >> axis & 1 ? box.hi : box.lo)[axis]);
    return box;
}

bool link_holds_layer(const centre_link *self)
{
    const geometry *shape = self->conductivity->shape;
    const int corners = 1 << shape->dimensions;
    region box = {{0}, {0}};
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double reach = shape->spacing[axis] * (self->joining || axis == self->axis ? 1 : 0.5);
        box.lo[axis] = fmax(self->centre[axis] - reach, geometry_wall(shape, 2 * axis)) + nudge * reach;
        box.hi[axis] = fmin(self->centre[axis] + reach, geometry_wall(shape, 2 * axis + 1)) - nudge * reach;
    }
    double at[CORNERS], way[CORNERS][CORNERS]; /* the worst edge on the best way */
    for (int from = 0; from < corners; from++) {
        const region point = corner_of(box, from);
        const double value = quantity_at(self->conductivity->given, (place){{point.lo[0], point.lo[1], point.lo[2]}});
        at[from] = self->joining ? value : 1 / value;
        for (int to = 0; to < from; to++) {
            region edge = corner_of(box, to);
            for (int axis = 0; axis < 3; axis++) edge.hi[axis] = point.hi[axis];
            way[from][to] = way[to][from] = (from ^ to) & ((from ^ to) - 1) ? INFINITY : link_prominence(self, edge);
        }
        way[from][from] = 0;
    }
    bool parted = false;
    for (int via = 0; via < corners; via++)
        for (int from = 0; from < corners; from++)
            for (int to = 0; to < corners; to++) {
                way[from][to] = fmin(way[from][to], fmax(way[from][via], way[via][to]));
                parted |= via == corners - 1 && way[from][to] > least_contrast * fmax(at[from], at[to]);
            }
    return parted;
}

bool link_sides_differ(const centre_link *self, int axis, double plain)
{
    for (int part = 0; part < 1 << self->conductivity->shape->dimensions; part++) {
        if (part >> axis & 1) continue;
        region box = self->box;
        for (int other = 0; other < 3; other++)
            if (other != axis) (part >> other & 1 ? box.lo : box.hi)[other] = (box.lo[other] + box.hi[other]) / 2;
        const double inset = nudge * (box.hi[axis] - box.lo[axis]);
        if (fabs(link_prominence(self, region_flattened(box, axis, box.lo[axis] + inset)) -
                 link_prominence(self, region_flattened(box, axis, box.hi[axis] - inset))) > plain)
            return true;
    }
    return false;
}
