/* The shared file pointer: a counter in the memory of rank 0. The ranks of its node map it. For the others it adds when
 * it is next in an MPI call, because a window's progress thread would slow every call of every program that opens a
 * file. */
#ifndef HWM_IO_SHARED_POINTER_H
#define HWM_IO_SHARED_POINTER_H

#include "p2p/task.h"
#include "transport/shared.h"

typedef struct hwm_shared_pointer {
    hwm_comm *comm;
    hwm_shared_key key;       /* 0 if the counter is `own` */
    _Atomic int64_t *counter; /* NULL on a rank that has to ask */
    _Atomic int64_t own;
    /* Rank 0's service to such ranks. */
    hwm_task task;
    hwm_request *question, *answer;
    int64_t step, value;
} hwm_shared_pointer;

/** Collective. The pointer starts at rank 0's `start`, which is also returned. It must not move in memory. */
int64_t hwm_shared_pointer_create(hwm_shared_pointer *pointer, hwm_comm *comm, int64_t start);

/** Once no rank uses it any more. Local. */
void hwm_shared_pointer_destroy(hwm_shared_pointer *pointer);

/** Returns the value before the step. */
int64_t hwm_shared_pointer_add(hwm_shared_pointer *pointer, int64_t step);

/** Collective: the same for all ranks, in their order. */
int64_t hwm_shared_pointer_add_in_order(hwm_shared_pointer *pointer, int64_t step);

/** On rank 0, while no other rank uses it. Returns the old value. */
static inline int64_t hwm_shared_pointer_set(hwm_shared_pointer *pointer, int64_t value)
{
    return atomic_exchange(pointer->counter, value);
}

#endif
