/* Restriction and prolongation between a grid and the next coarser one, whose cells are pairs of its cells along some
 * axes.
 *
 * Pairs do not depend on the ranks, so one may straddle two blocks. A coarse equation is the sum of its cells'. */
#ifndef HWI_SOLVE_INTERGRID_H
#define HWI_SOLVE_INTERGRID_H

#include "solve/matrix.h"

typedef struct {
    const hwi_matrix *fine;
    const hwi_vector *scratch; /**< On the fine grid. Every call here may overwrite it. */
    int halved[3];             /**< 1 or 0. */
    bool straddles;            /**< Whether any pair lies on two ranks. */
} hwi_intergrid;

/** Collective, like all but hwi_intergrid_add. */
hwi_intergrid hwi_intergrid_create(const hwi_matrix *fine, const hwi_vector *scratch, const int halved[3]);

/** Set each coarse cell to the sum of its cells in the scratch vector. */
hw_status hwi_intergrid_restrict(const hwi_intergrid *self, const hw_view *coarse);

/** Add each coarse cell's value to its cells: first send, then add for each span. */
hw_status hwi_intergrid_send(const hwi_intergrid *self, const hw_view *coarse);
void hwi_intergrid_add(const hwi_intergrid *self, const hw_view *coarse, const span *cells, double *fine);

#endif
