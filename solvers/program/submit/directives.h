/* The #SBATCH lines of a job's script. */
#ifndef SOLVERS_PROGRAM_SUBMIT_DIRECTIVES_H
#define SOLVERS_PROGRAM_SUBMIT_DIRECTIVES_H

#include "program/submit/job.h"

#include <stdio.h>

void directives_print(const batch_job *job, FILE *stream);

/** The path of the job's logs up to the dot before the job id, for free(). It is the stem if Slurm can write that. */
char *directives_log_stem(const batch_job *job);

#endif
