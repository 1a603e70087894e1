/* link_correct_insulator: a thin insulator between two centres counts with its resistance along the line that joins
 * them. */
#include "diffusion/composite/centre_link.h"

#include <math.h>

/* Detects the tip of a coating, which may separate no corners. Both centres must have a resistivity below `background`,
 * every detour by a side of the link must cross the insulator, and one must cross it in an end plane. */
static bool separates_centres(const centre_link *self, cuboid line, double background)
{
    const int along = self->axis;
    const double inset = perturbation * (line.hi[along] - line.lo[along]),
                 ends[2] = {line.lo[along] + inset, line.hi[along] - inset};
    for (int end = 0; end < 2; end++)
        if (!(1 / cuboid_value(cuboid_flattened(line, along, ends[end]), self->conductivity->given) < background))
            return false;
    bool leaves_by_end = false;
    for (int face = 0; face < 2 * self->conductivity->shape->dimensions; face++) {
        const int axis = face / 2;
        if (axis == along) continue;
        const double side =
            line.lo[axis] + (face % 2 - 0.5) * (1 - perturbation) * (self->box.hi[axis] - self->box.lo[axis]);
        cuboid half = line;
        (face % 2 ? half.hi : half.lo)[axis] = side;
        const bool in_end =
            fmax(link_layer_mean(self, cuboid_flattened(half, along, ends[0])),
                 link_layer_mean(self, cuboid_flattened(half, along, ends[1]))) > least_contrast * background;
        if (!in_end && !(link_layer_mean(self, cuboid_flattened(line, axis, side)) > least_contrast * background))
            return false;
        leaves_by_end |= in_end;
    }
    return leaves_by_end;
}

/* If the link's two ends are alike, what conducts beside the line is a hole in the insulator or a conductor along it.
 * The value is then only capped, at what the link can gain from its neighbours' halves. */
void link_correct_insulator(const centre_link *self, double *value)
{
    cuboid line = self->box;
    for (int axis = 0; axis < 3; axis++)
        if (axis != self->axis) line = cuboid_flattened(line, axis, self->centre[axis]);
    const double across = link_layer_mean(self, line), widest = 1 << (self->conductivity->shape->dimensions - 1);
    if (!(across * *value > least_contrast)) return;
    const bool separated = separates_centres(self, line, 1 / *value);
    if (!separated && !link_holds_layer(self)) return;
    *value = separated || link_sides_differ(self, self->axis, 1 / *value)
                 ? 1 / across
                 : fmin(*value, widest * link_mean(self, self->box, HW_MEAN_SERIES));
}
