/* The resistivity inside a cell that an outline cuts. All calls are local, and threads may make them at the same time.
 *
 * The cell's node may lie outside the body, so its links and facets have lengths that are partly fictitious, and that
 * cancel between them. Those count with the least resistivity nearby. What the real material has above that, such as
 * a coat or a thin layer, is added to the link or facet that lies beyond it, as seen from the body's centroid. */
#ifndef SOLVERS_DIFFUSION_NETWORK_CUT_PATHS_H
#define SOLVERS_DIFFUSION_NETWORK_CUT_PATHS_H

#include "diffusion/network/conductor.h"

typedef struct {
    double point[VARIABLES];    /**< As from body_centroid. */
    double least;               /**< Resistivity. */
    double excess;              /**< Resistance times area. */
    double shares[MOST_PHASES]; /**< Of each phase in the resistance. Their sum is 1. */
} cut_path;

/** From the centroid towards the cell's low (0) or high (1) face across the conductor's axis. The cell may lie beside
 *  this rank's. */
void cut_path_find(const conductor *along, const hw_index cell[3], int side, cut_path *self);

#endif
