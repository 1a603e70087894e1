/* The connected components of the conducting material in a window of a few cells, however thin they are.
 *
 * The window is bisected into a tree wherever interval bounds cannot decide whether the conductivity exceeds a
 * threshold. An undecided leaf counts as conducting. So two components are certainly separate, but one component may
 * contain a gap narrower than its leaves, until conductor_map_open_cracks has looked for those. All calls are local. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_CONDUCTOR_MAP_H
#define SOLVERS_DIFFUSION_COMPOSITE_CONDUCTOR_MAP_H

#include "diffusion/composite/cuboid.h"
#include "diffusion/inputs/integrand.h"

enum { NO_CONDUCTOR = -1 };

typedef struct {
    cuboid box;
    hw_bounds conductivity;
    int children;    /**< The index of the first of its two children, or 0 for a leaf. */
    int conductor;   /**< The component of a conducting leaf. Otherwise NO_CONDUCTOR. */
    bool is_cracked; /**< Whether it is a leaf that counts as a gap because a crack may cross it. */
} map_node;

typedef struct {
    const geometry *shape;
    const integrand *conductivity;
    double threshold;
    double crack_cells; /**< The width of an opened crack along an axis, or 0. */
    map_node *nodes;    /**< The first is the root: the window. */
    cuboid *extents;    /**< The bounding box of each conductor. */
    int node_count, conductor_count;
} conductor_map;

/** `budget` limits the nodes spent on each material interface, and on each intersection of interfaces. */
conductor_map conductor_map_create(const integrand *conductivity, cuboid window, double threshold, int budget);
void conductor_map_release(conductor_map *self);

/** Look for cracks that are narrower than the leaves. If there are any, take the leaves along them out of the
 *  conductors, number those anew, and return true. */
bool conductor_map_open_cracks(conductor_map *self);

/** A point well inside a conductor: the middle of its largest leaf, and if there is one, of a decided leaf. */
cuboid conductor_map_core(const conductor_map *self, int conductor);

/** Whether a conductor touches `box`. If so, `patch` is the bounding box of the leaves that do. */
bool conductor_map_patch(const conductor_map *self, int conductor, cuboid box, cuboid *patch);

/** Whether one conductor touches both boxes. */
bool conductor_map_joins(const conductor_map *self, cuboid first, cuboid second);

/** Open the cracks, and say whether there are any and two points then lie in different conductors. */
bool conductor_map_is_cracked_between(conductor_map *self, const cuboid points[2]);

/** The closest approach of two conductors, in cells along the axis of their largest separation. */
typedef struct {
    double cells;
    int axis;
    cuboid sides[2]; /**< The closest leaf of each. */
} conductor_gap;

/** A gap of a cell or more is returned as one cell, with no `axis` or `sides`. */
conductor_gap conductor_map_gap(const conductor_map *self, int first, int second);

/** The conductance of the axis-parallel paths from one conductor to another. */
double conductor_map_conductance(const conductor_map *self, int first, int second);

#endif
