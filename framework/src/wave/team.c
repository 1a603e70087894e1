#include "wave/team.h"

#include <limits.h>
#include <linux/futex.h>
#include <omp.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Longer than a sleeping thread takes to wake. Otherwise two threads can each keep timing out while the other wakes. */
static const double SPIN_SECONDS = 100e-6;
enum { SPINS_PER_CLOCK_READ = 32, SLEEPS_TO_RETRY = 30, TIMED_WAIT_NANOSECONDS = 50000 };

double hwi_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double hwi_team_spin_seconds(MPI_Comm comm, int threads)
{
    /* Where OpenMP binds threads, the calling one has a single core and each of the others is somewhere else. */
    cpu_set_t cores;
    CPU_ZERO(&cores);
#pragma omp parallel num_threads(threads)
    {
        cpu_set_t own;
        CPU_ZERO(&own);
        sched_getaffinity(0, sizeof own, &own);
#pragma omp critical(hwi_team_spin_seconds)
        CPU_OR(&cores, &cores, &own);
    }
    int oversubscribed = threads > CPU_COUNT(&cores);
    MPI_Comm node;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, node);
    MPI_Allreduce(MPI_IN_PLACE, &threads, 1, MPI_INT, MPI_SUM, node);
    MPI_Comm_free(&node);
    return oversubscribed || threads > CPU_COUNT(&cores) ? 0 : SPIN_SECONDS;
}

hwi_team_thread hwi_team_join(hwi_barrier *barrier, double spin_seconds)
{
    return (hwi_team_thread){.id = omp_get_thread_num(),
                             .team_size = omp_get_num_threads(),
                             .barrier = barrier,
                             .spin_seconds = spin_seconds};
}

/* The writer stores the count and then loads `sleepers`; a sleeper increments `sleepers` and then loads the count. Both
 * are sequentially consistent, so at least one of them sees the other. */
void hwi_counter_raise(hwi_counter *counter, hw_index value)
{
    atomic_store(&counter->value, value);
    if (atomic_load(&counter->sleepers) == 0) return;
    atomic_fetch_add(&counter->wakeups, 1);
    syscall(SYS_futex, &counter->wakeups, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static void sleep_once(hwi_counter *counter, hw_index value, const struct timespec *limit)
{
    atomic_fetch_add(&counter->sleepers, 1);
    const uint32_t wakeups = atomic_load(&counter->wakeups);
    if (atomic_load(&counter->value) < value)
        syscall(SYS_futex, &counter->wakeups, FUTEX_WAIT_PRIVATE, wakeups, limit, NULL, 0);
    atomic_fetch_sub(&counter->sleepers, 1);
}

void hwi_counter_timed_wait(hwi_counter *counter, hw_index value)
{
    sleep_once(counter, value, &(struct timespec){.tv_nsec = TIMED_WAIT_NANOSECONDS});
}

static bool spin_briefly(const hwi_counter *counter, hw_index value)
{
    for (int spin = 0; spin < SPINS_PER_CLOCK_READ; spin++) {
        if (hwi_counter_read(counter) >= value) return true;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");
#endif
    }
    return false;
}

void hwi_counter_wait(hwi_counter *counter, hw_index value, hwi_team_thread *thread)
{
    if (hwi_counter_read(counter) >= value) return;
    const double begin = hwi_now();
    /* Repeated failed spins mean that the other thread has been descheduled, so halve the spin each time. */
    const double spin_seconds = thread->spin_seconds / (1 << thread->sleeps % SLEEPS_TO_RETRY);
    bool slept = false;
    while (!spin_briefly(counter, value))
        if (hwi_now() - begin > spin_seconds) {
            sleep_once(counter, value, NULL);
            slept = true;
        }
    thread->sleeps = slept ? thread->sleeps + 1 : 0;
    thread->waited += hwi_now() - begin;
}

void hwi_team_barrier(hwi_team_thread *thread)
{
    if (thread->team_size == 1) return;
    hwi_barrier *barrier = thread->barrier;
    const hw_index number = ++thread->barriers;
    if (atomic_fetch_add(&barrier->arrivals, 1) + 1 == number * thread->team_size)
        hwi_counter_raise(&barrier->passed, number);
    else
        hwi_counter_wait(&barrier->passed, number, thread);
}
