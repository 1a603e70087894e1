/* hypot(x, y) = 1 and x^2 + y^2 = 1 are one surface, but their tangents at a point beside it differ. The gap between
 * those would part two bodies that touch. So a surface that the piece has already been compared with keeps its
 * plane. */
#include "outline/pieces.h"

enum { ITERATIONS = 14 };

/* Flat surfaces that coincide have tangents closer than the first, in the cell, and a point closer than the second. */
static const double near_planes = 0.25, same_point = 1e-10;

static double argument_at(hw_outline *outline, const hwi_surface *surface, const double point[3])
{
    const int *operands = surface->term->operands;
    hwi_formula_value(surface->formula, point, outline->values);
    outline->work += surface->formula->count;
    const double a = outline->values[operands[0]], b = outline->values[operands[1]];
    return hwi_switch_argument(surface->term, (hwi_interval){a, a}, (hwi_interval){b, b}).lo;
}

/* A point of the true surface, from the cell's centre along the tangent's normal. */
static void find_point(hw_outline *outline, const hwi_surface *surface, double point[3])
{
    const hwi_cuboid *box = &outline->pieces->box;
    const double *normal = surface->tangent.normal;
    hwi_cuboid_measure(box, point);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        const double step =
            (argument_at(outline, surface, point) - surface->threshold) / hwi_vector_dot(normal, normal);
        for (int axis = 0; axis < 3; axis++) point[axis] -= step * normal[axis] * hwi_cuboid_width(box, axis);
    }
}

static bool is_near_threshold(const hwi_surface *surface, double value, double error)
{
    const hwi_interval branches = hwi_surface_branches(surface, value, error);
    return isfinite(value) && branches.lo < branches.hi;
}

/* Two planes coincide if they are within the roundings of both. */
static bool adopt_plane(hw_outline *outline, hwi_surface *surface, const hwi_surface *earlier)
{
    const hwi_plane *own = &surface->tangent, *other = &earlier->tangent;
    const double ratio = hwi_vector_dot(own->normal, other->normal) / hwi_vector_dot(other->normal, other->normal);
    hwi_plane plane = {.offset = ratio * (other->offset - earlier->threshold),
                       .tolerance = own->tolerance + fabs(ratio) * other->tolerance};
    double difference = 0;
    for (int axis = 0; axis < 3; axis++) {
        plane.normal[axis] = ratio * other->normal[axis];
        difference += fabs(plane.normal[axis] - own->normal[axis]);
    }
    const bool is_curved = surface->term->is_curved || earlier->term->is_curved;
    double value = own->offset - plane.offset,
           error = is_curved ? near_planes * hwi_plane_steepness(own) : plane.tolerance;
    if (!(difference < error) || !is_near_threshold(surface, value, error)) return false;
    if (is_curved) {
        double point[3];
        find_point(outline, earlier, point);
        value = argument_at(outline, surface, point);
        error = same_point * hwi_plane_steepness(own) + plane.tolerance;
        if (!is_near_threshold(surface, value, error)) return false;
    }
    plane.offset += hwi_switch_threshold(surface->term, hwi_surface_second(surface),
                                         hwi_surface_branches(surface, value, error).lo);
    surface->tangent = plane;
    return true;
}

void hwi_surface_join_earlier(hw_outline *outline, hwi_surface *surface)
{
    for (const hwi_surface *earlier = surface->earlier; earlier; earlier = earlier->earlier, outline->work++)
        if (adopt_plane(outline, surface, earlier)) return;
}
