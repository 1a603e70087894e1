/* Preconditioned conjugate gradients: a direct solve in 1D, and multigrid otherwise. */
#ifndef HWI_SOLVE_CONJUGATE_GRADIENTS_H
#define HWI_SOLVE_CONJUGATE_GRADIENTS_H

#include "solve/aggregation.h"
#include "solve/cycle.h"
#include "solve/parts.h"
#include "solve/tridiagonal.h"
#include <halowave/multigrid.h>

typedef struct {
    const hwi_matrix *matrix;
    const hwi_parts *parts;
    hwi_vector residual, preconditioned, direction, product;
    hwi_tridiagonal *direct; /**< The preconditioner is one of these three. */
    hwi_cycle *cycle;
    hwi_aggregation *algebraic; /**< It makes the method flexible. */
    double negligible;          /**< The row sum up to which a part counts as singular. */
    bool singular;              /**< Whether any does. */
} hwi_cg;

/** All are collective. Start from zeros, and release after a failure too. */
hw_status hwi_cg_create(const hwi_parts *parts, const double spacing[3], bool algebraic, hwi_cg *self);
void hwi_cg_release(hwi_cg *self);

/** As hwi_cycle_update and hwi_cycle_shift. */
hw_status hwi_cg_update(hwi_cg *self, bool faces_changed);
void hwi_cg_shift(hwi_cg *self, double negligible);

typedef struct {
    double norm;                   /**< Of the residual at the start; greater than 0. */
    double reduction;              /**< What the residual is to shrink by. */
    int budget;                    /**< The iterations allowed. */
    hw_interruption *interruption; /**< Or NULL. */

    int iterations;
    bool reached;
    double error; /**< From hwi_cg_correct: about what the error has shrunk by. */
} hwi_cg_goal;

/** Improve x, whose residual the caller has put in self->residual. */
hw_status hwi_cg_run(hwi_cg *self, const hw_view *x, hwi_cg_goal *goal);

/** Set x to the solution for b, until its error has shrunk by about goal->reduction. `b` may be `x`. The goal needs no
 *  norm, and gets one that is finite only if b is. `contraction` bounds the ratio of each cell's
 *  links to its diagonal. */
hw_status hwi_cg_correct(hwi_cg *self, const hw_view *b, const hw_view *x, double contraction, hwi_cg_goal *goal);

#endif
