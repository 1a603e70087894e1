#include "rma/progress_thread.h"

#include "p2p/progress.h"
#include "util/lock.h"
#include "util/timer_thread.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>

/* The thread polls, which works over any transport. Each idle poll lengthens the pause by a quarter, so a burst of
 * requests is served quickly and a quiet window costs well under one percent of a core. */
enum { SHORTEST_PAUSE_NS = 10000, LONGEST_PAUSE_NS = 2000000 };

static int window_count;

static pthread_t thread;

/* A thread runs as long as this has the value it started with. */
static uintptr_t generation;
static pthread_mutex_t pause_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stop_requested = PTHREAD_COND_INITIALIZER;

/* Returns whether the thread is still wanted. */
static bool pause_for(long nanoseconds, uintptr_t own_generation)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += nanoseconds;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&pause_mutex);
    if (generation == own_generation) pthread_cond_clockwait(&stop_requested, &pause_mutex, CLOCK_MONOTONIC, &until);
    bool wanted = generation == own_generation;
    pthread_mutex_unlock(&pause_mutex);
    return wanted;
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
    /* Signals are for the program's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, NULL, poll_loop, (void *)generation);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) hwm_die("cannot start the thread that serves one-sided access: %s", strerror(error));
    hwm_internal_threads++;
}

void hwm_progress_thread_stop(void)
{
    if (!window_count) return;
    window_count = 0;
    hwm_internal_threads--;
    pthread_mutex_lock(&pause_mutex);
    generation++;
    pthread_cond_broadcast(&stop_requested);
    pthread_mutex_unlock(&pause_mutex);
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
