/* A symmetric sparse matrix in compressed rows, spread over the ranks. A row is a node of its graph, and an entry off
 * the diagonal is a link with a conductance. The diagonal follows from those, `to_walls` and `mass`. */
#ifndef HWI_SOLVE_SPARSE_H
#define HWI_SOLVE_SPARSE_H

#include "solve/allocate.h"
#include "solve/matrix.h"

/** What crosses one side of a rank's block. The peer's border on the opposite side mirrors it. */
typedef struct {
    int peer; /**< Or MPI_PROC_NULL. */
    int *sent, sent_count;
    int first_ghost, ghost_count;
} hwi_sparse_border;

/** An array of values has the rank's own nodes first, and then ghosts: copies of other ranks' nodes. */
typedef struct {
    MPI_Comm comm; /**< Borrowed; MPI_COMM_NULL where each rank has the whole sparse matrix. */
    int nodes, ghosts;
    hw_index *first; /**< A node's links are those from first[node] up to first[node + 1]. */
    int *to;
    double *conductance;
    double *to_walls, *mass; /**< For each node. */
    hwi_sparse_border borders[6];
    double *send_buffer;
} hwi_sparse;

/** Room for `nodes` nodes and `links` links, with no borders yet, as by hwi_allocate. Local. */
hwi_sparse hwi_sparse_allocate(hw_status *status, MPI_Comm comm, int nodes, hw_index links);

/** Leaves zeros, which may be released again. Release the result of the next three after a failure too. Local. */
void hwi_sparse_release(hwi_sparse *self);

/** The rest are collective over the sparse matrix's communicator. Cells are numbered with x fastest. */
hw_status hwi_sparse_from_grid(const hwi_matrix *matrix, MPI_Comm comm, hwi_sparse *self);

/** Join the nodes that share a number in `aggregate`, which runs up to `aggregates` and has room for the ghosts. */
hw_status hwi_sparse_contract(const hwi_sparse *fine, int *aggregate, int aggregates, hwi_sparse *self);

/** Add up the fine values again. The coarse matrix may since have been gathered, with `aggregate` renumbered. */
void hwi_sparse_contract_again(const hwi_sparse *fine, const int *aggregate, const hwi_sparse *self, bool with_links);

/** Give every rank the whole sparse matrix. Rank r's `counts[r]` nodes start at `starts[r]`. */
hw_status hwi_sparse_gather(const hwi_sparse *part, int *counts, int *starts, hwi_sparse *self);

/** Fill the ghosts. */
void hwi_sparse_exchange(const hwi_sparse *self, double *values);

/** The sum of a value over the ranks that share the sparse matrix. */
void hwi_sparse_total(const hwi_sparse *self, double *values, int count);

#endif
