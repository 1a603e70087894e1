#include "program/run/early_stop.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

/* The other ranks wait longer, since a launcher ends the rank that announces as soon as one of them has gone. */
enum { POLL_NANOSECONDS = 100000000, ANNOUNCER_POLLS = 30, OTHER_POLLS = 35, STACK_BYTES = 1 << 20, SIGNALS = 4 };

static const struct {
    int number;
    const char *name;
} stop_signals[SIGNALS] = {{SIGUSR1, "SIGUSR1"}, {SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"}, {SIGHUP, "SIGHUP"}};

static sigset_t held;
static struct timespec started;
static pthread_t watcher;
static sem_t set_up_ended;
static bool watching;
static void (*_Atomic announcer)(const void *context, const char *reason);
static const void *announcer_context;

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void early_stop_hold(void)
{
    sigemptyset(&held);
    for (int which = 0; which < SIGNALS; which++) sigaddset(&held, stop_signals[which].number);
    if (is_ignored(SIGHUP)) sigdelset(&held, SIGHUP); /* under nohup */
    pthread_sigmask(SIG_BLOCK, &held, NULL);
}

sigset_t early_stop_signals(void)
{
    return held;
}

/* NULL if none has come. */
static const char *pending_signal(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (int which = 0; which < SIGNALS; which++) {
        const int number = stop_signals[which].number;
        if (sigismember(&held, number) && sigismember(&pending, number)) return stop_signals[which].name;
    }
    return NULL;
}

void early_stop_unhold(void)
{
    if (pending_signal()) _exit(HW_EXIT_STOPPED);
    pthread_sigmask(SIG_UNBLOCK, &held, NULL);
}

static bool ends_before_next_poll(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += POLL_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    return sem_timedwait(&set_up_ended, &until) == 0;
}

/* It counts polls rather than seconds, so that time spent suspended does not count. */
static void *watch(void *unused)
{
    for (int polls = 0; !ends_before_next_poll();) {
        const char *reason = pending_signal();
        if (!reason || ++polls < (announcer ? ANNOUNCER_POLLS : OTHER_POLLS)) continue;
        if (announcer) announcer(announcer_context, reason);
        _exit(HW_EXIT_STOPPED);
    }
    return unused;
}

/* Without the thread, as under a tight limit on memory, a signal just waits for the end of set-up. */
void early_stop_watch(void)
{
    clock_gettime(CLOCK_MONOTONIC, &started);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sem_init(&set_up_ended, 0, 0);
    watching = pthread_create(&watcher, &attributes, watch, NULL) == 0;
    pthread_attr_destroy(&attributes);
}

void early_stop_announce_with(void (*announce)(const void *context, const char *reason), const void *context)
{
    announcer_context = context;
    announcer = announce;
}

void early_stop_end(void)
{
    if (!watching) return;
    sem_post(&set_up_ended);
    pthread_join(watcher, NULL);
    watching = false;
}

static void do_nothing(int number)
{
    (void)number;
}

hw_status early_stop_hand_over(MPI_Comm comm, hw_stop_desc limits, hw_stop **stop)
{
    MPI_Barrier(comm); /* another rank may be far from ready */
    early_stop_end();
    /* hw_stop_destroy puts these back, for a run that is as good as done. SIG_IGN would drop a held signal. */
    const struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    for (int which = 0; which < SIGNALS; which++)
        if (sigismember(&held, stop_signals[which].number)) sigaction(stop_signals[which].number, &action, NULL);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const double spent = (double)(now.tv_sec - started.tv_sec) + 1e-9 * (double)(now.tv_nsec - started.tv_nsec);
    if (limits.wall_seconds > 0) limits.wall_seconds = fmax(limits.wall_seconds - spent, DBL_MIN);
    return hw_stop_create(comm, &limits, stop);
}

void early_stop_decline(void)
{
    early_stop_end();
    signal(SIGUSR1, SIG_IGN);
    pthread_sigmask(SIG_UNBLOCK, &held, NULL);
}
