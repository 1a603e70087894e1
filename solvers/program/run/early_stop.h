/* Signals that come before a solver can checkpoint: while the program starts, and during set-up.
 *
 * They are held, so that a run which is nearly ready takes a step and checkpoints as usual. A set-up that goes on for
 * seconds after one is given up, with the status of a stop: it holds no work, and may be killed at any moment. */
#ifndef SOLVERS_PROGRAM_RUN_EARLY_STOP_H
#define SOLVERS_PROGRAM_RUN_EARLY_STOP_H

#include <halowave/stop.h>
#include <signal.h>

/** Hold the signals that stop a run. Call it before any thread starts. They stay held through exec. */
void early_stop_hold(void);

/** Those signals, for a process that waits for them itself. */
sigset_t early_stop_signals(void);

/** Stop holding them, before becoming a program that would not. If one has come, exit as stopped. */
void early_stop_unhold(void);

/** Start the wall clock, and the thread that gives up a long set-up. */
void early_stop_watch(void);

/** Have that thread call `announce`, with the signal's name, before the process exits. For one rank. */
void early_stop_announce_with(void (*announce)(const void *context, const char *reason), const void *context);

/** End set-up: as hw_stop_create, with the wall-time limit counted from early_stop_watch. Collective. */
hw_status early_stop_hand_over(MPI_Comm comm, hw_stop_desc limits, hw_stop **stop);

/** For work that cannot checkpoint: SIGUSR1 is ignored, and the other signals end the process. */
void early_stop_decline(void);

/** End the thread, if it is running. */
void early_stop_end(void);

#endif
