/* The means over one tile of a lattice. */
#ifndef HWI_QUADRATURE_TILE_H
#define HWI_QUADRATURE_TILE_H

#include "quadrature/block.h"

typedef struct {
    const hw_means_desc *desc;
    const hwi_graph *graph, *weight;
    int series;        /* as in hwi_cell_task */
    double least_size; /* likewise */
    double range;      /* of a state */
} hwi_request;

/* Compute the `wanted` part of the tile's `cells`, unless the report tells otherwise. */
hw_means_report hwi_tile_means(hwi_workspace *work, const hwi_request *job, const hwi_cells *cells,
                               const hwi_cells *wanted);

#endif
