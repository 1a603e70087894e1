/* A checked request for a batch job. */
#ifndef SOLVERS_PROGRAM_SUBMIT_JOB_H
#define SOLVERS_PROGRAM_SUBMIT_JOB_H

#include "program/submit/profile.h"
#include "program/submit/sweep.h"

typedef enum { JOB_RUN, JOB_COMPARE, JOB_PROGRAM } job_kind;

/** How a job that names no ranks or threads uses the whole nodes that it gets. */
typedef enum {
    NODES_AS_ASKED,   /**< It names some, and gets just those. */
    NODES_ONE_RANK,   /**< One rank on each, with the threads that the smallest has CPUs for. */
    NODES_BY_SIZE,    /**< Likewise, but where they differ, a larger one has more ranks. */
    NODES_RANK_A_CPU, /**< Without threads. */
} node_use;

typedef struct {
    job_kind kind;
    char *folder;       /**< The working directory. Like all paths here, absolute. */
    char *program;      /**< halowave, or the user's. */
    const char *stem;   /**< The job's files start with it: the output's path without its extension, if it has one. */
    bool resumable;     /**< Whether it is warned of its time limit, and requeued on status 75. */
    const sweep *cases; /**< None for the user's program. */

    char *const *arguments; /**< Of the user's program, ending with NULL. */

    const char *extension; /**< Of the output: empty, or from the dot on. */
    char *run_text;
    bool force, resume;

    profile site;
    int nodes, ranks_per_node, threads; /**< 0 leaves one to Slurm. */
    node_use use;
    char *time; /**< For --time, or NULL. */
    long warning_seconds;
    char *const *options; /**< The user's words for sbatch, ending with NULL. */
} batch_job;

#endif
