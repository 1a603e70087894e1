/* A direct solve for a small grid, and algebraic multigrid by aggregation for a large one. Cells without links are left
 * out of every level.
 *
 * Boxes of cells merge neighbouring islands of a good conductor, and the coarse grid then cannot tell their
 * temperatures apart. Aggregates keep each island to itself until it has shrunk to one node. */
#ifndef HWI_SOLVE_AGGREGATION_H
#define HWI_SOLVE_AGGREGATION_H

#include "solve/cholesky.h"
#include "solve/grid_nodes.h"

/** The most unknowns that are solved for directly. */
enum { HWI_DENSE_NODES = 100 };

typedef struct hwi_algebraic_level hwi_algebraic_level;
struct hwi_algebraic_level {
    hwi_sparse_level matrix;
    hwi_cholesky direct; /**< On the last level. */
    hwi_algebraic_level *coarser;
    int *aggregate; /**< For each row and ghost, its row on the coarser level. */
    int *targets;   /**< For each entry, its link's place in that row, or -1. The first update of links makes these. */
    bool is_accelerated;
    bool is_dominant; /**< At this shift smoothing is enough, and the coarser levels are left alone. */
    double *b, *x, *defect, *second, *product, *rest;
};

typedef struct {
    MPI_Comm comm;
    hwi_grid_nodes nodes;
    hwi_algebraic_level finest;
    bool is_direct;
} hwi_aggregation;

/** All are collective. The matrix is copied, apart from its shift. Destroy the result after a failure too. */
hw_status hwi_aggregation_create(const hwi_matrix *matrix, hwi_aggregation **result);
void hwi_aggregation_destroy(hwi_aggregation *self);

/* galerkin.c */

/** As hwi_cycle_update. */
hw_status hwi_aggregation_update(hwi_aggregation *self, const hwi_matrix *matrix, bool faces_changed);

/** Add up the values of a level's first `rows` rows over each aggregate. */
void hwi_aggregation_restrict(const hwi_algebraic_level *fine, int rows, const double *values, double *sums);

/* k_cycle.c. The cycle is not quite linear. */

/** As hwi_cycle_shift. */
void hwi_aggregation_shift(hwi_aggregation *self, double shift, double negligible);

/** Set x to about A^-1 b, in the cells that have links. */
void hwi_aggregation_run(const hwi_aggregation *self, const hw_view *b, const hw_view *x);

#endif
