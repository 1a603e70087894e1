/* The mean over a box without surfaces, by the block interpreter. */
#ifndef HWI_QUADRATURE_TENSOR_H
#define HWI_QUADRATURE_TENSOR_H

#include "quadrature/sweep.h"

/* As hwi_sweep_mean, for the graph's own values. NaN where that has to do the work: if the box has a surface, a series
 * axis, few points, or a value that is not allowed. */
double hwi_tensor_mean(const hwi_sweep *sweep, bool positive, double *size);

#endif
