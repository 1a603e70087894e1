#include "rma/progress_thread.h"

#include "p2p/progress.h"
#include "util/futex.h"
#include "util/lock.h"
#include "util/timer_thread.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

/* The thread polls, which works over any transport. Each idle poll lengthens the pause by a quarter, so a burst of
 * requests is served quickly and a quiet window costs well under one percent of a core. */
enum { SHORTEST_PAUSE_NS = 10000, LONGEST_PAUSE_NS = 2000000 };

static int window_count;

static pthread_t thread;

/* A thread runs as long as this has the value it started with. */
static _Atomic uint32_t generation;

/* Returns whether the thread is still wanted. */
static bool pause_for(long nanoseconds, uint32_t own_generation)
{
    hwm_futex_wait(&generation, own_generation, nanoseconds);
    return generation == own_generation;
}

static void *poll_loop(void *own_generation)
{
    for (long pause = LONGEST_PAUSE_NS; pause_for(pause, (uintptr_t)own_generation);) {
        pause = pause < LONGEST_PAUSE_NS ? pause + pause / 4 : LONGEST_PAUSE_NS;
        for (bool busy = true; busy;) {
            hwm_lock();
            busy = hwm_progress();
            hwm_unlock();
            if (busy) pause = SHORTEST_PAUSE_NS;
        }
    }
    return NULL;
}

void hwm_progress_thread_retain(void)
{
    if (window_count++) return;
    hwm_threaded_count(1);
    sigset_t mask = hwm_signals_block();
    int error = pthread_create(&thread, NULL, poll_loop, (void *)(uintptr_t)generation);
    hwm_signals_restore(&mask);
    if (error) hwm_die("cannot start the thread that serves one-sided access: %s", strerror(error));
    hwm_internal_threads++;
}

void hwm_progress_thread_stop(void)
{
    if (!window_count) return;
    window_count = 0;
    hwm_internal_threads--;
    generation++;
    hwm_futex_wake_all(&generation);
    /* While the lock is released, another of the program's threads may start a new progress thread. */
    pthread_t leaving = thread;
    int depth = hwm_lock_suspend();
    pthread_join(leaving, NULL);
    hwm_lock_resume(depth);
    hwm_threaded_count(-1);
}

void hwm_progress_thread_release(void)
{
    if (window_count == 1)
        hwm_progress_thread_stop();
    else
        window_count--;
}
