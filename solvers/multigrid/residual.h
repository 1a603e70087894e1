/* The true residual of A x = b, and the sizes that it is judged against. */
#ifndef SOLVERS_MULTIGRID_RESIDUAL_H
#define SOLVERS_MULTIGRID_RESIDUAL_H

#include "multigrid/assembly.h"
#include "multigrid/expansion.h"

/** Of b - A x, of b with what the walls add to it, and of what one rounding of x to doubles does to A x. */
typedef struct {
    double residual, given, rounding;
} norms;

typedef struct {
    norms plain; /**< 2-norms. */
    norms even;  /**< With each equation divided by its diagonal, so that a poor conductor counts as much as a good. */
    double net;  /**< The sum of the residuals. */

    /* These are 1-norms. */
    double residual, rounding;
    double heat;            /**< Of b - shift * mass * x. */
    double stored_rounding; /**< What one rounding of x does to that. */
} residual_sizes;

typedef struct {
    const assembly *equations;
    const hw_view *b, *residual;
    const expansion *x; /**< Normalised. */
    double imbalance;   /**< b counts as b - imbalance * |b|, which doubles could not hold. */
    bool wants_even;    /**< Otherwise those norms are 0. */
} residual_desc;

/** Set residual = b - A x. Collective. Fails if a size is not finite. */
hw_status residual_measure(const residual_desc *desc, residual_sizes *sizes);

#endif
