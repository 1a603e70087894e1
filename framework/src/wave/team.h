/* How threads wait for each other: spin while that is likely to pay, then sleep in the kernel.
 *
 * OpenMP's barriers are not used, because they keep spinning when the cores are shared with other ranks' threads. */
#ifndef HWI_WAVE_TEAM_H
#define HWI_WAVE_TEAM_H

#include "core/memory.h"

#include <stdatomic.h>
#include <stdbool.h>

/* A count that only rises. What its writer stored before raising it is visible to whoever then sees the new count. */
typedef struct hwi_counter {
    _Alignas(HWI_LINE) _Atomic hw_index value;
    _Atomic uint32_t sleepers, wakeups;
} hwi_counter;

typedef struct hwi_barrier {
    hwi_counter passed;
    _Alignas(HWI_LINE) _Atomic hw_index arrivals;
} hwi_barrier;

/* One thread of a parallel region. */
typedef struct hwi_team_thread {
    int id, team_size;
    hwi_barrier *barrier;
    double spin_seconds; /* seconds to spin */
    hw_index sleeps;     /* waits in a row that spinning did not end */
    hw_index barriers;
    double waited, cells;
} hwi_team_thread;

double hwi_now(void);

/* How long to spin, given whether the node's ranks have more threads than cores. Collective. */
double hwi_team_spin_seconds(MPI_Comm comm, int threads);

/* The calling thread of the enclosing parallel region. `barrier` is zeroed, and shared by the region. */
hwi_team_thread hwi_team_join(hwi_barrier *barrier, double spin_seconds);
void hwi_team_barrier(hwi_team_thread *thread);

static inline hw_index hwi_counter_read(const hwi_counter *counter)
{
    return atomic_load_explicit(&counter->value, memory_order_acquire);
}

void hwi_counter_raise(hwi_counter *counter, hw_index value);
void hwi_counter_wait(hwi_counter *counter, hw_index value, hwi_team_thread *thread);

/* Sleep until the count reaches `value`, or for at most 50 microseconds. */
void hwi_counter_timed_wait(hwi_counter *counter, hw_index value);

#endif
