/* The loop of `halowave run`, which every solver shares.
 *
 * It sets the problem up, restores the output if there is one to resume, and then repeats: advance by a batch, write
 * what is due, show progress, obey stop requests. An *attempt* is one pass through all this, in one process; a run that
 * is stopped and resumed takes several. */
#ifndef SOLVERS_PROGRAM_RUN_LOOP_H
#define SOLVERS_PROGRAM_RUN_LOOP_H

#include "program/run/batch.h"
#include "program/run/progress.h"
#include "program/run/stop_requests.h"

#include <halowave/output.h>

typedef struct {
    solver_job *job;
    hw_output *output; /**< Claimed by the solver's set_up, with run_claim_output. The loop destroys it. */
    batch_size batch;  /**< Optional: once the solver has set it, the loop resizes it after each batch. */
    stop_requests stops;
    progress bar;

    /* Where the run stands. The solver's `start` and `advance` keep these up to date. */
    double done, total; /**< For progress, in the solver's unit. */
    bool frame_due;     /**< The loop is to call `measure`, and write a frame with `time` and `series`. */
    bool finished;      /**< Nothing is left but that frame. */
    double time;
    const double *series;
} run_loop;

/** All are collective, and get `bytes` of the solver's own, which start as zeros and do not move. */
struct run_methods {
    size_t bytes;
    const char *unit; /**< Of progress: a plural, such as "cell updates". */

    /** Create the problem in its initial state, claim the output and add its contents. */
    hw_status (*set_up)(void *self, run_loop *loop);

    /** Optional: take up the restored state, and say how many `frames` the whole output will have.
     *  `restored` is the number that it has now, or -1 in a run that starts afresh. */
    hw_status (*start)(void *self, hw_index restored, hw_index *frames);

    /** Work for about BATCH_SECONDS, and no further than the next frame. Only this counts as compute time.
     *  `steps` starts as 0, and becomes the number of steps, or other pieces of work, that a checkpoint would keep. */
    hw_status (*advance)(void *self, hw_index *steps);

    /** Optional: write what the batch has produced to datasets outside time. */
    hw_status (*write)(void *self);

    /** Optional: work out the series and the results, and fail if the state has gone wrong. It is called before each
     *  frame and checkpoint, at the end, and now and then in between. */
    hw_status (*measure)(void *self);

    /** Fill in the job's result. The output is finished, unless the job is `stopped`. */
    hw_status (*report)(void *self);

    /** Called after a failure too. */
    void (*release)(void *self);
};

/** Run one attempt. Collective, like the next. Every rank returns the same status. */
hw_status run_attempt(solver_job *job);

/** Create the job's output. `desc` brings the axes, and for a run that can be resumed an identity.
 *  Without an identity, --resume computes the same run again and refuses the output of any other. */
hw_status run_claim_output(const solver_job *job, hw_output_desc desc, hw_output **output);

/** Add the values that restart points keep. The list ends with a NULL name, and needs no sizes. Collective. */
hw_status run_add_values(const run_loop *loop, const hw_value *values);

/** Fail unless a series, or "time", has this value in a restored frame, to within `tolerance`. This verifies the files
 *  of 0.1.0, which have checksums of the frames' states but not of their series. Local, for rank 0. */
hw_status run_check_restored(const run_loop *loop, const char *series, hw_index frame, double value, double tolerance);

#endif
