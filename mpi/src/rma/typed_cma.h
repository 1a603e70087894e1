/* Typed CMA copies to and from the private memory of another process on this node, which the kernel makes without that
 * process taking part. Containers and security modules often forbid it, so it is only an optimisation. transport/cma.h
 * enables and tests it. */
#ifndef HWM_RMA_TYPED_CMA_H
#define HWM_RMA_TYPED_CMA_H

#include "object/span.h"

#include <sys/types.h>

/** Move `bytes` between `local` and the stream of `remote`, from `position` on. Returns an MPI error code. */
int hwm_typed_cma_copy(pid_t pid, hwm_span remote, int64_t position, void *local, int64_t bytes, bool writing);

#endif
