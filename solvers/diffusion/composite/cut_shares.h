/* How much of a density in a cut half is assigned to the neighbouring cell. At each point, that fraction is the
 * resistance from the cell's own centre to the point, over the resistance between the two centres. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_CUT_SHARES_H
#define SOLVERS_DIFFUSION_COMPOSITE_CUT_SHARES_H

#include "diffusion/composite/cut_cells.h"

/** A quantity with a mean in each cell of a lattice. Along the axes of the cuts, the lattice has the grid's cells. */
typedef struct {
    const integrand *formula;
    hw_means_desc request;  /**< For the lattice, and the kind of mean. */
    const integrand *state; /**< Optional. It multiplies the formula, which is then a capacity. */
} density;

typedef struct {
    const cut_half *half;
    hw_index at[3];     /**< In the density's lattice. */
    double mean, moved; /**< The cell's mean, and the part of it that goes across the half's face. */
} transfer;

/** Fill in `mean` and `moved`. The transfers are reordered. Local. */
hw_status cut_shares_measure(const integrand *conductivity, const density *given, transfer *transfers, hw_index count);

#endif
