/* The memory of MPI_Alloc_mem and of allocated windows. The node's other ranks can map it, so that their one-sided
 * access to it is a plain copy. */
#ifndef HWM_RMA_MEMORY_H
#define HWM_RMA_MEMORY_H

#include "object/info.h"
#include "transport/shared.h"

/** Where some bytes lie in the node's shared memory. The key is 0 if they are private. */
typedef struct hwm_shared_location {
    hwm_shared_key key;
    size_t offset; /* under a page */
} hwm_shared_location;

/** Honours the hint mpi_minimum_memory_alignment. Unless `must_share` is set, the memory may turn out private.
 *  Returns an MPI error code. */
int hwm_memory_allocate(size_t bytes, const hwm_info *hints, bool must_share, void **base);

/** False if `base` is not what hwm_memory_allocate returned. */
bool hwm_memory_free(void *base);

/** Accepts any address, including private memory. */
hwm_shared_location hwm_memory_locate(const void *base, size_t bytes);

/** Map what another rank has located; NULL if that fails. */
char *hwm_memory_map(hwm_shared_location location, size_t bytes);
void hwm_memory_unmap(hwm_shared_location location, size_t bytes, char *base);

#endif
