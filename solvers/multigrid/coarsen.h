/* A coarse grid's coefficients. Conductances between the centres of coarse cells are those of the fine faces on the way
 * in series, and side by side in parallel. That is the same discretisation again, for walls of every kind too. */
#ifndef SOLVERS_MULTIGRID_COARSEN_H
#define SOLVERS_MULTIGRID_COARSEN_H

#include "multigrid/transfer.h"

/** How the cells of a level lie on the finest grid: along each axis all are `width` wide but the last. */
typedef struct {
    hw_index width[3], last[3];
} cell_widths;

typedef struct {
    vector faces[3], mass, sink;
} coarse_coefficients;

/** Create the coefficients, and point `coarse` at them. `spare` is any vector on its grid. Collective. */
hw_status coarsen_coefficients(const transfer *between, const cell_widths *fine, const vector *spare, lattice *coarse,
                               coarse_coefficients *self);
void coarsen_release(coarse_coefficients *self);

/** The widths on the coarse side of a transfer. */
cell_widths coarsen_widths(const transfer *between, cell_widths fine);

#endif
