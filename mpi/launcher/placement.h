/* Where a job's ranks go: on this machine, or on the nodes of the Slurm allocation that mpiexec runs in. */
#ifndef MPIEXEC_PLACEMENT_H
#define MPIEXEC_PLACEMENT_H

#include "options.h"

typedef struct {
    long job;
    int nodes; /* 0 if there is no allocation for mpiexec to use */
    int tasks, cpus;
    int least_cpus; /* of any node */
    bool has_this_node;
} allocation;

typedef struct {
    int nodes;         /* that srun is to use; 0 for a job on this machine */
    bool overcommit;   /* some node gets more ranks than it has CPUs */
    bool as_allocated; /* there is one rank for each task that the allocation asked for */
} placement;

/** An mpiexec that is itself a task of srun or a rank of a launcher has been placed already, and finds none. */
allocation allocation_find(void);

/** Sets the number of ranks where the command line gave none. Exits if the ranks cannot go where it says. */
placement placement_choose(const allocation *granted, launch_options *options);

#endif
