/* What is given in an implicit solve: the heat of sources and fluxes, the values on other walls, and the accounts. */
#ifndef SOLVERS_DIFFUSION_LOAD_H
#define SOLVERS_DIFFUSION_LOAD_H

#include "diffusion/balance.h"
#include "multigrid/lattice.h"

typedef struct {
    const problem *task;
    const material *matter;
    const lattice *matrix;
    vector solved;                    /**< With the walls' values in its ghost cells. */
    vector heat;                      /**< Per volume and time. */
    hw_sum entries[ACCOUNTS];         /**< Not yet posted. */
    double source_time, source_total; /* of the source's field, as it stands */
} load;

/** Collective. The arguments must outlive the load. Release it after a failure too. */
hw_status load_create(const problem *task, const material *matter, const lattice *matrix, load *self);
void load_release(load *self);

/** Set the walls' values to 0. Local. */
void load_clear_walls(load *self);

/** Add `weight` times what is given at `time` to the heat and the walls' values, and enter that heat as flowing for
 *  `duration`. Collective. */
hw_status load_add(load *self, double time, double weight, double duration);

/** Enter the flows that a solve found through the walls as lasting `duration`. Local. */
void load_conduct(load *self, const double flows[6], double duration);

#endif
