/* The wait state that a blocked rank stores in shared memory for the one that writes the report. Ranks are world
 * ranks. */
#ifndef HWM_DEADLOCK_WAIT_STATE_H
#define HWM_DEADLOCK_WAIT_STATE_H

#include "observe/site.h"
#include "p2p/quiescence.h"

#include <stdio.h>
#include <sys/types.h>

enum { HWM_NO_RANK = -1, HWM_MAX_CALLS = 8, HWM_MAX_EDGES = 12, HWM_MAX_LOCKS = 64 };

/** The envelope of a message or other operation, in a form that another process can read. */
typedef struct hwm_wait_envelope {
    int peer;       /* HWM_NO_RANK for MPI_ANY_SOURCE, or where there is none */
    int local_peer; /* its rank in the communicator */
    int tag;
    int64_t bytes;
    hwm_context context;
    char comm[MPI_MAX_OBJECT_NAME];
} hwm_wait_envelope;

typedef enum hwm_mismatch {
    HWM_NO_MISMATCH,
    HWM_OTHER_SOURCE,
    HWM_OTHER_COMM,
    HWM_OTHER_TAG,
    HWM_PARTITIONED_SEND
} hwm_mismatch;

/** An edge of the wait-for graph: an hwm_dependency in a form that another process can read. */
typedef struct hwm_wait_edge {
    hwm_dependency_kind kind;
    int call; /* its index */
    hwm_wait_envelope envelope;
    bool synchronous; /* of a send */
    bool partitioned;
    int partitions, unready;
    hwm_mismatch mismatch; /* of a receive or a probe: the one way in which `unmatched` differs */
    hwm_wait_envelope unmatched;
} hwm_wait_edge;

typedef struct hwm_blocked_call {
    char name[48];
    const void *caller;
    uintptr_t offset; /* of the caller in its file, which is the same in all ranks that run that file */
    int omitted;      /* edges */
} hwm_blocked_call;

typedef struct hwm_held_lock {
    hwm_context window;
    int first, last; /* targets, in the window's ranks */
} hwm_held_lock;

typedef struct hwm_wait_state {
    pid_t pid;
    int application;
    unsigned holds; /* check/buffering.h */
    int call_count, edge_count, lock_count;
    hwm_blocked_call calls[HWM_MAX_CALLS];
    hwm_wait_edge edges[HWM_MAX_EDGES];
    hwm_held_lock locks[HWM_MAX_LOCKS];
    hwm_wait_edge unready_send; /* a partitioned one that lacks a partition, awaited or not; else zero */
} hwm_wait_state;

/** The name of the wait for the other ranks as a program with sessions exits, and its site from then on. */
#define HWM_EXIT_CALL "the exit after its last finalisation"
extern HWM_HIDDEN hwm_site hwm_exit_site;

bool hwm_is_finalizing(const char *call);

/** Add the calling thread's wait, as call number `call`; the first one starts afresh. */
void hwm_wait_state_record(hwm_wait_state *own, int call, const hwm_dependencies *dependencies);

/** The rank that an edge leads to, or HWM_NO_RANK. */
int hwm_awaited_rank(const hwm_wait_state *ranks, int size, const hwm_wait_edge *edge);

/** Whether a rank may lie on a cycle of the wait-for graph. */
bool hwm_waits_for_itself(const hwm_wait_state *ranks, int size, int rank);

/** The parts of a report. `ranks` has every rank's wait state. */
void hwm_print_calls(FILE *out, const hwm_wait_state *ranks, int size);
void hwm_print_causes(FILE *out, const hwm_wait_state *ranks, int size);

/** Text by value, for arguments of printf. */
typedef struct hwm_short_text {
    char text[64];
} hwm_short_text;

/** "64 KiB", or "70000 bytes" where that would not be exact. */
hwm_short_text hwm_size_text(int64_t bytes);

/** "tag 7" or "any tag". */
hwm_short_text hwm_tag_text(int tag);

#endif
