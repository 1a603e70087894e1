/* Explaining a deadlock, once p2p/quiescence.h has proved it. */
#ifndef HWM_DEADLOCK_DEADLOCK_H
#define HWM_DEADLOCK_DEADLOCK_H

#include <stdbool.h>

/** Call again whenever `concurrent`, whether threads may call MPI at the same time, may have changed.
 *  Does nothing across nodes, or with HALOWAVE_MPI_DEADLOCK=0. */
void hwm_deadlock_start(bool concurrent);

/** A program with sessions exits, and waits for the other ranks. `caller` is that of its last finalisation. */
void hwm_deadlock_note_exit(const void *caller);

#endif
