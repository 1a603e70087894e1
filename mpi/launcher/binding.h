/* Which processors each rank runs on.
 *
 * The shares always add up to everything that mpiexec itself may use. So a rank has cores for its threads, and
 * concurrent jobs do not oversubscribe some cores while others idle. */
#ifndef MPIEXEC_BINDING_H
#define MPIEXEC_BINDING_H

#include <sched.h>
#include <stdbool.h>

/** A hardware thread. */
typedef struct {
    int number; /* the kernel's */
    int package;
    int core; /* unique across packages */
} processor;

/** Fills `processors`, which has space for CPU_SETSIZE, with those this process may use. Returns how many. */
int binding_list_processors(processor *processors);

/** Divides the processors into contiguous ranges: whole cores if there are enough, else hardware threads. False if some
 *  rank would get fewer than `threads`; the ranks are then best left unbound. Sorts `processors`. */
bool binding_divide(processor *processors, int count, int ranks, int threads, cpu_set_t *shares);

#endif
