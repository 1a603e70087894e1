/* A symmetric sparse matrix in compressed rows, spread over the ranks, on which levels are built. A row is a node of
 * its graph, and an entry off the diagonal is a link with a conductance above 0. */
#ifndef HWI_SOLVE_SPARSE_H
#define HWI_SOLVE_SPARSE_H

#include "solve/borders.h"

typedef struct {
    int nodes;
    hw_index *first; /**< A node's links are those from first[node] up to first[node + 1]. */
    int *to;
    double *conductance;
    double *to_walls; /**< For each node. */
    hwi_borders borders;
} hwi_sparse;

/** Room for `nodes` nodes and `links` links, as by hwi_allocate. It leaves the borders alone. Local. */
void hwi_sparse_allocate(hw_status *status, int nodes, hw_index links, hwi_sparse *self);

/** Leaves zeros, which may be released again. Release the results of the next two after a failure too. Local. */
void hwi_sparse_release(hwi_sparse *self);

/** Join the nodes that share a number in `aggregate`, which runs up to `aggregates`. It has room for the ghosts, and
 *  gets theirs. Collective over the borders' communicator, like the next. */
hw_status hwi_sparse_contract(const hwi_sparse *fine, int *aggregate, int aggregates, hwi_sparse *self);

/** Give every rank the whole matrix. `numbers` gets the place in it of each of the part's nodes and ghosts. */
hw_status hwi_sparse_gather(const hwi_sparse *part, double *numbers, hwi_sparse *self);

#endif
