/* A job on several nodes, as a step of the Slurm allocation. srun starts mpiexec again as each task, with the same
 * command line after TASK_OPTION, and that becomes the rank. */
#ifndef MPIEXEC_SRUN_H
#define MPIEXEC_SRUN_H

#include "placement.h"

#define TASK_OPTION "--as-slurm-task"

/** Runs the step, forwards signals to it, and returns its status. `words` is the command line as it was given. */
int srun_run(const allocation *granted, const placement *place, const launch_options *options, char **words);

/** `argv` starts with TASK_OPTION. */
_Noreturn void srun_become_rank(char **argv);

#endif
