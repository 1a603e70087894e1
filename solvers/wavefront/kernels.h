/* The recurrences. Each call sets the descriptor's kernel, params and start, and the problem's type. */
#ifndef SOLVERS_WAVEFRONT_KERNELS_H
#define SOLVERS_WAVEFRONT_KERNELS_H

#include "wavefront/problem.h"

/** The plane of `local` that holds the best score in the column so far. */
enum { BEST_PLANE = 3 };

/** paths, prk, relax and gauss-seidel. Two of them set a recurrence instead. Local. */
hw_status kernels_choose_numeric(wavefront_problem *problem);

/** edit-distance, global and local, on whole scores in the narrowest cells that cannot overflow. */
void kernels_choose_alignment(wavefront_problem *problem);

/** Replace that choice with a kernel on the differences between scores, if one applies. They fit in 8 bits however long
 *  the sequences are, so a vector holds four times as many cells. */
void kernels_prefer_differences(wavefront_problem *problem);

#endif
