/* The true residual of A x = b, and the sizes that it is judged against. */
#ifndef HWI_SOLVE_RESIDUAL_H
#define HWI_SOLVE_RESIDUAL_H

#include "solve/assembly.h"
#include "solve/extended.h"

/** Of b - A x, of b with what the walls add to it, and of what one rounding of x to doubles does to A x. */
typedef struct {
    double residual, given, rounding;
} hwi_norms;

typedef struct {
    hwi_norms unscaled; /**< 2-norms. */
    hwi_norms
        scaled; /**< With each equation divided by its diagonal, so that a poor conductor counts as much as a good. */
    double net; /**< The sum of the residuals. */

    /* These are 1-norms. */
    double residual, rounding;
    double heat;            /**< Of b - (shift * mass + own_sink) * x. */
    double stored_rounding; /**< What one rounding of x does to that. */
} hwi_residual_sizes;

typedef struct {
    const hwi_assembly *equations;
    const hw_view *b, *residual;
    const hwi_extended *x;   /**< Normalised. */
    const double *imbalance; /**< By piece, or NULL. b counts as b - imbalance * |b|, which doubles could not hold. */
    bool wants_scaled;       /**< Otherwise those norms are 0. */
} hwi_residual_desc;

/** Set residual = b - A x. Collective. Fails if a size is not finite. */
hw_status hwi_residual_measure(const hwi_residual_desc *desc, hwi_residual_sizes *sizes);

#endif
