/* What decides whether an adaptive step is kept: the greatest error and change of u, and its range. */
#ifndef SOLVERS_DIFFUSION_NETWORK_STEP_MEASURES_H
#define SOLVERS_DIFFUSION_NETWORK_STEP_MEASURES_H

#include "diffusion/network/network.h"

/** A NaN in u or in its errors makes the error infinite. */
typedef struct {
    double error, change, range[2];
} step_measures;

/** Of the step from WORK_START to u, with a field of its errors. Collective. */
hw_status step_measures_find(const network *net, hw_field *errors, step_measures *measures);

/** Or, in a pass of one's own: add each span to the row's maxima, and read the totals. Local. */
void step_measures_add(const double *u, const double *start, const double *errors, int count, double *greatest);
step_measures step_measures_of(const row_totals *found);

#endif
