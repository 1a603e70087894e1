/* Some cells' values of a few variables, such as maps: every combination that occurs if there are few, or else a
 * pseudo-random choice of them, with each variable's extremes. It does not depend on ranks or on the cells' order. */
#ifndef SOLVERS_PROGRAM_PULSES_CELL_SAMPLE_H
#define SOLVERS_PROGRAM_PULSES_CELL_SAMPLE_H

#include <halowave/expression.h>
#include <mpi.h>
#include <stdbool.h>

enum { CELL_VARIABLES = HW_EXPRESSION_MAX_VARIABLES, MOST_SAMPLED_CELLS = 256 };

typedef struct {
    int count;
    bool is_complete;                 /**< Whether no cell has other values. */
    double (*values)[CELL_VARIABLES]; /**< For free(). Variables outside the set are 0. */
} cell_sample;

typedef struct cell_sampler cell_sampler;

/** For a set of variables, a bit for each. It keeps `most` cells, up to the limit above, beside the extremes. Local. */
cell_sampler *cell_sampler_start(uint32_t variables, int most);

/** A cell with a NaN is left out. Local. */
void cell_sampler_add(cell_sampler *self, const double values[CELL_VARIABLES]);

/** Merge the ranks' cells, and free the sampler. Collective. */
cell_sample cell_sampler_finish(cell_sampler *self, MPI_Comm comm);

#endif
