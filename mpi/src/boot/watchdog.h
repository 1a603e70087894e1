/* Ending a job under srun. Private to boot/.
 *
 * By default Slurm leaves the other tasks running when one dies. So a watchdog thread in each rank monitors the next
 * rank of its node; the transport between nodes monitors whole nodes. */
#ifndef HWM_BOOT_WATCHDOG_H
#define HWM_BOOT_WATCHDOG_H

#include "boot/job_table.h"
#include "boot/pmi.h"

/** From now on, end the job if the ranks take too long to reach MPI_Init. */
void hwm_watchdog_start(const hwm_pmi *pmi);

/** Start monitoring the next rank. Call it once all ranks of the node have locked their slots. */
void hwm_watchdog_monitor(hwm_job_table *node_table, int descriptor);

void hwm_watchdog_stop(void);

/** End the job so that srun exits with `status`, which must already be in the job table if there is one. */
_Noreturn void hwm_watchdog_abort(const hwm_pmi *pmi, int status);

#endif
