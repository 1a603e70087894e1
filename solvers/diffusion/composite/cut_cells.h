/* Cut halves: half cells in which a poor conductor separates part of the cell from its centre, so that the part is
 * better connected to the neighbour's centre. All calls are local. */
#ifndef SOLVERS_DIFFUSION_COMPOSITE_CUT_CELLS_H
#define SOLVERS_DIFFUSION_COMPOSITE_CUT_CELLS_H

#include "diffusion/inputs/integrand.h"

/** From a cell's centre to one of its faces, which is not on a wall. */
typedef struct {
    hw_index cell[3];
    int face;         /**< An hw_face. */
    double own, both; /**< The resistances of this half, and with the next cell's, for a cell of length 1. */
    double mean;      /**< Its arithmetic mean conductivity. */
} cut_half;

typedef struct cut_list {
    struct cut_list *next;
    hw_box cells;
    cut_half *halves;
    hw_index count, reserved;
} cut_list;

typedef struct {
    integrand conductivity;
    cut_list *kept;
} cut_cells;

/** The conductivity is an expression. The arguments must outlive the result. Destroy it after a failure too. */
hw_status cut_cells_create(const quantity *conductivity, const geometry *shape, const hw_options *options,
                           cut_cells **result);
void cut_cells_destroy(cut_cells *self);

/** The same, but the result is NULL if no cell of the grid is cut. Collective. */
hw_status cut_cells_survey(const quantity *conductivity, const geometry *shape, const hw_grid *grid,
                           cut_cells **result);

/** The cut halves of those `cells` that are in the grid, or of a slightly larger box. The list of each box is kept. */
hw_status cut_cells_find(cut_cells *self, hw_box cells, const cut_list **found);

hw_status cut_cells_out_of_memory(void);

#endif
