/* A coarse grid's coefficients. Conductances between the centres of coarse cells are those of the fine faces on the way
 * in series, and side by side in parallel. That is the same discretisation again, for walls of every kind too. */
#ifndef HWI_SOLVE_COARSEN_H
#define HWI_SOLVE_COARSEN_H

#include "solve/intergrid.h"

/** How the cells of a level lie on the finest grid: along each axis all are `width` wide but the last. */
typedef struct {
    hw_index width[3], last[3];
} hwi_cell_widths;

typedef struct {
    hwi_vector faces[3], mass, sink;
} hwi_coarse_coefficients;

/** Create the coefficients, or fill them again, and point `coarse` at them. `spare` is any vector on its grid.
 * Collective. */
hw_status hwi_coarsen_coefficients(const hwi_intergrid *between, const hwi_cell_widths *fine, const hwi_vector *spare,
                                   hwi_matrix *coarse, hwi_coarse_coefficients *self, bool with_faces);
void hwi_coarsen_release(hwi_coarse_coefficients *self);

/** The widths on the coarse side of a transfer. */
hwi_cell_widths hwi_coarsen_widths(const hwi_intergrid *between, hwi_cell_widths fine);

#endif
