/* Happens-before, as this rank's threads build it.
 *
 * Threads share strand 0, so what they do counts as ordered as it happened. Only the threads of one OpenMP team, whose
 * synchronisation the hooks of mpicc --check report, get strands of their own. Whatever makes that picture incomplete,
 * such as a nested team or another thread that takes part, merges the team's strands for the rest of its region. */
#ifndef HWM_CHECK_ORDER_H
#define HWM_CHECK_ORDER_H

#include "check/clocks.h"
#include "check/hooks.h"

/** Hold the checker's lock to the end of the block. It guards all that loads and stores are compared with, since their
 *  threads do not take the library's. It is recursive, and never held during a wait. */
#define HWM_HOLD_CHECK_LOCK __attribute__((cleanup(hwm_check_unlock), unused)) int check_lock_ = hwm_check_lock()
int hwm_check_lock(void);
void hwm_check_unlock(const int *unused);

/** `flush` must check and record all loads and stores that have been made. It runs before any clock changes. */
void hwm_order_start(void (*flush)(void));
void hwm_order_flush(void);

/** The strand of the calling thread, which is about to do something. Needs the lock. */
int hwm_strand(void);

/** The strand that goes on from one that hwm_strand returned in this region. Needs the lock. */
int hwm_strand_after_merging(int strand);

/** Whether the calling thread has a strand of its own, or had one earlier in this region. Takes no lock. */
bool hwm_in_team(void);

/** These do nothing for the key 0. */
void hwm_order_release(hwm_order_key key);
void hwm_order_acquire(hwm_order_key key);

/** Release on behalf of a thread that is not known. */
void hwm_order_release_all(hwm_order_key key);

/** Through which this rank's threads pass knowledge by atomic and volatile variables. */
hwm_order_key hwm_atomics_key(void);

/** See hwm_checker. */
bool hwm_team_fork(void);
void hwm_team_enter(int thread);
void hwm_team_join(void);
void hwm_team_event(hwm_thread_event event);

#endif
