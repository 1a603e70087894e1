#include "util/timer_thread.h"

#include "util/futex.h"

#include <string.h>

atomic_int hwm_internal_threads;

sigset_t hwm_signals_block(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

void hwm_signals_restore(const sigset_t *mask)
{
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

static int pause_for(hwm_timer_thread *timer, int milliseconds)
{
    bool elapsed = hwm_futex_wait(&timer->woken, false, (int64_t)milliseconds * 1000000);
    return atomic_exchange(&timer->woken, false) || !elapsed ? 0 : milliseconds;
}

static void *run(void *argument)
{
    hwm_timer_thread *timer = argument;
    for (int paused = 0; !timer->stopping;) paused = pause_for(timer, timer->tick(paused));
    return NULL;
}

void hwm_timer_thread_start(hwm_timer_thread *timer, hwm_timer_callback *tick)
{
    timer->tick = tick;
    sigset_t mask = hwm_signals_block();
    int error = pthread_create(&timer->thread, NULL, run, timer);
    hwm_signals_restore(&mask);
    if (error) hwm_die("cannot start the thread that watches the other ranks: %s", strerror(error));
    hwm_internal_threads++;
}

void hwm_timer_thread_wake(hwm_timer_thread *timer)
{
    if (!atomic_exchange(&timer->woken, true)) hwm_futex_wake_all(&timer->woken);
}

void hwm_timer_thread_stop(hwm_timer_thread *timer)
{
    hwm_internal_threads--;
    timer->stopping = true;
    hwm_timer_thread_wake(timer);
    pthread_join(timer->thread, NULL);
}
