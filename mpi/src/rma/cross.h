/* Copies to and from the private memory of another process on this node, which the kernel makes without that process
 * taking part. Containers and security modules often forbid it, so it is only ever a short cut, which
 * transport/cma.h opens and tries. */
#ifndef HWM_RMA_CROSS_H
#define HWM_RMA_CROSS_H

#include "object/span.h"

#include <sys/types.h>

/** Move `bytes` between `local` and the stream of `remote`, from `position` on. Returns an MPI error code. */
int hwm_cross_copy(pid_t pid, hwm_span remote, int64_t position, void *local, int64_t bytes, bool writing);

#endif
