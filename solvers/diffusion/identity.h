/* What a resumed run must have in common with the one that it continues. */
#ifndef SOLVERS_DIFFUSION_IDENTITY_H
#define SOLVERS_DIFFUSION_IDENTITY_H

#include "diffusion/inputs/maps.h"
#include "diffusion/problem/problem.h"

/** The lines for hw_output_desc.identity, for free(). Local.
 *
 *  Numbers count by value, expressions by their text without spaces, and maps by their content, wherever they lie.
 *  The end, the frames, the probes, the tolerance and the accuracy are no part of it. */
char *identity_describe(const heat_problem *problem, const cell_maps *maps);

/** Likewise, what makes a statistic the same probe. */
char *identity_of_statistic(const heat_problem *problem, const probe_statistic *given);

#endif
