/* Requests to stop or to checkpoint, from signals and from the [restart] section, and when an attempt obeys them. */
#ifndef SOLVERS_PROGRAM_RUN_STOP_REQUESTS_H
#define SOLVERS_PROGRAM_RUN_STOP_REQUESTS_H

#include "program/solver.h"

#include <halowave/stop.h>

/** For the table of keys of a solver that can stop and resume. */
// clang-format off
#define RESTART_KEYS                                                                                                  \
    {"restart.wall_time", "never", "checkpoint and exit with 75 after this long: seconds, 90m, 2h or H:MM:SS",        \
     KEY_PLAIN},                                                                                                      \
    {"restart.checkpoint_every", "10m", "wall time between checkpoints, written likewise", KEY_PLAIN}
// clang-format on

/** Whether the run can stop and resume. Local, like the next. */
bool restart_is_supported(const solver *chosen, const run_file *file);
hw_status restart_read(const solver *chosen, const run_file *file, hw_stop_desc *desc);

typedef struct {
    MPI_Comm comm;
    hw_stop *stop;
    bool checkpoint_due;      /**< The timer ran out inside a batch. */
    bool progressed;          /**< This attempt has done work that a checkpoint would keep. */
    double batch_started;     /**< By MPI_Wtime. */
    hw_index iterations_owed; /**< See stop_requests_interrupt_solve. */
} stop_requests;

/** What to do between batches. The wall-time limit waits until the attempt has progressed, so that a requeued job ends
 *  however short its time; a signal does not wait. Collective, like the rest. */
hw_verdict stop_requests_poll(stop_requests *self);

/* Two callbacks to ask between the iterations of a long solve, with the stop_requests as their context. */

/** Whether to give up a time step, whose work is then lost. */
bool stop_requests_abandon_step(void *context);

/** Whether to interrupt a solve that can go on from its field. Conjugate gradients then start afresh. So that they
 *  converge under any timer, a checkpoint waits for `iterations_owed` calls: set it to the iterations so far. */
bool stop_requests_interrupt_solve(void *context);

#endif
