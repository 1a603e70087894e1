/* Collectives without messages, through a region of memory that all ranks of a communicator share.
 *
 * They proceed in rounds: write, barrier, read. A rank cannot be two rounds ahead of another, so two copies of
 * everything are enough and nothing needs acknowledging. There are three ways to pass data:
 *
 *   word           8 bytes for all ranks, in the cache line of the barrier's flag.
 *   public buffer  a buffer that one rank writes and all ranks read.
 *   mailbox        a buffer for one rank. Two ranks swap their mailboxes in each round, so each writes to the lines
 *                  that it has just read and still holds. That takes a third less time than writing to its own. */
#ifndef HWM_COLL_SHM_SHM_COLL_H
#define HWM_COLL_SHM_SHM_COLL_H

#include "object/comm.h"
#include "transport/shared.h"

#include <stdatomic.h>

enum {
    HWM_PUBLIC_BUFFER_BYTES = 32 << 10, /* no mailbox is larger */
    HWM_SMALL_ROOTED = 16 << 10, /* up to this many bytes, a broadcast or a reduction must not wait for all ranks */
    HWM_BCAST_SLOTS = 16,
    HWM_BCAST_SLOT_BYTES = 1000,
};

/** Two ranks share a cache line: whoever takes it to set a flag sees the other's at no further cost. */
typedef struct hwm_barrier_flag {
    _Atomic uint64_t round;
    uint32_t signatures[2];
    uint64_t words[2];
} hwm_barrier_flag;

/** A small broadcast, outside the rounds. */
typedef struct hwm_bcast_slot {
    _Alignas(HWM_CACHE_LINE) _Atomic uint64_t announced; /* the latest broadcast that had this slot */
    _Atomic uint64_t holds;                              /* the latest that put its data here */
    int64_t bytes;
    char data[HWM_BCAST_SLOT_BYTES];
} hwm_bcast_slot;

typedef struct hwm_padded_counter {
    _Alignas(HWM_CACHE_LINE) _Atomic uint64_t value;
} hwm_padded_counter;

/** The collective that a round belongs to. */
typedef enum hwm_shm_coll_kind {
    HWM_SHM_BARRIER,
    HWM_SHM_BCAST,
    HWM_SHM_ALLGATHER,
    HWM_SHM_ALLTOALL,
    HWM_SHM_ALLTOALLV,
    HWM_SHM_REDUCE,
    HWM_SHM_ALLREDUCE,
    HWM_SHM_REDUCE_SCATTER,
    HWM_SHM_KINDS
} hwm_shm_coll_kind;

typedef struct hwm_shm_coll {
    int rank, size;
    const int *world_ranks;
    uint64_t round;         /* the number so far */
    hwm_shm_coll_kind kind; /* of the last one */
    int64_t stated_bytes;
    hwm_barrier_flag *flags;
    char *public_buffers, *mailboxes;
    int64_t mailbox_bytes;

    uint64_t broadcasts, read_by_all; /* `read_by_all` may lag */
    hwm_bcast_slot *bcast_slots;
    hwm_padded_counter *bcasts_read; /* by rank */

    hwm_padded_counter *released; /* ranks that have released the region, which starts here */
    hwm_comm *comm;
    hwm_shared_key key;
    size_t bytes;
    uint64_t words[]; /* of the last round, by rank */
} hwm_shm_coll;

HWM_INLINE uint32_t hwm_shm_coll_signature(const hwm_shm_coll *shm)
{
    return (uint32_t)shm->stated_bytes * HWM_SHM_KINDS + shm->kind;
}

hwm_shm_coll *hwm_shm_coll_try_create(hwm_comm *comm);

/** The communicator's shared-memory state, or NULL; the same on all ranks. Collective, and may wait for them all: a
 *  communicator that is used often enough gets its region here. */
HWM_INLINE hwm_shm_coll *hwm_shm_coll_of(hwm_comm *comm)
{
    return HWM_LIKELY(comm->shm) ? comm->shm : hwm_shm_coll_try_create(comm);
}

/** Arrive at the next round's barrier. Until hwm_shm_coll_wait, the rank may do local work but must not touch the
 *  region. */
HWM_INLINE void hwm_shm_coll_arrive(hwm_shm_coll *shm, hwm_shm_coll_kind kind, int64_t bytes, uint64_t word)
{
    uint64_t round = ++shm->round;
    hwm_barrier_flag *mine = &shm->flags[shm->rank];
    shm->kind = kind;
    shm->stated_bytes = bytes;
    shm->words[shm->rank] = mine->words[round & 1] = word;
    mine->signatures[round & 1] = hwm_shm_coll_signature(shm);
    atomic_store_explicit(&mine->round, round, memory_order_release);
}

/** Wait until all ranks have arrived, moving messages meanwhile, and collect their words. Fails, on all ranks, unless
 *  they are in the same collective with the same `bytes`. */
int hwm_shm_coll_wait(hwm_shm_coll *shm);

HWM_INLINE int hwm_shm_coll_sync(hwm_shm_coll *shm, hwm_shm_coll_kind kind, int64_t bytes, uint64_t word)
{
    hwm_shm_coll_arrive(shm, kind, bytes, word);
    return hwm_shm_coll_wait(shm);
}

void hwm_shm_coll_wake_all(const hwm_shm_coll *shm);

/** Holds what `peer` wrote for this rank in the last round; what is written here reaches `peer` in the next. The cache
 *  line before it is swapped with it. This rank's own is scratch. */
HWM_INLINE char *hwm_shm_coll_mailbox(const hwm_shm_coll *shm, int peer)
{
    int64_t index = shm->round & 1 ? peer * shm->size + shm->rank : shm->rank * shm->size + peer;
    return shm->mailboxes + index * (HWM_CACHE_LINE + shm->mailbox_bytes) + HWM_CACHE_LINE;
}

/** This rank's public buffer for the next round. With one reader it is the mailbox. */
HWM_INLINE char *hwm_shm_coll_own_buffer(const hwm_shm_coll *shm)
{
    if (shm->size == 2) return hwm_shm_coll_mailbox(shm, 1 - shm->rank);
    return shm->public_buffers + (2 * shm->rank + (~shm->round & 1)) * HWM_PUBLIC_BUFFER_BYTES;
}

/** Another rank's public buffer of the last round. */
HWM_INLINE const char *hwm_shm_coll_peer_buffer(const hwm_shm_coll *shm, int peer)
{
    if (shm->size == 2) return hwm_shm_coll_mailbox(shm, peer);
    return shm->public_buffers + (2 * peer + (shm->round & 1)) * HWM_PUBLIC_BUFFER_BYTES;
}

/** The rank `distance` places on, for loops that do not all start at the same rank. */
HWM_INLINE int hwm_shm_coll_peer(const hwm_shm_coll *shm, int distance)
{
    int peer = shm->rank + distance;
    return peer < shm->size ? peer : peer - shm->size;
}

#endif
