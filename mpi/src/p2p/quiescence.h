/* Quiescence detection: proving that no rank of a one-node job can ever make progress. Only waits that have slept for a
 * while take part.
 *
 * The ranks vote in numbered rounds, and a round ends when all have voted. Before a rank votes, each of its threads
 * reads the round's number, then tests its condition and polls without result. The vote is "idle" if the same threads
 * did so in the previous round, from within the same waits, and nothing has happened in the rank since.
 *
 * Suppose that all votes of a round are idle. The votes go to one atomic word, so whatever any rank stored before its
 * previous vote was visible to every test and poll of this round, on any memory model, and those found nothing to do.
 * Nothing was stored between the two votes. So no event is left that could wake any rank. No timeout is involved: a
 * rank that computes, polls, is stopped or gets no core does not vote.
 *
 * In one more round, which must be idle as well, each wait records its dependencies. */
#ifndef HWM_P2P_QUIESCENCE_H
#define HWM_P2P_QUIESCENCE_H

#include "p2p/request.h"

typedef enum hwm_dependency_kind {
    HWM_WAITS_FOR_SEND,
    HWM_WAITS_FOR_RECEIVE,
    HWM_WAITS_FOR_PROBE,
    HWM_WAITS_FOR_COLLECTIVE,
    HWM_WAITS_FOR_FINALIZE,
    HWM_WAITS_FOR_LOCK,     /* on that rank's part of a window */
    HWM_WAITS_FOR_POST,     /* that rank's MPI_Win_post */
    HWM_WAITS_FOR_COMPLETE, /* that rank's MPI_Win_complete */
    HWM_WAITS_FOR_GENERALISED,
} hwm_dependency_kind;

/** One thing that a blocked call waits for. */
typedef struct hwm_dependency {
    hwm_dependency_kind kind;
    hwm_envelope envelope; /* `comm` is NULL for a generalised request */
    int64_t bytes;         /* of a send or a receive */
    bool synchronous, partitioned;
    int partitions, unready; /* of a partitioned send: how many it has, and the first that is not marked ready */
} hwm_dependency;

enum { HWM_MAX_DEPENDENCIES = 6 };

typedef struct hwm_dependencies {
    int count; /* may exceed what is kept */
    hwm_dependency kept[HWM_MAX_DEPENDENCIES];
} hwm_dependencies;

/** For the last argument of HWM_WAIT_FOR. Requests that are null or done add nothing. */
HWM_COLD void hwm_depend_on_rank(hwm_dependency_kind kind, hwm_comm *comm, int rank, int tag);
HWM_COLD void hwm_depend_on(hwm_dependency dependency);
HWM_COLD void hwm_depend_on_request(const hwm_request *request);
HWM_COLD void hwm_depend_on_requests(int count, const MPI_Request *handles);

typedef struct hwm_quiescence_handlers {
    /** Runs in each blocked thread, inside its wait. `call` counts this rank's from 0. */
    void (*record_wait)(int call, const hwm_dependencies *dependencies);
    /** Runs in one rank, after all have recorded their wait states, and ends the job. It returns only if it has woken a
     *  rank that can go on. */
    void (*report)(void);
} hwm_quiescence_handlers;

/** Take part in the voting from now on. `concurrent` is whether any thread may call MPI while another waits. */
void hwm_quiescence_start(const hwm_quiescence_handlers *handlers, bool concurrent);

/** Generalised requests that are not complete. While there is one, any thread of the program might end a wait. */
extern HWM_HIDDEN _Atomic int hwm_open_generalised_requests;

/** How often since its last vote this rank could not vote, because it has other threads or the detector is off. */
extern HWM_HIDDEN uint64_t hwm_abstentions;

/* For the wait loop. */

/** Counts events in the library while several threads may be in it. */
extern HWM_HIDDEN uint64_t hwm_activity_count;

/** Call before testing the condition and polling. */
void hwm_quiescence_read_round(void);

/** Call after a test and a poll that found nothing, with the lock held since. `counted_round` belongs to the wait, and
 *  is zeroed when it makes progress. Returns true if the wait must now state its dependencies, and test again. */
bool hwm_quiescence_vote(uint32_t *counted_round);

#endif
