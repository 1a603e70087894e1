/* Preconditioned conjugate gradients: a direct solve in 1D, and multigrid otherwise. */
#ifndef HWI_SOLVE_CONJUGATE_GRADIENTS_H
#define HWI_SOLVE_CONJUGATE_GRADIENTS_H

#include "solve/cycle.h"
#include "solve/tridiagonal.h"
#include <halowave/multigrid.h>

typedef struct {
    const hwi_matrix *matrix;
    hwi_vector residual, preconditioned, direction, product;
    hwi_vector scratch; /**< Only with an algebraic cycle, which makes the method flexible. */
    hwi_tridiagonal *direct;
    hwi_cycle *cycle;
    bool singular;
    double diagonal; /**< Its sum, if singular. */
} hwi_cg;

/** All are collective. Start from zeros, and release after a failure too. The arguments are as for hwi_cycle_desc. */
hw_status hwi_cg_create(const hwi_matrix *matrix, const double spacing[3], bool algebraic, hwi_cg *self);
void hwi_cg_release(hwi_cg *self);

/** As hwi_cycle_shift. */
void hwi_cg_shift(hwi_cg *self, bool singular);

typedef struct {
    double norm;                   /**< Of the residual at the start; greater than 0. */
    double reduction;              /**< What the residual is to shrink by. */
    int budget;                    /**< The iterations allowed. */
    hw_interruption *interruption; /**< Or NULL. */

    int iterations;
    bool reached;
} hwi_cg_goal;

/** Improve x, whose residual the caller has put in self->residual. */
hw_status hwi_cg_run(hwi_cg *self, const hw_view *x, hwi_cg_goal *goal);

#endif
