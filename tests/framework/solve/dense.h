/* Random problems, and their solution by Gaussian elimination on the whole matrix. */
#ifndef TESTS_FRAMEWORK_SOLVE_DENSE_H
#define TESTS_FRAMEWORK_SOLVE_DENSE_H

#include "cells.h"

enum { MOST_CELLS = 400 };

typedef struct {
    hw_grid *grid;
    hw_multigrid_desc desc;
    int count;
    double conductivity[MOST_CELLS], diagonal[MOST_CELLS], b[MOST_CELLS];
} problem;

/* The number picks the dimensions and how the coefficients are given, and seeds the rest. The walls' functions keep a
 * pointer to the problem. It is never singular. */
void problem_create(int number, bool has_diagonal, problem *self);
void problem_release(problem *self);

/* Solve with `shift` times the diagonal, for the walls' values at `time`. `flows` may be NULL. */
void problem_solve(const problem *self, double shift, double time, const double *b, double *x, double flows[6]);

#endif
