/* The diffusion solver: capacity * du/dt = div(conductivity * grad u) + source, by cell-centred finite volumes. */
#ifndef SOLVERS_DIFFUSION_DIFFUSION_H
#define SOLVERS_DIFFUSION_DIFFUSION_H

#include "program/solver.h"

extern const solver diffusion_solver;

/** The solver's `run`. */
hw_status diffusion_run(solver_job *job);

#endif
