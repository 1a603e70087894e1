/* How much of a density in a cut half belongs to the next centre: at each place, the share of the resistance between
 * the two centres that lies behind it. */
#ifndef SOLVERS_DIFFUSION_CUT_SHARES_H
#define SOLVERS_DIFFUSION_CUT_SHARES_H

#include "diffusion/cut_cells.h"

/** Something with a mean in each cell of a lattice, which has the grid's cells along the axes of the cuts. */
typedef struct {
    const integrand *formula;
    hw_means_desc request;  /**< For the lattice, and the kind of mean. */
    const integrand *state; /**< Optional. It multiplies the formula, which is then a capacity. */
} density;

typedef struct {
    const cut_half *half;
    hw_index at[3];     /**< In the density's lattice. */
    double mean, moved; /**< The cell's, and how much of that belongs beyond the half's face. */
} transfer;

/** Fill in the transfers' last two members, and change their order. Local. */
hw_status cut_shares_measure(const integrand *conductivity, const density *given, transfer *transfers, hw_index count);

#endif
