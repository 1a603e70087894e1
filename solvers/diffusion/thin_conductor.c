/* link_join: a thin conductor that leaves its lines counts with its whole section at the face. */
#include "diffusion/centre_link.h"
#include "diffusion/conductor_map.h"

#include <math.h>

/* The integral of what the conductivity has above `plain`. */
static double excess(const centre_link *self, region box, double plain)
{
    return (link_prominence(self, box) - plain) * region_size(box);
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
        if (axis == along) continue;
        const region flank = region_flattened(half, axis, side);
        const bool straddles = link_prominence(self, region_flattened(flank, along, at)) > least_contrast * plain;
        if (!straddles && !(excess(self, flank, plain) < section / 1000)) return false;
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

/* Whether the lines through the face, and those around it, keep their materials for a little way on one side. */
static bool meets_face_squarely(const centre_link *self)
{
    const int axis = self->axis;
    const region plane = region_flattened(link_surroundings(self, 1), axis, self->centre[axis]);
    const double along = link_prominence(self, plane);
    bool squarely = false;
    for (int side = 0; side < 2 && !squarely; side++) {
        region slice = plane;
        (side ? slice.hi : slice.lo)[axis] += (2 * side - 1) * (self->box.hi[axis] - self->box.lo[axis]) / 16;
        squarely = self->face_at != side && link_mean(self, slice, HW_MEAN_SERIES) > 0.995 * along &&
                   link_prominence(self, slice) < 1.005 * along;
    }
    return squarely;
}

/* Lines in series are right for a straight conductor, and find its gaps. */
static double joined_value(const centre_link *self, double along, double plain)
{
    if (!meets_face_squarely(self)) return along;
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

/* Whether the conductor near the face has one section all along a cell's length of `axis`, as a wire has and grains
 * have not. Unless that is the link's own axis, it must also drift through the face. */
static bool is_wire_along(const centre_link *self, region box, int axis, double plain)
{
    static const double stations[] = {-0.51, -0.17, 0.19, 0.51};
    double sections[2] = {INFINITY, 0}, behind[2] = {INFINITY, 0};
    for (int which = 0; which < 4; which++) {
        const double at = self->centre[axis] + stations[which] * self->conductivity->shape->spacing[axis];
        region cut = region_flattened(box, axis, fmin(fmax(at, box.lo[axis]), box.hi[axis]));
        const double section = excess(self, cut, plain);
        sections[0] = fmin(sections[0], section);
        sections[1] = fmax(sections[1], section);
        if (!(section > 0 && sections[0] > 0.97 * sections[1])) return false;
        if (axis == self->axis) continue;
        cut.hi[self->axis] = self->centre[self->axis];
        const double part = excess(self, cut, plain);
        behind[0] = fmin(behind[0], part);
        behind[1] = fmax(behind[1], part);
    }
    return axis == self->axis || behind[1] - behind[0] > 0.005 * sections[0];
}

/* A wire passes between the corners of a box without parting them. */
static bool holds_wire(const centre_link *self, double plain)
{
    if (self->conductivity->shape->dimensions < 3) return false;
    const region box = link_surroundings(self, 1.5);
    const double around = region_highest_corner(box, self->conductivity->given);
    for (int axis = 0; axis < 3 && around < least_contrast * plain; axis++)
        if (is_wire_along(self, box, axis, around)) return true;
    return false;
}

/* Whether a conductor that crosses the face goes on for most of a cell on one side of it, or to a wall. */
static bool goes_on(const centre_link *self, region face, int side, double threshold, int budget)
{
    if (self->face_at == side) return true;
    const geometry *shape = self->conductivity->shape;
    region half = link_surroundings(self, 1.5);
    (side ? half.lo : half.hi)[self->axis] = self->centre[self->axis];
    const region plane = region_flattened(half, self->axis, self->centre[self->axis]);
    conductor_map map = conductor_map_create(self->conductivity, half, threshold, budget);
    bool found = false;
    for (int which = 0; which < map.conductor_count && !found; which++) {
        region patch;
        if (!conductor_map_patch(&map, which, face, &patch)) continue;
        conductor_map_patch(&map, which, plane, &patch);
        const region extent = map.extents[which];
        for (int wall = 0; wall < 6; wall++) {
            const int axis = wall / 2;
            const double end = (wall % 2 ? extent.hi : extent.lo)[axis], spacing = shape->spacing[axis];
            const double beyond = fabs(end - (wall % 2 ? patch.hi : patch.lo)[axis]);
            found |= beyond > 0.7 * spacing || (beyond > 0 && fabs(end - geometry_wall(shape, wall)) < 1e-6 * spacing);
        }
    }
    conductor_map_release(&map);
    return found;
}

/* A wire's section tells nothing where it bends or has neighbours, so there it is followed. Grains and the caps of
 * round bodies end at once, on one side or both. A coarse map shows that for most of them. */
static bool follows_wire(const centre_link *self, region face, double along, double plain)
{
    if (self->conductivity->shape->dimensions < 3) return false;
    const double threshold = sqrt(along * plain);
    const region near = region_flattened(link_surroundings(self, 0.75), self->axis, self->centre[self->axis]);
    if (region_highest_corner(near, self->conductivity->given) > threshold) return false;
    for (int budget = 256; budget <= 4096; budget *= 16)
        for (int side = 0; side < 2; side++)
            if (!goes_on(self, face, side, threshold, budget)) return false;
    return true;
}

/* A conductor that covers the face and runs straight on lies across the link, and joins nothing. */
void link_join(const centre_link *self, double *value)
{
    const region face = region_flattened(self->box, self->axis, self->centre[self->axis]);
    const double along = link_prominence(self, face);
    if (!(along > least_contrast * *value)) return;
    const bool layer = link_holds_layer(self);
    const double plain = link_mean(self, face, HW_MEAN_HARMONIC);
    if (along > least_contrast * plain) {
        if (layer || holds_wire(self, plain) || follows_wire(self, face, along, plain))
            *value = fmax(*value, joined_value(self, along, plain));
        return;
    }
    for (int axis = 0; layer && axis < self->conductivity->shape->dimensions; axis++)
        if (axis != self->axis && link_sides_differ(self, axis, *value)) *value = along;
}
