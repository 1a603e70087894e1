/* Proving that no rank of a one-node job can ever go on. Only waits that have slept for a while take part.
 *
 * The ranks answer numbered rounds of a census, and a round ends when all have answered it. Before it answers, each
 * thread of a rank reads the round's number, then tests its condition and polls in vain. The answer is "still" if the
 * same threads did so in the round before, from within the same waits, and nothing has happened in the rank since.
 *
 * Suppose that all answers to a round are still. The census is one atomic word, so whatever any rank stored before its
 * previous answer was visible to every look of this round, on any memory model, and those looks found nothing to do.
 * Nothing was stored between the two answers. So the first rank to stir afterwards would have no cause. No clock enters
 * into this: a rank that computes, polls, is stopped or gets no core simply does not answer.
 *
 * In one more round, which has to be still as well, the waits say what they are for. */
#ifndef HWM_P2P_STALL_H
#define HWM_P2P_STALL_H

#include "p2p/request.h"

typedef enum hwm_want_kind {
    HWM_WANT_SEND,
    HWM_WANT_RECEIVE,
    HWM_WANT_PROBE,
    HWM_WANT_COLLECTIVE,
    HWM_WANT_FINALIZE,
    HWM_WANT_LOCK,     /* on that rank's part of a window */
    HWM_WANT_POST,     /* that rank's MPI_Win_post */
    HWM_WANT_COMPLETE, /* that rank's MPI_Win_complete */
    HWM_WANT_GENERALISED,
} hwm_want_kind;

/** One thing that a blocked call waits for. */
typedef struct hwm_want {
    hwm_want_kind kind;
    hwm_envelope envelope;      /* `comm` is NULL for a generalised request */
    const hwm_request *request; /* of a send or a receive */
} hwm_want;

enum { HWM_MAX_WANTS = 6 };

typedef struct hwm_wants {
    int count; /* may exceed what is kept */
    hwm_want kept[HWM_MAX_WANTS];
} hwm_wants;

/** For the last argument of HWM_WAIT_FOR. Requests that are null or done add nothing. */
HWM_COLD void hwm_want_rank(hwm_want_kind kind, hwm_comm *comm, int rank, int tag);
HWM_COLD void hwm_want_request(const hwm_request *request);
HWM_COLD void hwm_want_requests(int count, const MPI_Request *handles);

typedef struct hwm_stall_handlers {
    /** Runs in each blocked thread, inside its wait. `call` counts this rank's from 0. */
    void (*testify)(int call, const hwm_wants *wants);
    /** Runs in one rank, after all have testified, and ends the job. */
    void (*report)(void);
} hwm_stall_handlers;

/** Take part in the census from now on. `concurrent` is whether any thread may call MPI while another waits. */
void hwm_stall_watch(const hwm_stall_handlers *handlers, bool concurrent);

/** Generalised requests that are not complete. While there is one, any thread of the program might end a wait. */
extern HWM_HIDDEN _Atomic int hwm_open_generalised_requests;

/* For the wait loop. */

/** Counts what has happened in the library while several threads may be in it. */
extern HWM_HIDDEN uint64_t hwm_stirs;

/** Call before a look: a test of the condition, and a poll. */
void hwm_stall_read_round(void);

/** Call after a look that found nothing, with the lock held since. `counted_in` belongs to the wait, and is zeroed when
 *  it makes progress. Returns true if the wait must now say what it wants, and look again. */
bool hwm_stall_answer(uint32_t *counted_in);

#endif
