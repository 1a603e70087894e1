/* A graded axis: grid.x = LENGTH:CELLS[:LAST CELL OVER FIRST] ... */
#ifndef SOLVERS_DIFFUSION_PROBLEM_GRADING_H
#define SOLVERS_DIFFUSION_PROBLEM_GRADING_H

#include "diffusion/problem/formula.h"
#include "program/run_file/run_file.h"

typedef struct {
    hw_index cells;
    double size;
    double *faces; /**< From 0 to `size`, in the pool; NULL if all cells are equal. */
} graded_axis;

/** The faces have the same bits on any processor. Local. */
hw_status grading_read(const run_file *file, const char *key, formula_pool *pool, graded_axis *self);

#endif
