/* A thread that calls one function periodically, whatever the program is doing. */
#ifndef HWM_UTIL_TIMER_THREAD_H
#define HWM_UTIL_TIMER_THREAD_H

#include "util/base.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

/** Gets the length of the pause that has just ended, and returns that of the next, both in milliseconds. Time for which
 *  the process was stopped or starved is left out, so suspending a job does not trigger timeouts. */
typedef int hwm_timer_callback(int paused);

typedef struct hwm_timer_thread {
    hwm_timer_callback *tick;
    pthread_t thread;
    _Atomic uint32_t woken;
    atomic_bool stopping;
} hwm_timer_thread;

void hwm_timer_thread_start(hwm_timer_thread *timer, hwm_timer_callback *tick);

/** Cut the current pause short. It then counts as 0. */
void hwm_timer_thread_wake(hwm_timer_thread *timer);

void hwm_timer_thread_stop(hwm_timer_thread *timer);

/** Threads that the library itself runs. Counted after they start and until they are told to stop, so the count is
 *  never too high. */
extern HWM_HIDDEN atomic_int hwm_internal_threads;

/** Signals are for the program's own threads, so block them round anything that starts a thread. Returns the mask to
 *  restore. */
sigset_t hwm_signals_block(void);
void hwm_signals_restore(const sigset_t *mask);

#endif
