/* Cross Memory Attach (CMA): copies between two processes by process_vm_readv and process_vm_writev. */
#ifndef HWM_TRANSPORT_CMA_H
#define HWM_TRANSPORT_CMA_H

#include "util/base.h"

/** Let the node's ranks reach this process. Returns false if HALOWAVE_MPI_CROSS_MEMORY forbids it. */
bool hwm_cma_enable(void);

/** Whether this process can read and write that of `world_rank`, which is on this node and has sent a message since it
 *  called hwm_cma_enable. Tried once for each rank. */
bool hwm_cma_reaches(int world_rank);

/** Returns whether all bytes were copied. The rank must be as for hwm_cma_reaches, but need not be reachable. */
bool hwm_cma_copy(int world_rank, uintptr_t remote, void *local, int64_t bytes, bool writing);

void hwm_cma_stop(void);

#endif
