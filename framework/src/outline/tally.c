/* Adding up pieces into parts and facets. */
#include "outline/outline.h"

#include <string.h>

/* Of a facet's normals: the first, and the farthest from that. */
struct hwi_spread {
    double first[3], farthest[3];
};

/* A little under 60 degrees, so that rounding does not decide for the sides of a hexagon. */
static const double least_cosine = 0.501;

static bool check_label(hw_outline *outline, double label)
{
    return !isnan(label) || hwi_outline_fail(outline, "is not a number (NaN)", "Define it everywhere.");
}

/* The position of the first part whose label is not less. */
static int find_part(const hwi_parts *parts, double label)
{
    int lo = 0;
    for (int hi = parts->count; lo < hi;) {
        const int middle = lo + (hi - lo) / 2;
        if (parts->items[middle].label < label)
            lo = middle + 1;
        else
            hi = middle;
    }
    return lo;
}

void hwi_tally_part(hw_outline *outline, hwi_parts *parts, const hw_part *part)
{
    if (!(part->size > 0) || !check_label(outline, part->label)) return;
    const int at = find_part(parts, part->label);
    if (at < parts->count && parts->items[at].label == part->label) {
        hwi_add_weight(&parts->items[at].size, parts->items[at].centroid, part->size, part->centroid);
    } else if (HWI_RESERVE(outline, *parts, parts->count + 1)) {
        if (at < parts->count)
            memmove(&parts->items[at + 1], &parts->items[at], (size_t)(parts->count - at) * sizeof *part);
        parts->count++;
        parts->items[at] = *part;
        parts->items[at].label += 0.0;
    }
}

/* The facet that a piece is closest to and may join, or -1. */
static int find_facet(const hw_outline *outline, const hw_facet *piece)
{
    int found = -1;
    double best = least_cosine;
    for (int i = 0; i < outline->facets.count; i++) {
        const double *labels = outline->facets.items[i].labels;
        if (labels[0] != piece->labels[0] || labels[1] != piece->labels[1]) continue;
        const struct hwi_spread *spread = &outline->spreads.items[i];
        const double cosine =
            hwi_lesser(hwi_vector_dot(spread->first, piece->normal), hwi_vector_dot(spread->farthest, piece->normal));
        if (cosine > best) best = cosine, found = i;
    }
    return found;
}

static bool open_facet(hw_outline *outline, const hw_facet *piece)
{
    const int count = outline->facets.count;
    if (!HWI_RESERVE(outline, outline->facets, count + 1) || !HWI_RESERVE(outline, outline->spreads, count + 1))
        return false;
    outline->facets.items[count] = (hw_facet){.labels = {piece->labels[0], piece->labels[1]}};
    memcpy(outline->spreads.items[count].first, piece->normal, sizeof piece->normal);
    memcpy(outline->spreads.items[count].farthest, piece->normal, sizeof piece->normal);
    outline->facets.count++;
    return true;
}

void hwi_tally_facet(hw_outline *outline, const hw_facet *given)
{
    if (!(given->area > 0) || !check_label(outline, given->labels[0]) || !check_label(outline, given->labels[1]))
        return;
    hw_facet piece = *given;
    const int turned = given->labels[0] > given->labels[1];
    for (int side = 0; side < 2; side++) piece.labels[side] = given->labels[side ^ turned] + 0.0;
    for (int axis = 0; turned && axis < 3; axis++) piece.normal[axis] = -piece.normal[axis];
    outline->work += outline->facets.count / 16;
    int number = find_facet(outline, &piece);
    if (number < 0 && !open_facet(outline, &piece)) return;
    if (number < 0) number = outline->facets.count - 1;

    hw_facet *facet = &outline->facets.items[number];
    struct hwi_spread *spread = &outline->spreads.items[number];
    hwi_add_weight(&facet->area, facet->centroid, piece.area, piece.centroid);
    for (int axis = 0; axis < 3; axis++) facet->normal[axis] += piece.area * piece.normal[axis];
    if (hwi_vector_dot(spread->first, piece.normal) < hwi_vector_dot(spread->first, spread->farthest))
        memcpy(spread->farthest, piece.normal, sizeof piece.normal);
}

static bool has_part(const hw_outline *outline, double label)
{
    const int at = find_part(&outline->parts, label);
    return at < outline->parts.count && outline->parts.items[at].label == label;
}

static void confine(const hw_outline *outline, const hwi_cuboid *box, double point[3])
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = axis < outline->dimensions ? hwi_clamp_real(point[axis], box->lo[axis], box->hi[axis]) : 0;
}

/* A face is integrated apart from the volume, so a surface that barely touches the box may show in one alone. */
static void finish_face(hw_outline *outline, int number)
{
    hwi_parts *face = &outline->faces[number];
    const hwi_cuboid box = hwi_cuboid_face(outline->box, number);
    int kept = 0;
    for (int i = 0; i < face->count; i++) {
        confine(outline, &box, face->items[i].centroid);
        if (has_part(outline, face->items[i].label)) face->items[kept++] = face->items[i];
    }
    face->count = kept;
}

static void finish_facets(hw_outline *outline)
{
    int kept = 0;
    for (int i = 0; i < outline->facets.count; i++) {
        hw_facet facet = outline->facets.items[i];
        for (int axis = 0; axis < 3; axis++) facet.normal[axis] /= facet.area;
        const double length = sqrt(hwi_vector_dot(facet.normal, facet.normal));
        for (int axis = 0; axis < 3; axis++) facet.normal[axis] /= length;
        confine(outline, &outline->box, facet.centroid);
        if (has_part(outline, facet.labels[0]) && has_part(outline, facet.labels[1]))
            outline->facets.items[kept++] = facet;
    }
    outline->facets.count = kept;
}

void hwi_tally_finish(hw_outline *outline, hw_cut *cut)
{
    for (int i = 0; i < outline->parts.count; i++) confine(outline, &outline->box, outline->parts.items[i].centroid);
    finish_facets(outline);
    *cut = (hw_cut){.part_count = outline->parts.count,
                    .parts = outline->parts.items,
                    .facet_count = outline->facets.count,
                    .facets = outline->facets.items};
    for (int face = 0; face < 2 * outline->dimensions; face++) {
        finish_face(outline, face);
        cut->face_counts[face] = outline->faces[face].count;
        cut->faces[face] = outline->faces[face].items;
    }
}
