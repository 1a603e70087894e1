/* link_join: a thin conductor that leaves its lines counts with its whole section at the face. */
#include "diffusion/centre_link.h"

#include <math.h>

static double size_of(region box)
{
    double size = 1;
    for (int axis = 0; axis < 3; axis++) size *= box.hi[axis] > box.lo[axis] ? box.hi[axis] - box.lo[axis] : 1;
    return size;
}

/* The integral of what the conductivity has above `plain`. */
static double excess(const centre_link *self, region box, double plain)
{
    return (link_prominence(self, box) - plain) * size_of(box);
}

/* Whether the conductor that crosses the face stays on the same lines through one half of the link, or just ends. The
 * face is trimmed down to the conductor, for as long as what lies behind it is nearly all that the half holds. */
static bool runs_straight(const centre_link *self, region half, double plain)
{
    const int along = self->axis, dimensions = self->conductivity->shape->dimensions;
    const double at = self->centre[along], section = excess(self, region_flattened(half, along, at), plain);
    for (int face = 0; face < 2 * dimensions; face++) {
        const int axis = face / 2;
        const double side = self->centre[axis] + (face % 2 - 0.5) * (1 - nudge) * (half.hi[axis] - half.lo[axis]);
        if (axis != along && !(excess(self, region_flattened(half, axis, side), plain) < section / 4)) return false;
    }
    const double all = excess(self, half, plain);
    for (int axis = 0; axis < dimensions; axis++)
        for (double step = (half.hi[axis] - half.lo[axis]) / 2;
             axis != along && 64 * step > half.hi[axis] - half.lo[axis]; step /= 2) {
            for (int side = 0; side < 2; side++) {
                region rest = half;
                (side ? rest.hi : rest.lo)[axis] += side ? -step : step;
                if (rest.lo[axis] < rest.hi[axis] &&
                    excess(self, region_flattened(rest, along, at), plain) > 0.98 * section)
                    half = rest;
            }
            if (!(excess(self, half, plain) > 0.9 * all)) return false;
        }
    return true;
}

/* Lines in series are right for a straight conductor, and find its gaps. */
static double joined_value(const centre_link *self, double along, double plain)
{
    double resistance = 0;
    for (int side = 0; side < 2; side++) {
        region half = self->box;
        (side ? half.lo : half.hi)[self->axis] = self->centre[self->axis];
        const double share = side ? 1 - self->face_at : self->face_at;
        if (share > 0)
            resistance += share / (runs_straight(self, half, plain) ? link_mean(self, half, HW_MEAN_SERIES) : along);
    }
    return 1 / resistance;
}

/* A conductor that covers the face and runs straight on lies across the link, and joins nothing. */
void link_join(const centre_link *self, double *value)
{
    const region face = region_flattened(self->box, self->axis, self->centre[self->axis]);
    const double along = link_prominence(self, face);
    if (!(along > least_contrast * *value) || !link_holds_layer(self)) return;
    const double plain = link_mean(self, face, HW_MEAN_HARMONIC);
    if (along > least_contrast * plain) {
        *value = fmax(*value, joined_value(self, along, plain));
        return;
    }
    for (int axis = 0; axis < self->conductivity->shape->dimensions; axis++)
        if (axis != self->axis && link_sides_differ(self, axis, *value)) *value = along;
}
