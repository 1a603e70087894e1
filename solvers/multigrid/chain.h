/* The direct solution of a 1D lattice, periodic or not, on any number of ranks. */
#ifndef SOLVERS_MULTIGRID_CHAIN_H
#define SOLVERS_MULTIGRID_CHAIN_H

#include "multigrid/lattice.h"

typedef struct chain chain;

/** All are collective. The matrix must outlive the chain. */
hw_status chain_create(const lattice *matrix, chain **result);
void chain_destroy(chain *self);

/** As cycle_shift. */
void chain_shift(chain *self, bool floating);

void chain_solve(chain *self, const hw_view *b, const hw_view *x);

#endif
