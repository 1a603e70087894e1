/* Where the value of a cell that an outline cuts is taken to be.
 *
 * It is the value at the centre, even where that lies outside the body, which keeps the second order. But a fixed wall,
 * or one with a large film, would then be at no distance, or at a negative one. So there the *node* moves inwards along
 * the normal, and the cell's links shorten to match. All calls are local. */
#ifndef SOLVERS_DIFFUSION_NETWORK_NODES_H
#define SOLVERS_DIFFUSION_NETWORK_NODES_H

#include "diffusion/network/conductor.h"

/** In cells. A smaller value would be more accurate near the wall, and would shorten explicit steps. */
static const double least_node_depth = 0.125;

/** How far a facet lies beyond its cell's node. `axes` has a conductor for each. */
double node_depth(const conductor axes[3], const facet *piece);

typedef struct {
    double distance, inwards[3];
} node_shift;

/** The cell may lie beside this rank's. */
node_shift node_shift_of(const conductor axes[3], const hw_index cell[3]);

/** What the link across a cell's low face is shortened to, as a share of its `length`. */
double node_link_share(const conductor axes[3], const hw_index cell[3], int axis, double length);

/** The conductivity along a facet's normal, by the conductors' references. */
double node_conductivity(const conductor axes[3], const facet *piece, const double point[VARIABLES]);

#endif
