/* How large an expression is over a whole lattice, roughly: what errors in its cells are measured against. */
#ifndef HWI_QUADRATURE_EXTENT_H
#define HWI_QUADRATURE_EXTENT_H

#include "quadrature/workspace.h"

/* As hw_quadrature_range. */
void hwi_extent_range(hwi_workspace *work, const hwi_graph *graph, hwi_interval *range);

/* The mean distance of the values from `level`. It errs on the low side, and is sought until it is within `factor`. */
double hwi_extent_distance(hwi_workspace *work, const hwi_graph *graph, double level, double factor);

/* The cells outside which the values are negligible beside `size`, at any of the lattice's times. It may be empty. */
hw_box hwi_extent_support(hwi_workspace *work, const hwi_graph *graph, double size);

#endif
