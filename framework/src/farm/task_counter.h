/* The dynamic schedule. Ranks fetch chunks of tasks from a counter in rank 0's memory with one-sided atomics, so no
 * rank serves the others. A rank's threads take single tasks from its chunks. */
#ifndef HWI_TASK_COUNTER_H
#define HWI_TASK_COUNTER_H

#include "core/core.h"

#include <omp.h>

typedef struct {
    hw_index next, end;
} hwi_task_chunk;

typedef struct {
    MPI_Comm comm;
    MPI_Win window; /* MPI_WIN_NULL on one rank */
    int threads, workers;
    hw_index end;  /* of all tasks */
    hw_index seen; /* the shared counter after this rank's latest fetch */
    hw_index fetches;
    omp_lock_t lock; /* guards the rest */
    hwi_task_chunk current, reserve;
    bool refillable; /* the shared counter has tasks left, and thread 0 is still in this slice to fetch them */
} hwi_task_counter;

/* These three are collective. */
void hwi_task_counter_init(hwi_task_counter *counter, MPI_Comm comm, int threads, int workers);
void hwi_task_counter_free(hwi_task_counter *counter);
void hwi_task_counter_start(hwi_task_counter *counter, hw_index first, hw_index count);

/* Thread 0, which alone may call MPI, marks the start and the end of its part in a slice. */
void hwi_task_counter_set_refillable(hwi_task_counter *counter, bool refillable);

/* Returns false once this rank has no more tasks in this slice. */
bool hwi_task_counter_take(hwi_task_counter *counter, int thread, hw_index *task);

#endif
