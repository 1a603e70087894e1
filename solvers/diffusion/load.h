/* What is given in an implicit solve: the heat of sources and fluxes, the values on other walls, and the accounts. */
#ifndef SOLVERS_DIFFUSION_LOAD_H
#define SOLVERS_DIFFUSION_LOAD_H

#include "diffusion/heating.h"
#include "multigrid/lattice.h"

typedef struct {
    const problem *task;
    const material *matter;
    const lattice *matrix;
    vector solved;       /**< With the walls' values in its ghost cells. */
    hw_view sides[6];    /**< By stored face, the values on the side walls that conduct, which have no ghost cells. */
    double *side_fluxes; /**< Room for a flux that varies over a side wall. */
    vector heat;         /**< Per volume and time. */
    hw_sum entries[ACCOUNTS]; /**< Not yet posted. */
    heating source;
    forcing *walls[6];
} load;

/** Collective. The arguments must outlive the load. Release it after a failure too. */
hw_status load_create(const problem *task, const material *matter, const lattice *matrix, load *self);
void load_release(load *self);

/** Add the means of the source and the fluxes over a step to the heat, and enter them as flowing for that long. Set the
 *  other walls' values to their means. Collective. */
hw_status load_add(load *self, time_span when);

/** Enter the flows that a solve found through the stored faces as lasting `duration`. Local. */
void load_conduct(load *self, const double flows[6], double duration);

#endif
