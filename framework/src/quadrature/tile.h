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

/* The same for all the cells of the request, with threads. It fails like hw_quadrature_means. */
hw_status hwi_request_means(hw_quadrature *quadrature, const hwi_request *job, hw_means_report *report);

/* The status, with its message, of means that ended so. */
hw_status hwi_conclude_means(bool out_of_memory, const hw_means_report *report);

/* Refuse a lattice that is malformed, or that lacks some of the cells from `lo` to before `hi`. */
hw_status hwi_check_cells(const hw_lattice *lattice, const hw_index lo[HWI_AXES], const hw_index hi[HWI_AXES]);
bool hwi_is_same_lattice(const hw_lattice *a, const hw_lattice *b);

#endif
