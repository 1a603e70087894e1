/* The monte-carlo solver: pi, or the integral of an expression over a box. */
#ifndef SOLVERS_MONTE_CARLO_MONTE_CARLO_H
#define SOLVERS_MONTE_CARLO_MONTE_CARLO_H

#include "program/solver.h"

extern const solver monte_carlo_solver;

extern const run_methods monte_carlo_run;
hw_status monte_carlo_tabulate(const run_file *file, const hw_reader *output, named_cells *row);
hw_status monte_carlo_plot(const run_file *file, const char *output, const char *path);

#endif
