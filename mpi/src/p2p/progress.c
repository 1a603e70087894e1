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
    NETWORKED_SPIN_STEPS = 50,   /* as long, where a step is a system call */
    YIELD_NANOSECONDS = 2000000, /* waking takes some 50 microseconds: little beside a wait this long */
    SLOW_YIELD_NANOSECONDS = 500000,
    TURN_NANOSECONDS = 100000, /* allowed on top for each rank that shares the core */
    LONGEST_BAN_NANOSECONDS = 200000000,
    QUICK_YIELDS_TO_FORGIVE = 16,
    NAPS_BEFORE_CENSUS = 2, /* the first is short */
    POLLS_PER_YIELD = 1024,
    WORK_NANOSECONDS = 5000, /* between two polls, from where the program counts as working */
};

static hwm_link tasks = {&tasks, &tasks};
static bool advancing;
static int64_t no_yields_until;

void hwm_rouse_threads(void)
{
    if (HWM_LIKELY(!hwm_threaded)) return;
    hwm_stirs++;
    hwm_wake(hwm_this_job.rank);
}

void hwm_task_add(hwm_task *task)
{
    hwm_list_append(&tasks, &task->link);
    hwm_rouse_threads();
}

void hwm_task_remove(hwm_task *task)
{
    hwm_list_remove(&task->link);
}

static bool advance_tasks(void)
{
    if (advancing) return false;
    advancing = true;
    bool any = false;
    for (hwm_link *link = tasks.next, *next; link != &tasks; link = next) {
        next = link->next;
        hwm_task *task = HWM_CONTAINER(link, hwm_task, link);
        any |= task->advance(task);
    }
    advancing = false;
    return any;
}

HWM_INLINE bool progress(void)
{
    bool any = hwm_protocol_poll();
    if (HWM_UNLIKELY(!hwm_list_empty(&hwm_protocol.backlogged_peers))) any |= hwm_flush_backlog();
    if (HWM_UNLIKELY(!hwm_list_empty(&tasks))) any |= advance_tasks();
    if (any) hwm_rouse_threads();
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
    static unsigned idle_polls;
    static int64_t previous;
    if (progress()) {
        idle_polls = 0;
        return;
    }
    unsigned period = hwm_oversubscribed() ? 1 : hwm_threaded || hwm_multi_node ? THREADED_SPIN_STEPS : POLLS_PER_YIELD;
    if (++idle_polls % period != 0) return;
    if (hwm_nanoseconds() - previous < (int64_t)period * WORK_NANOSECONDS) yield();
    previous = hwm_nanoseconds();
}

/* A yield to a process that computes loses the core for a whole time slice, even if the message comes at once, whereas
 * a sleeper that is woken gets the core back. Yet among ranks that all wait, yielding is several times cheaper. So a
 * slow yield soon after another bans yielding for a time, which doubles as long as that goes on. */
static void yield_and_learn(int64_t start)
{
    static int quick_yields = QUICK_YIELDS_TO_FORGIVE;
    static int64_t ban;
    yield();
    int64_t end = hwm_nanoseconds();
    if (end - start <
        SLOW_YIELD_NANOSECONDS + (int64_t)TURN_NANOSECONDS * hwm_this_job.node_size / hwm_this_job.cores) {
        quick_yields += quick_yields < QUICK_YIELDS_TO_FORGIVE;
        return;
    }
    ban = quick_yields == QUICK_YIELDS_TO_FORGIVE ? 0 : 2 * ban + SLOW_YIELD_NANOSECONDS;
    if (ban > LONGEST_BAN_NANOSECONDS) ban = LONGEST_BAN_NANOSECONDS;
    no_yields_until = end + ban;
    quick_yields = 0;
}

/* The step that announces sleep returns, so that the caller tests its condition and polls once more. */
static __attribute__((noinline)) bool rest(hwm_waiter *waiter)
{
    if (waiter->token && hwm_transport_token_is_current(waiter->token)) {
        if (waiter->naps >= NAPS_BEFORE_CENSUS && hwm_stall_answer(&waiter->counted_in)) return true;
        int depth = hwm_lock_suspend();
        hwm_transport_sleep(waiter->token, waiter->naps++ == 0);
        hwm_lock_resume(depth);
        if (waiter->naps >= NAPS_BEFORE_CENSUS) hwm_stall_read_round();
        return false;
    }
    int64_t now = hwm_nanoseconds();
    if (!waiter->idle_since) waiter->idle_since = now;
    if (now - waiter->idle_since < YIELD_NANOSECONDS && now >= no_yields_until) {
        yield_and_learn(now);
        return false;
    }
    waiter->token = hwm_transport_arm_doorbell(!hwm_list_empty(&hwm_protocol.backlogged_peers));
    waiter->naps = 0;
    return false;
}

HWM_INLINE void relax(void)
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
    if (waiter->idle_steps >= spins || hwm_this_job.cores < hwm_this_job.node_size) return rest(waiter);
    if (waiter->idle_steps++ == 0) hwm_transport_prepare();
    relax();
    return false;
}
