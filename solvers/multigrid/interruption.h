/* A way to break off a long solve. */
#ifndef SOLVERS_MULTIGRID_INTERRUPTION_H
#define SOLVERS_MULTIGRID_INTERRUPTION_H

#include <halowave/multigrid.h>

typedef hw_interruption interruption;

#endif
