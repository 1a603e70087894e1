/* Joining a job that Slurm's srun has started. Private to boot/.
 *
 * Each node's first rank does what mpiexec would: it makes the job table and the shared memory, which the others open
 * through /proc. Neither has a name, so nothing is left behind. Slots are indexed by node rank. */
#ifndef HWM_BOOT_SRUN_H
#define HWM_BOOT_SRUN_H

#include "boot/job_table.h"
#include "boot/pmi.h"

/** If srun started this process as one of several, connects to Slurm, sets the job's rank and size, and returns the
 *  interface; otherwise NULL. Local. Where srun offers no interface that works, says so and exits. */
const hwm_pmi *hwm_srun_connect(void);

/** Collective. Fills in the rest of the job, and returns the node's job table with this rank's slot locked. */
hwm_job_table *hwm_srun_join(const hwm_pmi *pmi);

typedef struct hwm_rank_location {
    int node; /* its first rank */
    int node_rank;
} hwm_rank_location;

/** By rank; NULL unless hwm_srun_join has run. */
extern hwm_rank_location *hwm_rank_locations;

#endif
