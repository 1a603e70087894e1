/* Blocking collectives through shared memory. Each returns an MPI error code, or HWM_DECLINED. */
#ifndef HWM_COLL_SHM_PATHS_H
#define HWM_COLL_SHM_PATHS_H

#include "coll/collective.h"

int hwm_shm_coll_barrier(const hwm_collective *call);
int hwm_shm_coll_bcast(const hwm_collective *call);
int hwm_shm_coll_allgather(const hwm_collective *call);
int hwm_shm_coll_alltoall(const hwm_collective *call);
int hwm_shm_coll_reduce(const hwm_collective *call);
int hwm_shm_coll_allreduce(const hwm_collective *call);
int hwm_shm_coll_reduce_scatter(const hwm_collective *call);

#endif
