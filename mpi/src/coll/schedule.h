/* A schedule is one rank's part in a collective: a list of steps, built once and run any number of times.
 *
 * Steps run in order. A send or a receive only starts; hwm_schedule_wait, and the end, wait for all that have. Two
 * ranks must list the messages between them in the same order, because one tag serves the whole schedule. */
#ifndef HWM_COLL_SCHEDULE_H
#define HWM_COLL_SCHEDULE_H

#include "coll/blocks.h"
#include "object/op.h"
#include "p2p/progress.h"
#include "p2p/request.h"

typedef struct hwm_step {
    enum { HWM_STEP_SEND, HWM_STEP_RECEIVE, HWM_STEP_WAIT, HWM_STEP_COPY, HWM_STEP_COMBINE } kind;
    hwm_span data; /* the message, or the result */
    union {
        struct {
            hwm_comm *comm;
            hwm_request *request;
            int peer;
        };
        hwm_span source;
        struct {
            const void *left, *right;
        };
    };
} hwm_step;

enum { HWM_INLINE_STEPS = 24 };

typedef struct hwm_schedule {
    hwm_comm *comm;      /* whose ranks new steps name: `owner`, or for a while its `local` */
    hwm_reducer reducer; /* for the combining steps */
    hwm_comm *new_comm;  /* a communicator under construction, released with the schedule; or NULL */
    int build_error;     /* an error that a builder noticed, which every run reports */

    hwm_comm *owner;
    int tag, error;
    hwm_step *steps;
    int length, capacity;
    int next, unfinished; /* the step to run, and the first that may still be in flight */
    struct hwm_scratch *scratch;
    hwm_task task;
    hwm_request *request;
    hwm_step inline_steps[HWM_INLINE_STEPS];
} hwm_schedule;

/** Start an empty schedule. `reducer` may be NULL. The schedule keeps alive everything that it refers to. */
void hwm_schedule_init(hwm_schedule *schedule, hwm_comm *comm, const hwm_reducer *reducer);

/** Run the schedule to its end, and dispose of it. */
int hwm_schedule_run(hwm_schedule *schedule);

/** Hand a schedule from hwm_allocate over to a request, which is already running unless it is persistent. */
hwm_request *hwm_schedule_request(hwm_schedule *schedule, bool persistent);

/** Empty data, and MPI_PROC_NULL as the peer, add no step. */
void hwm_schedule_send(hwm_schedule *schedule, hwm_span data, int peer);
void hwm_schedule_receive(hwm_schedule *schedule, hwm_span data, int peer);

/** Send an empty message to one rank, and wait for one from another. */
void hwm_schedule_signal(hwm_schedule *schedule, int to, int from);

void hwm_schedule_wait(hwm_schedule *schedule);

/** Adds no step if both are the same data. */
void hwm_schedule_copy(hwm_schedule *schedule, hwm_span to, hwm_span from);

/** The arguments are as for hwm_combine. */
void hwm_schedule_combine(hwm_schedule *schedule, hwm_span left, hwm_span right, hwm_span out);

/** Uninitialised space for `count` items, which lasts as long as the schedule. */
hwm_span hwm_schedule_scratch(hwm_schedule *schedule, hwm_datatype *type, int64_t count);

#endif
