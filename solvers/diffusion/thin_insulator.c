/* link_seal: a thin insulator that parts two centres counts as the line between them finds it. */
#include "diffusion/centre_link.h"

#include <math.h>

/* Whether the two centres conduct better than `plain`, and each way between them by a side of the link worse, and one
 * of those ways meets the insulator in an end. That shows the tip of a coating, which may part none of the corners. */
static bool parts_centres(const centre_link *self, region line, double plain)
{
    const int along = self->axis;
    const double inset = nudge * (line.hi[along] - line.lo[along]),
                 ends[2] = {line.lo[along] + inset, line.hi[along] - inset};
    for (int end = 0; end < 2; end++)
        if (!(1 / link_conductivity_at(self, region_flattened(line, along, ends[end])) < plain)) return false;
    bool leaves_by_end = false;
    for (int face = 0; face < 2 * self->conductivity->shape->dimensions; face++) {
        const int axis = face / 2;
        if (axis == along) continue;
        const double side = line.lo[axis] + (face % 2 - 0.5) * (1 - nudge) * (self->box.hi[axis] - self->box.lo[axis]);
        region half = line;
        (face % 2 ? half.hi : half.lo)[axis] = side;
        const bool in_end =
            fmax(link_prominence(self, region_flattened(half, along, ends[0])),
                 link_prominence(self, region_flattened(half, along, ends[1]))) > least_contrast * plain;
        if (!in_end && !(link_prominence(self, region_flattened(line, axis, side)) > least_contrast * plain))
            return false;
        leaves_by_end |= in_end;
    }
    return leaves_by_end;
}

/* With its two ends alike, what conducts beside the line is a hole in the insulator, or a conductor along it. The link
 * may then have gained the halves of those around it, but not a way round the insulator. */
void link_seal(const centre_link *self, double *value)
{
    region line = self->box;
    for (int axis = 0; axis < 3; axis++)
        if (axis != self->axis) line = region_flattened(line, axis, self->centre[axis]);
    const double across = link_prominence(self, line), widest = 1 << (self->conductivity->shape->dimensions - 1);
    if (!(across * *value > least_contrast)) return;
    const bool parted = parts_centres(self, line, 1 / *value);
    if (!parted && !link_holds_layer(self)) return;
    *value = parted || link_sides_differ(self, self->axis, 1 / *value)
                 ? 1 / across
                 : fmin(*value, widest * link_mean(self, self->box, HW_MEAN_SERIES));
}
