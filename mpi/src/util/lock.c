#include "util/lock.h"

#include <pthread.h>
#include <stdatomic.h>

bool hwm_threaded;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* A thread-local depth would be simpler, but in a shared library each use of one is a slow call. */
static _Atomic pthread_t holder;
static int depth;

/* Other threads read the flag without the lock, so it is written only when it changes. */
void hwm_threaded_count(int change)
{
    static int reasons;
    reasons += change;
    if (hwm_threaded != (reasons > 0)) hwm_threaded = reasons > 0;
}

/* A thread only ever stores its own id, so no ordering is needed. */
static bool is_holder(pthread_t self)
{
    return pthread_equal(atomic_load_explicit(&holder, memory_order_relaxed), self);
}

static void acquire(pthread_t self, int to_depth)
{
    pthread_mutex_lock(&mutex);
    atomic_store_explicit(&holder, self, memory_order_relaxed);
    depth = to_depth;
}

static void release(void)
{
    atomic_store_explicit(&holder, (pthread_t)0, memory_order_relaxed);
    pthread_mutex_unlock(&mutex);
}

void hwm_lock(void)
{
    pthread_t self = pthread_self();
    if (is_holder(self))
        depth++;
    else
        acquire(self, 1);
}

void hwm_unlock(void)
{
    if (--depth == 0) release();
}

bool hwm_lock_is_held(void)
{
    return is_holder(pthread_self());
}

int hwm_lock_suspend(void)
{
    if (!hwm_lock_is_held()) return 0;
    int held = depth;
    release();
    return held;
}

void hwm_lock_resume(int held)
{
    if (held) acquire(pthread_self(), held);
}
