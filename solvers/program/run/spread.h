/* Thinning a table that is all in memory, evenly over its time. */
#ifndef SOLVERS_PROGRAM_RUN_SPREAD_H
#define SOLVERS_PROGRAM_RUN_SPREAD_H

#include <halowave/base.h>

/** Move `wanted` of the `count` rows to the front, in order, and return their number. A row is a rising time and then
 *  `values` numbers. The first and last rows stay, and each value's extremes in each stretch of time. So more stay if
 *  `wanted` is below 2 * values + 2. */
hw_index spread_rows(double *rows, hw_index count, hw_index values, hw_index wanted);

#endif
