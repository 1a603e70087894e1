/* Preconditioned conjugate gradients: a direct solve in 1D, and multigrid otherwise. */
#ifndef SOLVERS_MULTIGRID_GRADIENTS_H
#define SOLVERS_MULTIGRID_GRADIENTS_H

#include "multigrid/chain.h"
#include "multigrid/cycle.h"
#include "multigrid/interruption.h"

typedef struct {
    const lattice *matrix;
    vector residual, corrected, direction, product;
    vector scratch; /**< Only with a rough cycle, which makes the method flexible. */
    chain *chain;
    cycle *cycle;
    bool floating;
    double diagonal; /**< Its sum, if floating. */
} gradients;

/** All are collective. Start from zeros, and release after a failure too. The arguments are as for cycle_desc. */
hw_status gradients_create(const lattice *matrix, const double spacing[3], bool rough, gradients *self);
void gradients_release(gradients *self);

/** As cycle_shift. */
void gradients_shift(gradients *self, bool floating);

typedef struct {
    double norm;      /**< Of the residual at the start; greater than 0. */
    double reduction; /**< What the residual is to shrink by. */
    int budget;       /**< The iterations allowed. */
    interruption *pause;

    int iterations;
    bool reached;
} gradients_goal;

/** Improve x, whose residual the caller has put in self->residual. */
hw_status gradients_run(gradients *self, const hw_view *x, gradients_goal *goal);

#endif
