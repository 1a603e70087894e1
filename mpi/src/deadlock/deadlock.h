/* Explaining a deadlock, once p2p/quiescence.h has proved it. */
#ifndef HWM_DEADLOCK_DEADLOCK_H
#define HWM_DEADLOCK_DEADLOCK_H

/** For MPI_Init. Does nothing across nodes, or with HALOWAVE_MPI_DEADLOCK=0. */
void hwm_deadlock_start(int thread_level);

#endif
