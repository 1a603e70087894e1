#include "diffusion/composite/centre_link.h"

#include <math.h>

enum { CORNERS = 8 };

double link_mean(const centre_link *self, cuboid box, hw_mean mean)
{
    return integrand_over(self->conductivity, cuboid_lattice(box), mean, self->axis);
}

double link_layer_mean(const centre_link *self, cuboid box)
{
    return self->is_conductor ? link_mean(self, box, HW_MEAN_ARITHMETIC) : 1 / link_mean(self, box, HW_MEAN_HARMONIC);
}

cuboid link_window(const centre_link *self, double cells)
{
    const geometry *shape = self->conductivity->shape;
    const cuboid wide = cuboid_around(shape, self->centre, cells);
    if (self->is_conductor) return wide;
    cuboid box = cuboid_around(shape, self->centre, cells / 2);
    box.lo[self->axis] = wide.lo[self->axis];
    box.hi[self->axis] = wide.hi[self->axis];
    return box;
}

static double layer_value_at(const centre_link *self, cuboid point)
{
    const double value = cuboid_value(point, self->conductivity->given);
    return self->is_conductor ? value : 1 / value;
}

/* Whether the straight line between two corners avoids the layer, as a diagonal strand may. Sampling is enough,
 * because the caller has found the layer thick enough to contain a corner. */
static bool avoids_layer(const centre_link *self, cuboid from, cuboid to, double background)
{
    enum { SAMPLES = 16 };
    for (int sample = 1; sample < SAMPLES; sample++) {
        cuboid point = from;
        for (int axis = 0; axis < 3; axis++) point.lo[axis] += (to.lo[axis] - from.lo[axis]) * sample / SAMPLES;
        if (layer_value_at(self, point) > background) return false;
    }
    return true;
}

/* Floyd-Warshall on the edges of the box, for the path whose largest layer mean is least. */
bool link_holds_layer(const centre_link *self)
{
    const int corners = 1 << self->conductivity->shape->dimensions;
    const cuboid box = link_window(self, 1);
    double worst = 0, at[CORNERS], path[CORNERS][CORNERS]; /* the largest edge on the minimax path */
    for (int from = 0; from < corners; from++) {
        const cuboid point = cuboid_corner(box, from);
        worst = fmax(worst, at[from] = layer_value_at(self, point));
        for (int to = 0; to < from; to++) {
            cuboid edge = cuboid_corner(box, to);
            for (int axis = 0; axis < 3; axis++) edge.hi[axis] = point.hi[axis];
            path[from][to] = path[to][from] = (from ^ to) & ((from ^ to) - 1) ? INFINITY : link_layer_mean(self, edge);
        }
        path[from][from] = 0;
    }
    for (int via = 0; via < corners; via++)
        for (int from = 0; from < corners; from++)
            for (int to = 0; to < corners; to++)
                path[from][to] = fmin(path[from][to], fmax(path[from][via], path[via][to]));
    for (int from = 0; from < corners; from++)
        for (int to = 0; to < from; to++) {
            const double background = least_contrast * fmax(at[from], at[to]);
            const bool thick = path[from][to] <= least_contrast * worst;
            if (path[from][to] > background &&
                !(thick && avoids_layer(self, cuboid_corner(box, from), cuboid_corner(box, to), background)))
                return true;
        }
    return false;
}

bool link_sides_differ(const centre_link *self, int axis, double background)
{
    for (int part = 0; part < 1 << self->conductivity->shape->dimensions; part++) {
        if (part >> axis & 1) continue;
        cuboid box = self->box;
        for (int other = 0; other < 3; other++)
            if (other != axis) (part >> other & 1 ? box.lo : box.hi)[other] = (box.lo[other] + box.hi[other]) / 2;
        const double inset = perturbation * (box.hi[axis] - box.lo[axis]);
        if (fabs(link_layer_mean(self, cuboid_flattened(box, axis, box.lo[axis] + inset)) -
                 link_layer_mean(self, cuboid_flattened(box, axis, box.hi[axis] - inset))) > background)
            return true;
    }
    return false;
}
