#include "diffusion/centre_link.h"

#include <math.h>

enum { CORNERS = 8 };

double link_mean(const centre_link *self, region box, hw_mean mean)
{
    return integrand_over(self->conductivity, region_lattice(box), mean, self->axis);
}

double link_prominence(const centre_link *self, region box)
{
    return self->joining ? link_mean(self, box, HW_MEAN_ARITHMETIC) : 1 / link_mean(self, box, HW_MEAN_HARMONIC);
}

double link_conductivity_at(const centre_link *self, region point)
{
    return quantity_at(self->conductivity->given, (place){{point.lo[0], point.lo[1], point.lo[2]}});
}

region link_surroundings(const centre_link *self, double cells)
{
    const geometry *shape = self->conductivity->shape;
    const region wide = region_around(shape, self->centre, cells);
    if (self->joining) return wide;
    region box = region_around(shape, self->centre, cells / 2);
    box.lo[self->axis] = wide.lo[self->axis];
    box.hi[self->axis] = wide.hi[self->axis];
    return box;
}

static double prominence_at(const centre_link *self, region point)
{
    const double value = link_conductivity_at(self, point);
    return self->joining ? value : 1 / value;
}

/* A strand can join two corners diagonally. Samples will do, where what surrounds it is thick enough to hold a corner.
 */
static bool is_clear(const centre_link *self, region from, region to, double plain)
{
    enum { SAMPLES = 16 };
    for (int sample = 1; sample < SAMPLES; sample++) {
        region point = from;
        for (int axis = 0; axis < 3; axis++) point.lo[axis] += (to.lo[axis] - from.lo[axis]) * sample / SAMPLES;
        if (prominence_at(self, point) > plain) return false;
    }
    return true;
}

bool link_holds_layer(const centre_link *self)
{
    const int corners = 1 << self->conductivity->shape->dimensions;
    const region box = link_surroundings(self, 1);
    double worst = 0, at[CORNERS], way[CORNERS][CORNERS]; /* the worst edge on the best way */
    for (int from = 0; from < corners; from++) {
        const region point = region_corner(box, from);
        worst = fmax(worst, at[from] = prominence_at(self, point));
        for (int to = 0; to < from; to++) {
            region edge = region_corner(box, to);
            for (int axis = 0; axis < 3; axis++) edge.hi[axis] = point.hi[axis];
            way[from][to] = way[to][from] = (from ^ to) & ((from ^ to) - 1) ? INFINITY : link_prominence(self, edge);
        }
        way[from][from] = 0;
    }
    for (int via = 0; via < corners; via++)
        for (int from = 0; from < corners; from++)
            for (int to = 0; to < corners; to++)
                way[from][to] = fmin(way[from][to], fmax(way[from][via], way[via][to]));
    for (int from = 0; from < corners; from++)
        for (int to = 0; to < from; to++) {
            const double plain = least_contrast * fmax(at[from], at[to]);
            const bool thick = way[from][to] <= least_contrast * worst;
            if (way[from][to] > plain &&
                !(thick && is_clear(self, region_corner(box, from), region_corner(box, to), plain)))
                return true;
        }
    return false;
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
