/* Blocking collectives for the library's own use. Arguments are already valid; results are MPI error codes. They count
 * in the communicator's order of collective calls, like the user's. */
#ifndef HWM_COLL_COLL_H
#define HWM_COLL_COLL_H

#include "object/comm.h"
#include "object/op.h"
#include "object/span.h"

int hwm_barrier(hwm_comm *comm);
int hwm_bcast(hwm_comm *comm, void *data, int64_t bytes, int root);

/** `all` gets `bytes` from each rank of `comm->peers`. */
int hwm_allgather(hwm_comm *comm, const void *mine, int64_t bytes, void *all);

/** `bytes` for each rank, and from each. */
int hwm_alltoall(hwm_comm *comm, const void *outgoing, int64_t bytes, void *incoming);

/** In place, on a predefined datatype that suits the operation. */
int hwm_allreduce(hwm_comm *comm, void *data, int64_t count, MPI_Datatype datatype, hwm_op_code op);

#endif
