/* Planes divide a cell into convex *pieces*, each with one label. They are the leaves of a binary tree.
 *
 * Points are relative to the cell, which runs from -1/2 to 1/2 along each axis, so its aspect ratio does not matter. */
#ifndef HWI_OUTLINE_PIECES_H
#define HWI_OUTLINE_PIECES_H

#include "outline/outline.h"

typedef struct {
    double at[3];
} hwi_vertex;

/* Side 1 is where normal . point + offset is positive. Within `tolerance` of 0, a point is on the plane. */
typedef struct {
    double normal[3], offset, tolerance;
} hwi_plane;

/* How much the distance from it varies over the cell. */
static inline double hwi_plane_steepness(const hwi_plane *plane)
{
    return fabs(plane->normal[0]) + fabs(plane->normal[1]) + fabs(plane->normal[2]);
}

typedef struct {
    int first, count; /* in a list */
} hwi_range;

/* A face of a piece. */
typedef struct {
    hwi_range vertices; /* in order round it */
    int node;           /* the one in whose plane it lies; the first six are the cell's faces, by hw_face */
    int side;           /* of that plane, where the piece is */
} hwi_polygon;

typedef struct {
    hwi_plane plane;
    int children[2]; /* by side; 0 in a leaf */
    hwi_range faces;
    double label; /* of a leaf */
} hwi_piece;

enum { HWI_ROOT_PIECE = 6 };

typedef struct hwi_pieces {
    hwi_cuboid box;
    HWI_LIST(hwi_vertex) vertices;
    HWI_LIST(hwi_polygon) polygons;
    HWI_LIST(hwi_piece) nodes;
} hwi_pieces;

/* An open switch, in a piece. */
typedef struct hwi_surface {
    const hwi_formula *formula;
    hwi_term *term;
    const struct hwi_surface *earlier; /* a list of those that the piece has been compared with */
    hwi_plane tangent;                 /* its distance stands for the argument */
    double threshold;                  /* the one that splits the piece, or else the nearest */
} hwi_surface;

static inline const hwi_term *hwi_surface_second(const hwi_surface *surface)
{
    return &surface->formula->items[surface->term->operands[1]];
}

/* Those that an argument within `error` of `value` reaches. */
static inline hwi_interval hwi_surface_branches(const hwi_surface *surface, double value, double error)
{
    return hwi_switch_branches(surface->term, hwi_surface_second(surface),
                               (hwi_interval){value - error, value + error});
}

/* coincidence.c */
void hwi_surface_join_earlier(hw_outline *outline, hwi_surface *surface);

/* polyhedra.c */

/* Make the whole cell the root. */
void hwi_pieces_start(hw_outline *outline, const hwi_cuboid *box);

/* Of normal . point + offset, over a piece. */
hwi_interval hwi_piece_extent(hw_outline *outline, int node, const hwi_plane *plane);

/* A half has no vertices if the polygon does not reach that side. One that lies in the plane goes to side 1. */
void hwi_polygon_split(hw_outline *outline, hwi_range polygon, const hwi_plane *plane, hwi_range halves[2]);

/* Give a piece two children. */
void hwi_piece_split(hw_outline *outline, int node, const hwi_plane *plane);

/* piece_tally.c */
void hwi_pieces_tally(hw_outline *outline);

#endif
