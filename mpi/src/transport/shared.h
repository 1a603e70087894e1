/* Memory that the ranks of one node share, and the means to wake a rank that waits for a change in it. */
#ifndef HWM_TRANSPORT_SHARED_H
#define HWM_TRANSPORT_SHARED_H

#include "util/base.h"

#include <stdatomic.h>

/** Names a region to every rank of the node. Send it in a message. Never 0. */
typedef uint64_t hwm_shared_key;

/** Variables at a fixed place in the node's shared memory. Starts zeroed. */
typedef struct hwm_node_globals {
    _Atomic uint64_t quiescence;        /* the state word of p2p/quiescence.c */
    _Atomic hwm_shared_key wait_states; /* the region for deadlock/wait_state.h */
    _Atomic hwm_shared_key checker;     /* the region for check/node_state.h */
} hwm_node_globals;

hwm_node_globals *hwm_shared_globals(void);

/** Whether this rank may share memory with `world_rank`. Symmetric and transitive. With HALOWAVE_MPI_SHARED_PATHS=0
 *  it holds only for the rank itself, which sends collectives and windows down their message-based paths. */
bool hwm_shares_memory(int world_rank);

/** Whether the node has more ranks than cores to run them on. The same on all its ranks. */
bool hwm_oversubscribed(void);

/** Reserve a zeroed region, whose pages cost memory only once touched. Local. Returns 0 and sets errno on failure. */
hwm_shared_key hwm_shared_create(size_t bytes);

/** Map `bytes` of a region, page-aligned; `key` plus a multiple of the page size names a part of it. A non-NULL
 *  `address` replaces what is mapped there. Returns NULL and sets errno on failure. Undo it with munmap. */
void *hwm_shared_map(hwm_shared_key key, size_t bytes, void *address);

/** Return a region's memory to the system. Any one rank calls this, once no rank will touch the region again. */
void hwm_shared_destroy(hwm_shared_key key, size_t bytes);

/** Call after storing to shared memory that `world_rank` may be waiting on in HWM_WAIT_UNTIL. It costs one load of a
 *  rarely written line unless that rank sleeps, and needs neither a fence nor the lock. */
void hwm_wake(int world_rank);

#endif
