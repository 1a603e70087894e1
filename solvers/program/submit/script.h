/* The batch script of a checked request. It holds the run file, so it is complete in itself. */
#ifndef SOLVERS_PROGRAM_SUBMIT_SCRIPT_H
#define SOLVERS_PROGRAM_SUBMIT_SCRIPT_H

#include "program/submit/profile.h"
#include "program/submit/sweep.h"

#include <stdio.h>

typedef struct {
    char *program, *folder; /**< This program and the working directory. Like all paths here, absolute. */
    char *stem;             /**< The output's path without its extension: the job's other files start with it. */
    char *extension;        /**< Empty, or from the dot on. */
    char *run_text;
    bool resumable; /**< Whether the solver stops on SIGUSR1. */
    bool force, resume;
    sweep cases;

    profile site;
    int nodes, ranks_per_node, threads; /**< 0 leaves one to Slurm. */
    bool whole_nodes;
    char *time; /**< For --time, or NULL. */
    long warning_seconds;
    char *const *options; /**< The user's words for sbatch, ending with NULL. */
} batch_job;

void script_print(const batch_job *job, FILE *stream);

/** The output of a case, for free(). */
char *script_output(const batch_job *job, int which);

/** The path of the job's logs up to the dot before the job id, for free(). It is the stem if Slurm can write that. */
char *script_log_stem(const batch_job *job);

#endif
