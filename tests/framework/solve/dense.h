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
    double sink[MOST_CELLS], volumes[MOST_CELLS];
    bool closed[3][MOST_CELLS]; /* low faces that are 0, where faces are given */
    bool homogeneous;           /* the reference takes every wall's value for 0 */
} problem;

/* The number picks the dimensions and how the coefficients are given, and seeds the rest. The walls' functions keep a
 * pointer to the problem. It is never singular. */
void problem_create(int number, bool has_diagonal, problem *self);
void problem_release(problem *self);

/* Write the arrays to the descriptor's fields again. */
void problem_store(problem *self);

enum { INERT = -1 };

/* Give each cell the least cell of its part, or INERT. A part floats if that cell's `floats` is set. */
void problem_find_parts(const problem *self, double shift, int *parts, bool *floats);

/* What the Neumann walls add to a cell's b. */
double problem_flux(const problem *self, int cell);

/* Solve with `shift` times the diagonal, for the walls' values at `time`. `flows` may be NULL. An inert cell keeps its
 * x. A floating part keeps its mean, and its inputs must cancel. */
void problem_solve(const problem *self, double shift, double time, const double *b, double *x, double flows[6]);

#endif
