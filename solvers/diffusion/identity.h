/* What a resumed run must have in common with the one that it continues. */
#ifndef SOLVERS_DIFFUSION_IDENTITY_H
#define SOLVERS_DIFFUSION_IDENTITY_H

#include "diffusion/linear/material.h"

/** The lines for hw_output_desc.identity, for free(). Local.
 *
 *  Numbers count by value, expressions by their text without spaces, and maps by their content, wherever they lie.
 *  The end, the frames, the probes and the tolerance are no part of it. */
char *identity_describe(const heat_problem *problem, const grid_material *material, uint64_t initial_checksum);

#endif
