/* Dividing a cell into pieces. Each switch's argument is taken as its tangent at the cell's centre, so that a surface
 * is the same plane in every piece. */
#include "outline/pieces.h"

#include <float.h>
#include <stdlib.h>

/* A curved surface counts as a plane if its normal turns by less than the first of these in the cell, if it strays from
 * the plane by less than the second times the whole box, and if that moves less than the third of any face. */
static const double most_turn = 0.1, most_offset = 1e-4, most_face_error = 2e-4;

enum { KEPT_SURFACES = 8 }; /* of a piece, for those after them to coincide with */

void hwi_pieces_destroy(hwi_pieces *pieces)
{
    if (!pieces) return;
    free(pieces->vertices.items);
    free(pieces->polygons.items);
    free(pieces->nodes.items);
    free(pieces);
}

static hwi_slopes argument_slopes(const hwi_term *term, const hwi_slopes *all)
{
    const hwi_slopes *a = &all[term->operands[0]], *b = &all[term->operands[1]];
    double weights[2];
    hwi_switch_weights(term, weights);
    hwi_slopes slopes = {.value = hwi_switch_argument(term, a->value, b->value),
                         .size = hwi_times(weights[0], a->size) + hwi_times(fabs(weights[1]), b->size)};
    for (int axis = 0; axis < 3; axis++)
        slopes.gradient[axis] = hwi_switch_argument(term, a->gradient[axis], b->gradient[axis]);
    return slopes;
}

/* At a singular point, slopes that are not finite count as 0. */
static hwi_plane find_tangent(const hw_outline *outline, const hwi_term *term)
{
    const hwi_slopes slopes = argument_slopes(term, outline->centre_slopes);
    hwi_plane plane = {.offset = slopes.value.lo, .tolerance = isfinite(slopes.size) ? slopes.size : 0};
    for (int axis = 0; axis < 3; axis++) {
        plane.normal[axis] = hwi_middle(slopes.gradient[axis]) * hwi_cuboid_width(&outline->pieces->box, axis);
        if (!isfinite(plane.normal[axis])) plane.normal[axis] = 0;
        plane.tolerance += fabs(plane.normal[axis]);
    }
    plane.tolerance *= 4 * DBL_EPSILON;
    return plane;
}

/* Whether taking the tangent, from which the argument strays by `error`, keeps the areas on a face of the whole box. */
static bool keeps_face(const hw_outline *outline, const hwi_surface *curved, double error, int face)
{
    const hwi_cuboid *box = &outline->pieces->box;
    const double *normal = curved->tangent.normal;
    double share = 1, spread = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (axis == face / 2) continue;
        share *= hwi_cuboid_width(box, axis) / hwi_cuboid_width(&outline->box, axis);
        spread += fabs(normal[axis]);
    }
    const double middle = curved->tangent.offset + normal[face / 2] * (face % 2 - 0.5), reach = spread / 2 + 4 * error;
    const hwi_interval crossed = hwi_surface_branches(curved, middle, reach);
    return crossed.lo == crossed.hi || share * hwi_lesser(error / spread, 1) <= most_face_error;
}

/* An axis to halve, or -1 if the surface is flat enough. */
static int find_bend(const hw_outline *outline, const hwi_surface *curved, const hwi_slopes *slopes)
{
    const hwi_cuboid *box = &outline->pieces->box;
    double change = 0, rise = 0, whole_rise = 0;
    for (int axis = 0; axis < 3; axis++) {
        change += hwi_width(slopes->gradient[axis]) * hwi_cuboid_width(box, axis);
        rise += hwi_mignitude(slopes->gradient[axis]) * hwi_cuboid_width(box, axis);
        whole_rise += hwi_mignitude(slopes->gradient[axis]) * hwi_cuboid_width(&outline->box, axis);
    }
    if (change == 0) return -1;
    const double error = change / 8;
    bool flat = change <= most_turn * rise && error <= most_offset * whole_rise;
    for (int face = 0; flat && face < 6; face++)
        flat = !hwi_outline_touches(outline, box, face) || keeps_face(outline, curved, error, face);
    if (flat && hwi_slopes_turn(slopes, curved->term->axes) <= most_turn) return -1;
    return hwi_slopes_worst_axis(slopes, box, curved->term->axes, flat);
}

/* Like find_bend, after narrowing the switch's branches. No axis that is too thin to halve counts. */
static int inspect_curved(const hw_outline *outline, const hwi_surface *curved)
{
    const hwi_cuboid *box = &outline->pieces->box;
    hwi_slopes slopes = argument_slopes(curved->term, outline->slopes);
    const hwi_interval range = hwi_slopes_range(&slopes, box, curved->tangent.offset);
    curved->term->branches = hwi_switch_branches(curved->term, hwi_surface_second(curved), range);
    for (int axis = 0; axis < 3; axis++) {
        const double least = hwi_mignitude(slopes.gradient[axis]);
        if (hwi_outline_is_too_thin(outline, box, axis)) slopes.gradient[axis] = (hwi_interval){least, least};
    }
    return find_bend(outline, curved, &slopes);
}

/* Leave a switch the branches that its tangent takes both in the piece and away from the faces of the whole box. */
static void narrow_branches(hw_outline *outline, int node, const hwi_surface *flat)
{
    const hwi_cuboid *box = &outline->pieces->box, inside = hwi_outline_inside(outline, *box);
    const hwi_plane *plane = &flat->tangent;
    hwi_interval in_box = {plane->offset, plane->offset};
    for (int axis = 0; axis < 3; axis++) {
        const double width = hwi_cuboid_width(box, axis);
        const hwi_interval along = {(inside.lo[axis] - box->lo[axis]) / width - 0.5,
                                    (inside.hi[axis] - box->hi[axis]) / width + 0.5};
        in_box = hwi_sum(in_box, hwi_scaled(along, plane->normal[axis]));
    }
    const hwi_interval extent = hwi_piece_extent(outline, node, plane);
    const double margin = hwi_lesser(plane->tolerance, hwi_width(extent) / 2);
    const hwi_interval reached = hwi_between(extent.lo + margin, extent.hi - margin);
    flat->term->branches = hwi_switch_branches(flat->term, hwi_surface_second(flat), hwi_confined(reached, in_box));
}

static void bound_terms(hw_outline *outline, const hwi_formula *formula, bool must_settle)
{
    const hwi_cuboid *box = &outline->pieces->box;
    double centre[3];
    hwi_cuboid_measure(box, centre);
    const hwi_cuboid point = hwi_cuboid_at(centre);
    hwi_formula_slopes(formula, &point, outline->centre_slopes);
    bool any_curved = false;
    for (int i = 0; i < formula->count; i++) any_curved |= formula->items[i].is_open && formula->items[i].is_curved;
    if (any_curved && !must_settle) hwi_formula_slopes(formula, box, outline->slopes);
    outline->work += HWI_WORK_OF_SLOPES * (1 + any_curved) * formula->count;
}

/* Returns false if none of the thresholds that are left is near the cell. */
static bool find_threshold(hwi_surface *surface)
{
    const hwi_interval near =
        hwi_surface_branches(surface, surface->tangent.offset, hwi_plane_steepness(&surface->tangent));
    surface->threshold =
        hwi_switch_threshold(surface->term, hwi_surface_second(surface), floor(hwi_middle(near) - 0.25));
    return near.lo < near.hi;
}

/* Narrow the branches of the open switches. Unless one of them is left with a single branch, so that the formula should
 * first be simplified, `chosen` gets one to split the piece by. Returns an axis to halve if one is too curved, or -1.
 */
static int survey(hw_outline *outline, int node, const hwi_formula *formula, bool must_settle, hwi_surface *chosen)
{
    hwi_surface kept[KEPT_SURFACES];
    const hwi_surface *const ancestors = chosen->earlier;
    bool any_decided = false;
    int axis = -1, count = 0;
    bound_terms(outline, formula, must_settle);
    for (hwi_term *term = formula->items; term < formula->items + formula->count; term++) {
        if (!term->is_open) continue;
        hwi_surface next = {formula, term, count ? &kept[count - 1] : ancestors,
                            .tangent = find_tangent(outline, term)};
        const bool is_near = find_threshold(&next);
        const int bend = term->is_curved && !must_settle ? inspect_curved(outline, &next) : -1;
        if (bend < 0) {
            if (is_near) hwi_surface_join_earlier(outline, &next);
            if (is_near && count < KEPT_SURFACES) kept[count++] = next;
            narrow_branches(outline, node, &next);
        }
        if (axis < 0) axis = bend;
        any_decided |= term->branches.lo == term->branches.hi;
        if (!chosen->term) *chosen = next;
    }
    chosen->earlier = ancestors;
    if (any_decided) chosen->term = NULL;
    return any_decided ? -1 : axis;
}

/* formulas[depth] is the label in the piece. Returns an axis to halve, or -1. */
static int divide(hw_outline *outline, int node, int depth, const hwi_surface *ancestors, bool must_settle)
{
    hwi_pieces *pieces = outline->pieces;
    const hwi_formula *formula = &outline->formulas[depth];
    hwi_surface chosen = {.earlier = ancestors};
    while (!chosen.term) {
        pieces->nodes.items[node].label = hwi_formula_result(formula)->value.lo;
        if (hwi_term_is_number(hwi_formula_result(formula)) || pieces->nodes.items[node].faces.count == 0) return -1;
        const int axis = survey(outline, node, formula, must_settle, &chosen);
        if (axis >= 0) return axis;
        if (!chosen.term && !hwi_outline_narrow(outline, formula, &pieces->box, depth)) return -1;
    }
    const hwi_interval branches = chosen.term->branches;
    const double middle = hwi_switch_middle(chosen.term);
    if (pieces->nodes.count > 2 * HWI_MOST_PIECES || !isfinite(middle)) hwi_outline_overflow(outline);
    chosen.threshold = hwi_switch_threshold(chosen.term, hwi_surface_second(&chosen), middle);
    hwi_plane plane = chosen.tangent;
    plane.offset -= chosen.threshold;
    hwi_piece_split(outline, node, &plane);
    int axis = -1;
    for (int side = 0; side < 2 && axis < 0; side++) {
        chosen.term->branches = hwi_branches_beside(branches, middle, side);
        if (!hwi_outline_narrow(outline, formula, &pieces->box, depth + 1)) break;
        axis = divide(outline, pieces->nodes.items[node].children[side], depth + 1, &chosen, must_settle);
    }
    return axis;
}

int hwi_pieces_cut(hw_outline *outline, const hwi_cuboid *box, bool must_settle)
{
    if (!outline->pieces && !(outline->pieces = calloc(1, sizeof *outline->pieces)))
        outline->status = hwi_out_of_memory("an outline");
    else
        hwi_pieces_start(outline, box);
    const int axis = outline->status == HW_OK ? divide(outline, HWI_ROOT_PIECE, 0, NULL, must_settle) : -1;
    if (axis >= 0) return axis;
    if (outline->status == HW_OK) hwi_pieces_tally(outline);
    return HWI_SETTLED;
}
