/* Becoming a rank, in a child of mpiexec or in a task of srun. */
#ifndef MPIEXEC_RANK_H
#define MPIEXEC_RANK_H

#include "options.h"

#include <sched.h>

/** The processors of each of this node's `ranks`, or NULL to leave them unbound. The caller frees it. */
cpu_set_t *rank_plan_shares(const launch_options *options, int ranks);

/** Sets the rank's variables, folder and processors, unless `share` is NULL, and runs its program. Returns only on
 *  failure, with errno set, and gives the status to exit with. */
int rank_execute(const application *program, int rank, const cpu_set_t *share);

#endif
