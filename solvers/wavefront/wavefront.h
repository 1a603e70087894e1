/* The wavefront solver. */
#ifndef SOLVERS_WAVEFRONT_WAVEFRONT_H
#define SOLVERS_WAVEFRONT_WAVEFRONT_H

#include "program/solver.h"

extern const solver wavefront_solver;

/* Its parts */

extern const run_methods wavefront_run;
hw_status wavefront_compare(solver_job *job);
hw_status wavefront_plot(const run_file *file, const char *output, const char *path);

#endif
