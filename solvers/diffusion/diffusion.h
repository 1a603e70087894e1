/* The diffusion solver: capacity * du/dt = div(conductivity * grad u) + source, by cell-centred finite volumes. */
#ifndef SOLVERS_DIFFUSION_DIFFUSION_H
#define SOLVERS_DIFFUSION_DIFFUSION_H

#include "program/solver.h"

extern const solver diffusion_solver;
extern const run_methods diffusion_run;
extern const trial_methods diffusion_trial;
hw_status diffusion_tabulate(const run_file *file, const hw_reader *output, named_cells *row);

#endif
