/* link_correct_conductor: a thin conductor that is not parallel to the link counts with its whole cross-section at the
 * face. */
#include "diffusion/composite/centre_link.h"
#include "diffusion/composite/conductor_map.h"

#include <math.h>

/* The integral of the conductivity minus `background`. */
static double excess(const centre_link *self, cuboid box, double background)
{
    return (link_layer_mean(self, box) - background) * cuboid_size(box);
}

/* Whether the conductor that crosses the face is parallel to the axis through one half of the link, or ends in it.
 * The box is shrunk around its cross-section at the face, and must keep 90% of the half's excess conductivity. */
static bool runs_straight(const centre_link *self, cuboid half, double background)
{
    const int along = self->axis, dimensions = self->conductivity->shape->dimensions;
    const double at = self->centre[along], section = excess(self, cuboid_flattened(half, along, at), background);
    for (int face = 0; face < 2 * dimensions; face++) {
        const int axis = face / 2;
        const double side =
            self->centre[axis] + (face % 2 - 0.5) * (1 - perturbation) * (half.hi[axis] - half.lo[axis]);
        if (axis == along) continue;
        const cuboid side_plane = cuboid_flattened(half, axis, side);
        const bool straddles =
            link_layer_mean(self, cuboid_flattened(side_plane, along, at)) > least_contrast * background;
        if (!straddles && !(excess(self, side_plane, background) < section / 1000)) return false;
    }
    const double all = excess(self, half, background);
    for (int axis = 0; axis < dimensions; axis++)
        for (double step = (half.hi[axis] - half.lo[axis]) / 2;
             axis != along && 64 * step > half.hi[axis] - half.lo[axis]; step /= 2) {
            for (int side = 0; side < 2; side++) {
                cuboid rest = half;
                (side ? rest.hi : rest.lo)[axis] += side ? -step : step;
                if (rest.lo[axis] < rest.hi[axis] &&
                    excess(self, cuboid_flattened(rest, along, at), background) > 0.98 * section)
                    half = rest;
            }
            if (!(excess(self, half, background) > 0.9 * all)) return false;
        }
    return true;
}

/* Whether the material at and around the face is constant along the axis for 1/16 of the link, on either side. */
static bool is_normal_to_face(const centre_link *self)
{
    const int axis = self->axis;
    const cuboid plane = cuboid_flattened(link_window(self, 1), axis, self->centre[axis]);
    const double along = link_layer_mean(self, plane);
    bool is_normal = false;
    for (int side = 0; side < 2 && !is_normal; side++) {
        cuboid slice = plane;
        (side ? slice.hi : slice.lo)[axis] += (2 * side - 1) * (self->box.hi[axis] - self->box.lo[axis]) / 16;
        is_normal = self->face_at != side && link_mean(self, slice, HW_MEAN_SERIES) > 0.995 * along &&
                    link_layer_mean(self, slice) < 1.005 * along;
    }
    return is_normal;
}

/* A straight half keeps its series mean, which includes any gaps. Any other takes the mean over the face, `along`. */
static double corrected_value(const centre_link *self, double along, double background)
{
    if (!is_normal_to_face(self)) return along;
    double resistance = 0;
    for (int side = 0; side < 2; side++) {
        cuboid half = self->box;
        (side ? half.lo : half.hi)[self->axis] = self->centre[self->axis];
        const double share = side ? 1 - self->face_at : self->face_at;
        if (share > 0)
            resistance +=
                share / (runs_straight(self, half, background) ? link_mean(self, half, HW_MEAN_SERIES) : along);
    }
    return 1 / resistance;
}

/* Whether the conductor near the face has a constant cross-section over a cell's length of `axis`: true of a wire,
 * false of grains. Along an axis other than the link's, it must also be slanted so as to cross the face. */
static bool is_wire_along(const centre_link *self, cuboid box, int axis, double background)
{
    static const double offsets[] = {-0.51, -0.17, 0.19, 0.51};
    double sections[2] = {INFINITY, 0}, behind[2] = {INFINITY, 0};
    for (int which = 0; which < 4; which++) {
        const double at = self->centre[axis] + offsets[which] * self->conductivity->shape->spacing[axis];
        cuboid cut = cuboid_flattened(box, axis, fmin(fmax(at, box.lo[axis]), box.hi[axis]));
        const double section = excess(self, cut, background);
        sections[0] = fmin(sections[0], section);
        sections[1] = fmax(sections[1], section);
        if (!(section > 0 && sections[0] > 0.97 * sections[1])) return false;
        if (axis == self->axis) continue;
        cut.hi[self->axis] = self->centre[self->axis];
        const double part = excess(self, cut, background);
        behind[0] = fmin(behind[0], part);
        behind[1] = fmax(behind[1], part);
    }
    return axis == self->axis || behind[1] - behind[0] > 0.005 * sections[0];
}

/* In 3D, a wire can pass through a box without separating its corners, so link_holds_layer misses it. */
static bool holds_wire(const centre_link *self, double background)
{
    if (self->conductivity->shape->dimensions < 3) return false;
    const cuboid box = link_window(self, 1.5);
    const double around = cuboid_highest_corner(box, self->conductivity->given);
    for (int axis = 0; axis < 3 && around < least_contrast * background; axis++)
        if (is_wire_along(self, box, axis, around)) return true;
    return false;
}

/* Whether a conductor that crosses the face continues for most of a cell on one side of it, or reaches a wall. */
static bool continues(const centre_link *self, cuboid face, int side, double threshold, int budget)
{
    if (self->face_at == side) return true;
    const geometry *shape = self->conductivity->shape;
    cuboid half = link_window(self, 1.5);
    (side ? half.lo : half.hi)[self->axis] = self->centre[self->axis];
    const cuboid plane = cuboid_flattened(half, self->axis, self->centre[self->axis]);
    conductor_map map = conductor_map_create(self->conductivity, half, threshold, budget);
    bool found = false;
    for (int which = 0; which < map.conductor_count && !found; which++) {
        cuboid patch;
        if (!conductor_map_patch(&map, which, face, &patch)) continue;
        conductor_map_patch(&map, which, plane, &patch);
        const cuboid extent = map.extents[which];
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

/* The cross-section test fails where a wire bends or has neighbours, so trace it on both sides of the face. Grains and
 * the caps of round bodies do not continue. A coarse map rejects most of them cheaply, so it is tried first. */
static bool traces_wire(const centre_link *self, cuboid face, double along, double background)
{
    if (self->conductivity->shape->dimensions < 3) return false;
    const double threshold = sqrt(along * background);
    const cuboid near = cuboid_flattened(link_window(self, 0.75), self->axis, self->centre[self->axis]);
    if (cuboid_highest_corner(near, self->conductivity->given) > threshold) return false;
    for (int budget = 256; budget <= 4096; budget *= 16)
        for (int side = 0; side < 2; side++)
            if (!continues(self, face, side, threshold, budget)) return false;
    return true;
}

/* A conductor that covers the whole face and is not slanted lies across the link, and needs no correction. */
void link_correct_conductor(const centre_link *self, double *value)
{
    const cuboid face = cuboid_flattened(self->box, self->axis, self->centre[self->axis]);
    const double along = link_layer_mean(self, face);
    if (!(along > least_contrast * *value)) return;
    const bool layer = link_holds_layer(self);
    const double background = link_mean(self, face, HW_MEAN_HARMONIC);
    if (along > least_contrast * background) {
        if (layer || holds_wire(self, background) || traces_wire(self, face, along, background))
            *value = fmax(*value, corrected_value(self, along, background));
        return;
    }
    for (int axis = 0; layer && axis < self->conductivity->shape->dimensions; axis++)
        if (axis != self->axis && link_sides_differ(self, axis, *value)) *value = along;
}
