/* What a blocked rank leaves in shared memory for the one that writes the report. Ranks are world ranks. */
#ifndef HWM_DEADLOCK_TESTIMONY_H
#define HWM_DEADLOCK_TESTIMONY_H

#include "p2p/stall.h"

#include <stdio.h>
#include <sys/types.h>

enum { HWM_NOBODY = -1, HWM_MAX_CALLS = 8, HWM_MAX_NEEDS = 12, HWM_MAX_LOCKS = 64 };

/** One end of a message, or the like. */
typedef struct hwm_card {
    int peer;       /* HWM_NOBODY for MPI_ANY_SOURCE, or where there is none */
    int local_peer; /* its rank in the communicator */
    int tag;
    int64_t bytes;
    hwm_context context;
    char comm[MPI_MAX_OBJECT_NAME];
} hwm_card;

typedef enum hwm_mismatch { HWM_NO_MISMATCH, HWM_OTHER_SOURCE, HWM_OTHER_COMM, HWM_OTHER_TAG } hwm_mismatch;

/** A want, in terms that another process can read. */
typedef struct hwm_need {
    hwm_want_kind kind;
    int call; /* its index */
    hwm_card card;
    bool synchronous;      /* of a send */
    hwm_mismatch mismatch; /* of a receive or a probe: the one way in which `unmatched` differs */
    hwm_card unmatched;
} hwm_need;

typedef struct hwm_blocked_call {
    char name[48];
    const void *caller;
    uintptr_t offset; /* of the caller in its file, which is the same in all ranks that run that file */
    int omitted;      /* needs */
} hwm_blocked_call;

typedef struct hwm_held_lock {
    hwm_context window;
    int first, last; /* targets, in the window's ranks */
} hwm_held_lock;

typedef struct hwm_testimony {
    pid_t pid;
    int application;
    int call_count, need_count, lock_count;
    hwm_blocked_call calls[HWM_MAX_CALLS];
    hwm_need needs[HWM_MAX_NEEDS];
    hwm_held_lock locks[HWM_MAX_LOCKS];
} hwm_testimony;

/** Add the calling thread's wait, as call number `call`; the first one starts afresh. */
void hwm_testify(hwm_testimony *own, int call, const hwm_wants *wants);

/** The parts of a report. `ranks` has every rank's testimony. */
void hwm_print_calls(FILE *out, const hwm_testimony *ranks, int size);
void hwm_print_causes(FILE *out, const hwm_testimony *ranks, int size);

/** Text by value, for arguments of printf. */
typedef struct hwm_words {
    char text[64];
} hwm_words;

/** "64 KiB", or "70000 bytes" where that would not be exact. */
hwm_words hwm_size_words(int64_t bytes);

/** "tag 7" or "any tag". */
hwm_words hwm_tag_words(int tag);

#endif
