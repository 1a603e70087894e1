/* Splitting convex polygons and polyhedra by planes. A polyhedron is just its faces, with no record of which meet, so
 * rounding cannot make it inconsistent. */
#include "outline/pieces.h"

static double distance(const hwi_plane *plane, const hwi_vertex *vertex)
{
    return hwi_vector_dot(plane->normal, vertex->at) + plane->offset;
}

static double snapped_distance(const hwi_plane *plane, const hwi_vertex *vertex)
{
    const double value = distance(plane, vertex);
    return fabs(value) <= plane->tolerance ? 0 : value;
}

/* The plane's part over the cell, as seen along the axis that it faces most. */
static hwi_range add_section(hw_outline *outline, const hwi_plane *plane)
{
    hwi_pieces *pieces = outline->pieces;
    if (!HWI_RESERVE(outline, pieces->vertices, pieces->vertices.count + 4)) return (hwi_range){0};
    int facing = 0;
    for (int axis = 1; axis < 3; axis++)
        if (fabs(plane->normal[axis]) > fabs(plane->normal[facing])) facing = axis;
    for (int corner = 0; corner < 4; corner++) {
        hwi_vertex vertex = {{0}};
        vertex.at[(facing + 1) % 3] = corner == 1 || corner == 2 ? 0.5 : -0.5;
        vertex.at[(facing + 2) % 3] = corner >= 2 ? 0.5 : -0.5;
        vertex.at[facing] = -distance(plane, &vertex) / plane->normal[facing];
        pieces->vertices.items[pieces->vertices.count++] = vertex;
    }
    return (hwi_range){pieces->vertices.count - 4, 4};
}

void hwi_pieces_start(hw_outline *outline, const hwi_cuboid *box)
{
    hwi_pieces *pieces = outline->pieces;
    pieces->box = *box;
    pieces->vertices.count = pieces->polygons.count = pieces->nodes.count = 0;
    for (int face = 0; face < 6; face++) {
        hwi_piece wall = {.plane.offset = 0.5};
        wall.plane.normal[face / 2] = face % 2 ? -1 : 1;
        const hwi_polygon polygon = {add_section(outline, &wall.plane), face, 1};
        HWI_APPEND(outline, pieces->nodes, wall);
        HWI_APPEND(outline, pieces->polygons, polygon);
    }
    HWI_APPEND(outline, pieces->nodes, ((hwi_piece){.faces = {0, 6}}));
}

hwi_interval hwi_piece_extent(hw_outline *outline, int node, const hwi_plane *plane)
{
    const hwi_pieces *pieces = outline->pieces;
    const hwi_range faces = pieces->nodes.items[node].faces;
    hwi_interval extent = {INFINITY, -INFINITY};
    outline->work += faces.count;
    for (int face = faces.first; face < faces.first + faces.count; face++) {
        const hwi_range vertices = pieces->polygons.items[face].vertices;
        for (int i = vertices.first; i < vertices.first + vertices.count; i++) {
            const double value = distance(plane, &pieces->vertices.items[i]);
            extent = hwi_hull(extent, (hwi_interval){value, value});
        }
    }
    return extent;
}

/* There is room for two more vertices for each that the polygon has. `sign` is that of the side to keep. */
static hwi_range clip(hwi_pieces *pieces, hwi_range polygon, const hwi_plane *plane, double sign)
{
    hwi_vertex *const vertices = pieces->vertices.items;
    const int first = pieces->vertices.count;
    const hwi_vertex *from = &vertices[polygon.first + polygon.count - 1];
    double at_from = sign * snapped_distance(plane, from);
    for (const hwi_vertex *to = &vertices[polygon.first]; to < &vertices[polygon.first + polygon.count]; from = to++) {
        const double at_to = sign * snapped_distance(plane, to);
        if ((at_from < 0 && at_to > 0) || (at_from > 0 && at_to < 0)) {
            const double share = at_from / (at_from - at_to);
            hwi_vertex *crossing = &vertices[pieces->vertices.count++];
            for (int axis = 0; axis < 3; axis++)
                crossing->at[axis] = from->at[axis] + share * (to->at[axis] - from->at[axis]);
        }
        if (at_to >= 0) vertices[pieces->vertices.count++] = *to;
        at_from = at_to;
    }
    return (hwi_range){first, pieces->vertices.count - first};
}

void hwi_polygon_split(hw_outline *outline, hwi_range polygon, const hwi_plane *plane, hwi_range halves[2])
{
    hwi_pieces *pieces = outline->pieces;
    bool below = false, above = false;
    for (int i = polygon.first; i < polygon.first + polygon.count; i++) {
        const double value = snapped_distance(plane, &pieces->vertices.items[i]);
        below |= value < 0;
        above |= value > 0;
    }
    outline->work += polygon.count;
    halves[0] = halves[1] = (hwi_range){0};
    if (!below || !above)
        halves[!below] = polygon;
    else if (hwi_outline_spend(outline, 8 * polygon.count) &&
             HWI_RESERVE(outline, pieces->vertices, pieces->vertices.count + 4 * polygon.count))
        for (int side = 0; side < 2; side++) halves[side] = clip(pieces, polygon, plane, 2 * side - 1);
}

/* The part of the plane inside a polyhedron. */
static hwi_range add_cap(hw_outline *outline, hwi_range faces, const hwi_plane *plane)
{
    const hwi_pieces *pieces = outline->pieces;
    hwi_range halves[2] = {{0}, add_section(outline, plane)};
    for (int i = faces.first; i < faces.first + faces.count; i++) {
        const hwi_polygon *face = &pieces->polygons.items[i];
        hwi_plane inward = pieces->nodes.items[face->node].plane;
        for (int axis = 0; !face->side && axis < 3; axis++) inward.normal[axis] = -inward.normal[axis];
        if (!face->side) inward.offset = -inward.offset;
        hwi_polygon_split(outline, halves[1], &inward, halves);
    }
    return halves[1];
}

void hwi_piece_split(hw_outline *outline, int node, const hwi_plane *plane)
{
    hwi_pieces *pieces = outline->pieces;
    const hwi_range faces = pieces->nodes.items[node].faces;
    const int first = pieces->polygons.count, room = faces.count + 1;
    if (!hwi_outline_spend(outline, 8 * room) || !HWI_RESERVE(outline, pieces->polygons, first + 2 * room)) return;
    hwi_polygon *polygons = pieces->polygons.items;
    hwi_piece children[2] = {{.faces = {first, 0}}, {.faces = {first + room, 0}}};
    const hwi_range cap = add_cap(outline, faces, plane);
    for (int i = 0; i <= faces.count; i++) {
        hwi_range halves[2] = {cap, cap};
        if (i < faces.count) hwi_polygon_split(outline, polygons[faces.first + i].vertices, plane, halves);
        for (int side = 0; side < 2; side++) {
            hwi_polygon half = i < faces.count ? polygons[faces.first + i] : (hwi_polygon){.node = node, .side = side};
            half.vertices = halves[side];
            if (half.vertices.count > 0) polygons[children[side].faces.first + children[side].faces.count++] = half;
        }
    }
    pieces->polygons.count += 2 * room;
    pieces->nodes.items[node].plane = *plane;
    for (int side = 0; side < 2; side++) {
        pieces->nodes.items[node].children[side] = pieces->nodes.count;
        HWI_APPEND(outline, pieces->nodes, children[side]);
    }
}
