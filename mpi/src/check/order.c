#include "check/order.h"

#include "boot/boot.h"

#include <pthread.h>

/* A thread can reach the next barrier before another has left this one, but not the one after. */
enum { EVEN_BARRIER, ODD_BARRIER, ATOMICS, TASK_CREATED, TASK_ENDED };

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static void (*flush_accesses)(void);

static _Atomic uint64_t team; /* counts forks and joins, and so is odd within a region */
static bool merged;

static _Thread_local struct {
    uint64_t team;
    int strand;
    unsigned barriers;
} member;

int hwm_check_lock(void)
{
    return pthread_mutex_lock(&mutex);
}

void hwm_check_unlock(const int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&mutex);
}

void hwm_order_start(void (*flush)(void))
{
    hwm_clocks_start();
    flush_accesses = flush;
}

void hwm_order_flush(void)
{
    flush_accesses();
}

static void learn_from_all(int strand)
{
    for (int from = 0, count = hwm_strand_count(); from < count; from++)
        if (from != strand) hwm_clock_learn(strand, from);
}

static bool has_strands(void)
{
    return team % 2 && !merged;
}

static void merge(void)
{
    if (has_strands()) learn_from_all(0);
    merged = true;
}

bool hwm_in_team(void)
{
    return member.strand && member.team == team;
}

int hwm_strand(void)
{
    if (!hwm_in_team()) merge();
    return hwm_strand_after_merging(member.strand);
}

int hwm_strand_after_merging(int strand)
{
    return has_strands() ? strand : 0;
}

void hwm_order_release(hwm_order_key key)
{
    if (!key) return;
    HWM_HOLD_CHECK_LOCK;
    flush_accesses();
    hwm_clock_release(hwm_strand(), key);
}

void hwm_order_acquire(hwm_order_key key)
{
    if (!key) return;
    HWM_HOLD_CHECK_LOCK;
    flush_accesses();
    hwm_clock_acquire(hwm_strand(), key);
}

void hwm_order_release_all(hwm_order_key key)
{
    HWM_HOLD_CHECK_LOCK;
    flush_accesses();
    for (int strand = 0, count = has_strands() ? hwm_strand_count() : 1; strand < count; strand++)
        hwm_clock_release(strand, key);
}

static hwm_order_key key_of(unsigned way)
{
    return hwm_order_key_of(HWM_KEY_THREADS, hwm_this_job.rank, way);
}

hwm_order_key hwm_atomics_key(void)
{
    return key_of(ATOMICS);
}

bool hwm_team_fork(void)
{
    HWM_HOLD_CHECK_LOCK;
    flush_accesses();
    if (team % 2) {
        merge();
        return false;
    }
    team++;
    merged = false;
    return true;
}

void hwm_team_enter(int thread)
{
    HWM_HOLD_CHECK_LOCK;
    member.team = team;
    member.strand = 1 + thread % (HWM_STRANDS - 1);
    member.barriers = 0;
    if (has_strands()) hwm_clock_learn(member.strand, 0);
}

void hwm_team_join(void)
{
    HWM_HOLD_CHECK_LOCK;
    flush_accesses();
    merge();
    team++;
}

void hwm_team_event(hwm_thread_event event)
{
    if (!hwm_in_team()) return;
    HWM_HOLD_CHECK_LOCK;
    if (merged) return;
    flush_accesses();
    int strand = member.strand;
    switch (event) {
    case HWM_BARRIER_REACHED: hwm_clock_release(strand, key_of(EVEN_BARRIER + member.barriers % 2)); break;
    case HWM_BARRIER_PASSED:
        hwm_clock_acquire(strand, key_of(EVEN_BARRIER + member.barriers++ % 2));
        hwm_clock_acquire(strand, key_of(TASK_ENDED));
        break;
    case HWM_TASK_CREATED: hwm_clock_release(strand, key_of(TASK_CREATED)); break;
    case HWM_TASK_BEGUN: hwm_clock_acquire(strand, key_of(TASK_CREATED)); break;
    case HWM_TASK_ENDED: hwm_clock_release(strand, key_of(TASK_ENDED)); break;
    case HWM_TASKS_AWAITED: hwm_clock_acquire(strand, key_of(TASK_ENDED)); break;
    case HWM_LOCK_TAKEN: learn_from_all(strand); break;
    case HWM_UNKNOWN_ORDER: merge(); break;
    }
}
