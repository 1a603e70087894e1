/* A grid's matrix as a sparse one. Its nodes are the cells that have links, x fastest, and a node's links are in the
 * order of hw_face. */
#ifndef HWI_SOLVE_GRID_NODES_H
#define HWI_SOLVE_GRID_NODES_H

#include "solve/matrix.h"
#include "solve/sparse_level.h"

typedef struct {
    hw_box box;
    int spans;
    int *first;        /**< Each span's first node, and then the number of nodes. */
    uint16_t *columns; /**< Each node's place in its span. */
    int *rows;         /**< Each node's row on the finest level. The caller sets this, for free(). */
} hwi_grid_nodes;

/** Collective. Start from zeros, and release both results after a failure too. */
hw_status hwi_sparse_from_grid(const hwi_matrix *matrix, MPI_Comm comm, hwi_grid_nodes *nodes, hwi_sparse *graph);
void hwi_grid_nodes_release(hwi_grid_nodes *self);

/* The rest are local. */

/** May be called on any thread. */
typedef void hwi_span_nodes_work(const void *context, const span *cells, int number);
void hwi_grid_nodes_each(const hwi_grid_nodes *self, hwi_span_nodes_work *work, const void *context);

/** The conductances of a span's faces, by hw_face, with 0 at the walls. */
typedef struct {
    const double *of[6];
    double along[SPAN_CELLS + 1];
} hwi_span_links;

void hwi_span_links_find(const hwi_matrix *matrix, const span *cells, hwi_span_links *links);

/** Give each node a colour that none of its neighbours has, on any rank. Returns the number of colours. */
int hwi_grid_nodes_colour(const hwi_grid_nodes *self, const hw_grid_desc *shape, int *colours);

/** Copy between the cells and the rows. */
void hwi_grid_nodes_load(const hwi_grid_nodes *self, const hw_view *cells, double *rows);
void hwi_grid_nodes_store(const hwi_grid_nodes *self, const double *rows, const hw_view *cells);

/** Give the finest level the matrix's mass and conductances to the walls, and if asked, those of its links. */
void hwi_grid_nodes_fill(const hwi_grid_nodes *self, const hwi_matrix *matrix, const hwi_sparse_level *level,
                         bool with_links);

#endif
