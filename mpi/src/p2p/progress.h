/* The one progress loop, and the one way to block. */
#ifndef HWM_P2P_PROGRESS_H
#define HWM_P2P_PROGRESS_H

#include "p2p/quiescence.h"
#include "p2p/task.h"

/** Move messages and advance tasks, once, without blocking. Returns whether anything happened. */
bool hwm_progress(void);

/** hwm_progress for calls that users poll with, such as MPI_Test: it gives the core away when that would help. */
void hwm_poll(void);

/** How many of those in a row have found nothing to do. */
extern HWM_HIDDEN uint64_t hwm_idle_polls;

/** How long one wait has been idle. Start it zeroed. */
typedef struct hwm_waiter {
    uint32_t idle_steps;
    uint32_t token;         /* of the armed doorbell, or 0 */
    uint32_t sleeps;        /* on that token */
    uint32_t counted_round; /* p2p/quiescence.h */
    int64_t idle_since;
} hwm_waiter;

/** Make progress; failing that spin, yield or sleep, by how long the wait has been idle. Other threads may run MPI
 *  calls meanwhile. Test the awaited condition between any two steps. Returns true if a deadlock report needs to
 *  know what the wait is for. */
bool hwm_wait_step(hwm_waiter *waiter);

/** Block until `condition` holds. If it reads shared memory, the rank that writes there must call hwm_wake.
 *  `dependencies` calls the hwm_depend_on functions of p2p/quiescence.h, and is evaluated only in a deadlock. */
#define HWM_WAIT_FOR(condition, dependencies) \
    for (hwm_waiter waiter_ = {0}; !(condition);) (HWM_UNLIKELY(hwm_wait_step(&waiter_)) ? (dependencies) : (void)0)

/** For a wait that is for no rank in particular. */
#define HWM_WAIT_UNTIL(condition) HWM_WAIT_FOR(condition, (void)0)

/** Call after a change that another thread of this process may be waiting for, unless a task made it. */
void hwm_wake_local_threads(void);

#endif
