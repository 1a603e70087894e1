/* The two locks on each rank's part of a window. Both work between processes, and are free when zeroed. */
#ifndef HWM_RMA_LOCKS_H
#define HWM_RMA_LOCKS_H

#include "util/base.h"

#include <sched.h>
#include <stdatomic.h>

typedef struct hwm_window_locks {
    /* MPI_Win_lock's: a reader-writer ticket lock. It is first come, first served, so that a rank polling its own
     * window cannot starve the others. Each word counts exclusive holders in its low half and shared holders in its
     * high half. */
    _Alignas(HWM_CACHE_LINE) _Atomic uint64_t requested;
    _Atomic uint64_t released;
    /* Held during an accumulate, which makes those atomic for every operation and type. */
    _Alignas(HWM_CACHE_LINE) atomic_bool updating;
} hwm_window_locks;

static inline uint64_t hwm_ticket_step(bool exclusive)
{
    return exclusive ? 1 : UINT64_C(1) << 32;
}

static inline uint64_t hwm_ticket_take(hwm_window_locks *locks, bool exclusive)
{
    return atomic_fetch_add(&locks->requested, hwm_ticket_step(exclusive));
}

/** An exclusive holder comes after everyone before it, a shared one only after the exclusive ones. */
static inline bool hwm_ticket_is_granted(hwm_window_locks *locks, uint64_t ticket, bool exclusive)
{
    uint64_t released = atomic_load_explicit(&locks->released, memory_order_acquire);
    return exclusive ? released == ticket : (uint32_t)released == (uint32_t)ticket;
}

/** Returns whether other tickets are out. */
static inline bool hwm_ticket_release(hwm_window_locks *locks, bool exclusive)
{
    uint64_t released = atomic_fetch_add(&locks->released, hwm_ticket_step(exclusive)) + hwm_ticket_step(exclusive);
    return atomic_load(&locks->requested) != released;
}

/** The holder never waits for anything, so this only spins, and yields in case the holder has lost its core. */
static inline void hwm_update_begin(hwm_window_locks *locks)
{
    enum { SPINS_BEFORE_YIELD = 2000 };
    while (atomic_exchange_explicit(&locks->updating, true, memory_order_acquire))
        for (unsigned spins = 0; atomic_load_explicit(&locks->updating, memory_order_relaxed); spins++)
            if (spins >= SPINS_BEFORE_YIELD) sched_yield();
}

static inline void hwm_update_end(hwm_window_locks *locks)
{
    atomic_store_explicit(&locks->updating, false, memory_order_release);
}

#endif
