#include "p2p/progress.h"

#include "boot/boot.h"
#include "p2p/protocol.h"
#include "transport/shared.h"
#include "util/clock.h"
#include "util/lock.h"

#include <sched.h>

enum {
    SPIN_STEPS = 2000,           /* some tens of microseconds, which covers a peer that is about to answer */
    THREADED_SPIN_STEPS = 50,    /* a spinning thread keeps the others from the lock */
    NETWORKED_SPIN_STEPS = 50,   /* about the same time, where each step is a system call */
    YIELD_NANOSECONDS = 2000000, /* waking takes some 50 microseconds: little beside a wait this long */
    SLOW_YIELD_NANOSECONDS = 500000,
    TURN_NANOSECONDS = 100000, /* allowed on top for each rank that shares the core */
    MAX_BACKOFF_NANOSECONDS = 200000000,
    QUICK_YIELDS_TO_RESET = 16,
    SLEEPS_BEFORE_VOTING = 2, /* the first is short */
    POLLS_PER_YIELD = 1024,
    WORK_NANOSECONDS = 5000, /* a longer gap between polls means that the program computes */
};

uint64_t hwm_idle_polls;
static int64_t no_yields_until;

void hwm_wake_local_threads(void)
{
    if (HWM_LIKELY(!hwm_threaded)) return;
    hwm_activity_count++;
    hwm_wake(hwm_this_job.rank);
}

HWM_INLINE bool progress(void)
{
    bool any = hwm_protocol_poll();
    if (HWM_UNLIKELY(!hwm_list_empty(&hwm_protocol.backlogged_peers))) any |= hwm_flush_backlog();
    if (HWM_UNLIKELY(!hwm_list_empty(&hwm_runnable_tasks))) any |= hwm_tasks_advance();
    if (any) hwm_wake_local_threads();
    return any;
}

bool hwm_progress(void)
{
    return progress();
}

static void yield(void)
{
    int depth = hwm_lock_suspend();
    sched_yield();
    hwm_lock_resume(depth);
}

/* A program that works between its polls keeps the core; one that only polls is waiting, and lets others run. */
void hwm_poll(void)
{
    static int64_t previous;
    if (progress()) {
        hwm_idle_polls = 0;
        return;
    }
    unsigned period = hwm_oversubscribed() ? 1 : hwm_threaded || hwm_multi_node ? THREADED_SPIN_STEPS : POLLS_PER_YIELD;
    if (++hwm_idle_polls % period != 0) return;
    if (hwm_nanoseconds() - previous < (int64_t)period * WORK_NANOSECONDS) yield();
    previous = hwm_nanoseconds();
}

/* A yield to a process that computes loses the core for a whole time slice, even if the message comes at once, whereas
 * a sleeper that is woken gets the core back. Yet among ranks that all wait, yielding is several times cheaper. So a
 * slow yield soon after another suspends yielding, with exponential backoff. */
static void yield_with_backoff(int64_t start)
{
    static int quick_yields = QUICK_YIELDS_TO_RESET;
    static int64_t backoff;
    yield();
    int64_t end = hwm_nanoseconds();
    if (end - start <
        SLOW_YIELD_NANOSECONDS + (int64_t)TURN_NANOSECONDS * hwm_this_job.node_size / hwm_this_job.cores) {
        quick_yields += quick_yields < QUICK_YIELDS_TO_RESET;
        return;
    }
    backoff = quick_yields == QUICK_YIELDS_TO_RESET ? 0 : 2 * backoff + SLOW_YIELD_NANOSECONDS;
    if (backoff > MAX_BACKOFF_NANOSECONDS) backoff = MAX_BACKOFF_NANOSECONDS;
    no_yields_until = end + backoff;
    quick_yields = 0;
}

/* The step that arms the doorbell returns, so that the caller tests its condition and polls once more. */
static __attribute__((noinline)) bool yield_or_sleep(hwm_waiter *waiter)
{
    if (waiter->token && hwm_transport_token_is_current(waiter->token)) {
        if (waiter->sleeps >= SLEEPS_BEFORE_VOTING && hwm_quiescence_vote(&waiter->counted_round)) return true;
        int depth = hwm_lock_suspend();
        hwm_transport_sleep(waiter->token, waiter->sleeps++ == 0);
        hwm_lock_resume(depth);
        if (waiter->sleeps >= SLEEPS_BEFORE_VOTING) hwm_quiescence_read_round();
        return false;
    }
    int64_t now = hwm_nanoseconds();
    if (!waiter->idle_since) waiter->idle_since = now;
    if (now - waiter->idle_since < YIELD_NANOSECONDS && now >= no_yields_until) {
        yield_with_backoff(now);
        return false;
    }
    waiter->token = hwm_transport_arm_doorbell(!hwm_list_empty(&hwm_protocol.backlogged_peers));
    waiter->sleeps = 0;
    return false;
}

HWM_INLINE void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

bool hwm_wait_step(hwm_waiter *waiter)
{
    if (progress()) {
        *waiter = (hwm_waiter){0};
        return false;
    }
    uint32_t spins = hwm_threaded ? THREADED_SPIN_STEPS : hwm_multi_node ? NETWORKED_SPIN_STEPS : SPIN_STEPS;
    if (waiter->idle_steps >= spins || hwm_this_job.cores < hwm_this_job.node_size) return yield_or_sleep(waiter);
    if (waiter->idle_steps++ == 0) hwm_transport_prepare();
    cpu_relax();
    return false;
}
