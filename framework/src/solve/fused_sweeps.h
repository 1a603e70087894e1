/* Several sweeps over a vector for the memory traffic of one. */
#ifndef HWI_SOLVE_FUSED_SWEEPS_H
#define HWI_SOLVE_FUSED_SWEEPS_H

#include "solve/matrix.h"

/** Give the result of running each stage over the whole grid in turn, with a halo exchange of x between them.
 *
 *  Collective. The first stage reads no neighbours. Each later one reads a star of x, and writes either no cell of x
 *  or only those of one colour, the other than the stage before it. Stages get no sums. */
hw_status hwi_run_fused_sweeps(const hwi_matrix *matrix, const hwi_vector *x, span_work *const *stages, int count,
                               const void *context);

#endif
