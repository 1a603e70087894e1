/* The volumes and faces of pieces, and the surfaces between them. */
#include "outline/pieces.h"

static void place_in_box(const hwi_cuboid *box, double point[3])
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = box->lo[axis] + (point[axis] + 0.5) * hwi_cuboid_width(box, axis);
}

/* Twice the vector area of the triangle of corners 0, i and i + 1. */
static void span_triangle(const hwi_vertex *corners, int i, double area[3])
{
    const double *a = corners[0].at, *b = corners[i].at, *c = corners[i + 1].at;
    for (int axis = 0; axis < 3; axis++) {
        const int p = (axis + 1) % 3, q = (axis + 2) % 3;
        area[axis] = (b[p] - a[p]) * (c[q] - a[q]) - (b[q] - a[q]) * (c[p] - a[p]);
    }
}

/* Gives its vector area and its centroid, relative to the cell. */
static void measure_polygon(const hwi_pieces *pieces, hwi_range vertices, double area[3], double centroid[3])
{
    const hwi_vertex *corners = &pieces->vertices.items[vertices.first];
    double total = 0;
    for (int axis = 0; axis < 3; axis++) area[axis] = centroid[axis] = 0;
    for (int i = 1; i + 1 < vertices.count; i++) {
        double triangle[3];
        span_triangle(corners, i, triangle);
        const double weight = fabs(triangle[0]) + fabs(triangle[1]) + fabs(triangle[2]);
        total += weight;
        for (int axis = 0; axis < 3; axis++) {
            area[axis] += triangle[axis] / 2;
            centroid[axis] += weight * (corners[0].at[axis] + corners[i].at[axis] + corners[i + 1].at[axis]);
        }
    }
    for (int axis = 0; total > 0 && axis < 3; axis++) centroid[axis] /= 3 * total;
}

/* Turn a vector area or a gradient that is relative to the cell into a true direction. Returns the true area. */
static double stretch(const hwi_cuboid *box, const double relative[3], double direction[3])
{
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        direction[axis] =
            relative[axis] * hwi_cuboid_width(box, (axis + 1) % 3) * hwi_cuboid_width(box, (axis + 2) % 3);
        square += direction[axis] * direction[axis];
    }
    const double length = sqrt(square);
    for (int axis = 0; axis < 3; axis++) direction[axis] /= length;
    return length;
}

/* A polygon in the plane of `divider` has `label` on side 0. Share it out among the leaves below `node`, on side 1. */
static void tally_contacts(hw_outline *outline, hwi_range polygon, double label, int divider, int node)
{
    const hwi_pieces *pieces = outline->pieces;
    const hwi_piece *piece = &pieces->nodes.items[node];
    if (polygon.count == 0 || outline->status != HW_OK) return;
    if (piece->children[0]) {
        hwi_range halves[2];
        hwi_polygon_split(outline, polygon, &piece->plane, halves);
        for (int side = 0; side < 2; side++)
            tally_contacts(outline, halves[side], label, divider, piece->children[side]);
    } else if (piece->label != label) {
        hw_facet facet = {.labels = {label, piece->label}};
        double area[3];
        measure_polygon(pieces, polygon, area, facet.centroid);
        place_in_box(&pieces->box, facet.centroid);
        facet.area = stretch(&pieces->box, area, facet.normal);
        stretch(&pieces->box, pieces->nodes.items[divider].plane.normal, facet.normal);
        hwi_tally_facet(outline, &facet);
    }
}

/* A piece is the pyramids from one of its vertices to its faces. */
static void tally_piece(hw_outline *outline, const hwi_piece *piece)
{
    const hwi_pieces *pieces = outline->pieces;
    const hwi_polygon *faces = &pieces->polygons.items[piece->faces.first];
    const hwi_vertex apex = pieces->vertices.items[faces->vertices.first];
    hw_part part = {.label = piece->label};
    for (const hwi_polygon *face = faces; face < faces + piece->faces.count; face++) {
        hw_part base = {.label = piece->label};
        double area[3], centroid[3], volume = 0;
        measure_polygon(pieces, face->vertices, area, base.centroid);
        for (int axis = 0; axis < 3; axis++) {
            volume += area[axis] * (base.centroid[axis] - apex.at[axis]) / 3;
            centroid[axis] = 0.75 * base.centroid[axis] + 0.25 * apex.at[axis];
        }
        hwi_add_weight(&part.size, part.centroid, fabs(volume), centroid);
        if (face->side == 0)
            tally_contacts(outline, face->vertices, piece->label, face->node,
                           pieces->nodes.items[face->node].children[1]);
        if (face->node >= HWI_ROOT_PIECE || !hwi_outline_touches(outline, &pieces->box, face->node)) continue;
        base.size = stretch(&pieces->box, area, centroid);
        place_in_box(&pieces->box, base.centroid);
        hwi_tally_part(outline, &outline->faces[face->node], &base);
    }
    part.size *= hwi_cuboid_measure(&pieces->box, (double[3]){0});
    place_in_box(&pieces->box, part.centroid);
    hwi_tally_part(outline, &outline->parts, &part);
}

void hwi_pieces_tally(hw_outline *outline)
{
    const hwi_pieces *pieces = outline->pieces;
    for (int node = HWI_ROOT_PIECE; node < pieces->nodes.count && hwi_outline_spend(outline, 100); node++) {
        const hwi_piece *piece = &pieces->nodes.items[node];
        if (!piece->children[0] && piece->faces.count > 0) tally_piece(outline, piece);
    }
}
