/* The wavefront solver. */
#ifndef SOLVERS_WAVEFRONT_WAVEFRONT_H
#define SOLVERS_WAVEFRONT_WAVEFRONT_H

#include "program/solver.h"

#include <halowave/output.h>

extern const solver wavefront_solver;

/* Its parts */

hw_status wavefront_run(solver_job *job);
hw_status wavefront_compare(solver_job *job);
hw_status wavefront_plot(const run_file *file, const char *output, const char *path);

/** Claim the job's output. Collective. A sweep has no restart points, so resuming computes the same run again. */
hw_status wavefront_claim_output(const solver_job *job, hw_output **output);

#endif
