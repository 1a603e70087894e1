/* The user's options for sbatch, and handing a job to it. */
#ifndef SOLVERS_PROGRAM_SUBMIT_SBATCH_H
#define SOLVERS_PROGRAM_SUBMIT_SBATCH_H

#include "program/submit/job.h"

/** Refuse a word that sbatch would take for the script. `options` ends with NULL. */
hw_status sbatch_check_options(char *const *options);

/** The last value of `--name` or `-letter` among them, or NULL. `letter` may be 0. */
const char *sbatch_option(char *const *options, const char *name, char letter);

/** Refuse an --array whose tasks would not each have a case of their own. */
hw_status sbatch_check_array(const batch_job *job);

/** Save the script beside the output, submit it, and print the job id and where the job's files will be. */
hw_status sbatch_submit(const batch_job *job);

#endif
