/* What a resumed run of equations must share with the run before it. */
#ifndef SOLVERS_EQUATIONS_IDENTITY_H
#define SOLVERS_EQUATIONS_IDENTITY_H

#include "equations/problem/problem.h"

/** Lines of "key = value", for free(). `checksums` are those of the maps. */
char *system_identity(const equation_system *system, const uint64_t *checksums);

#endif
