/* A job's processes, from their start to the job's exit status. */
#ifndef MPIEXEC_JOB_H
#define MPIEXEC_JOB_H

#include "boot/job_table.h"
#include "options.h"
#include "output.h"

#include <signal.h>

typedef struct {
    pid_t pid; /* leads a process group; left a zombie to the end, so that the pid cannot be reused */
    const application *program;
    bool exited;
    int signal; /* that killed it, or 0 */
    int status;
    bool mpi_process_gone; /* at the last check its MPI process was gone, although its wrapper still runs */
} rank_process;

typedef struct {
    int size;
    rank_process *ranks;
    hwm_job_table *table;
    int table_file;
    sigset_t awaited;           /* blocked, for job_supervise to take */
    sigset_t forwarded;         /* to the ranks, so far */
    bool failed;                /* the remaining ranks must be killed */
    bool only_missing_finalize; /* the failure is harmless if every rank exits with 0 */
    int status;                 /* mpiexec's */
    char failure_message[1024]; /* may stay empty, when the user knows already */
} job;

/** Starts the ranks, with their output connected to `relay`. Call it while the process has one thread. */
void job_start(job *self, const launch_options *options, output *relay);

/** Forwards signals until every rank has exited, ends the job if one fails, and sets `status` and `failure_message`. */
void job_supervise(job *self);

/** Kills whatever the ranks left running, and frees the job. */
void job_destroy(job *self);

#endif
