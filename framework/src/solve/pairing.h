/* Pairwise aggregation: which nodes of a sparse matrix make one coarse node. */
#ifndef HWI_SOLVE_PAIRING_H
#define HWI_SOLVE_PAIRING_H

#include "solve/sparse.h"

/** Join nodes in pairs, twice over, and make `coarse` the matrix of the aggregates. Collective.
 *
 *  `aggregate` gets each node's aggregate. No aggregate spans ranks, and none holds two parts that are each much better
 * connected elsewhere than to one another: `tolerance` bounds that ratio, and with it the two-level condition number.
 *  `coarse` starts as zeros, and is to be released after a failure too. */
hw_status hwi_pairing_coarsen(const hwi_sparse *fine, double tolerance, int *aggregate, hwi_sparse *coarse);

#endif
