/* The levels below the last grid of a cycle: a direct solve for a small grid, and algebraic multigrid by aggregation
 * for a large one.
 *
 * Boxes of cells merge neighbouring islands of a good conductor, and the coarse grid then cannot tell their
 * temperatures apart. Aggregates keep each island to itself until it has shrunk to one node. */
#ifndef HWI_SOLVE_AGGREGATION_H
#define HWI_SOLVE_AGGREGATION_H

#include "solve/matrix.h"

/** The most unknowns that are solved for directly. */
enum { HWI_DENSE_NODES = 100 };

typedef struct hwi_aggregation hwi_aggregation;

/** All but hwi_aggregation_add are collective. The matrix is copied, apart from its shift.
 *  Destroy the result after a failure too. */
hw_status hwi_aggregation_create(const hwi_matrix *matrix, hwi_aggregation **result);
void hwi_aggregation_destroy(hwi_aggregation *self);

/** As hwi_cycle_update and hwi_cycle_shift. */
hw_status hwi_aggregation_update(hwi_aggregation *self, const hwi_matrix *matrix, bool faces_changed);
void hwi_aggregation_shift(hwi_aggregation *self, double shift, double negligible);

/** Find a correction for a residual, and then add it to x, a span at a time. */
void hwi_aggregation_solve(hwi_aggregation *self, const hw_view *residual);
void hwi_aggregation_add(const hwi_aggregation *self, const span *cells, double *x);

/** x = A^-1 b, on a grid of at most HWI_DENSE_NODES cells. */
void hwi_aggregation_solve_exactly(hwi_aggregation *self, const hw_view *b, const hw_view *x);

#endif
