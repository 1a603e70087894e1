/* A rank's history: the latest accesses to the memory of its windows, by any rank, and what it has attached. It lies in
 * shared memory, and its addresses are those of its own rank. Only for jobs on one node. */
#ifndef HWM_CHECK_HISTORY_H
#define HWM_CHECK_HISTORY_H

#include "check/clocks.h"
#include "check/intervals.h"
#include "check/report.h"

/** Each has its own space, so that a flood of loads does not push the one-sided accesses out. */
typedef enum hwm_pool { HWM_POOL_ONE_SIDED, HWM_POOL_LOCAL, HWM_POOL_ATTACHED, HWM_POOLS } hwm_pool;

/** In a full pool, a new entry takes the place of an old one. */
enum { HWM_POOL_ENTRIES = 1 << 17 };

typedef enum hwm_accessor {
    HWM_BY_INSTRUCTION,
    HWM_BY_VOLATILE_INSTRUCTION, /* or an atomic one */
    HWM_BY_BUFFER,               /* the local side of any MPI operation */
    HWM_BY_COPY,                 /* the target's side of a put or a get */
    HWM_BY_ATOMIC,               /* that of an accumulate or a compare-and-swap */
} hwm_accessor;

/** How bytes are accessed. It has no padding, and unused members are 0. */
typedef struct hwm_manner {
    uint8_t by; /* an hwm_accessor */
    bool writes;
    bool passive;             /* in a lock's epoch */
    uint8_t op, scalar, unit; /* of an atomic: its operation, and the type and size of its elements */
} hwm_manner;

typedef struct hwm_memory_access {
    hwm_rank_site site;
    hwm_manner manner;
    bool raced;
    hwm_stamp done;
    hwm_stamp seen; /* when a poll first saw what it wrote, after which it is as good as done */
} hwm_memory_access;

/** Names an entry for as long as that exists. Never 0. */
typedef uint64_t hwm_ticket;

typedef struct hwm_history_entry {
    hwm_interval bytes;
    hwm_ticket ticket;
    struct hwm_history_entry *next; /* for whoever holds the lock */
    union {
        hwm_memory_access access;
        uint64_t window; /* of attached memory: the context */
        uint32_t next_free;
    };
} hwm_history_entry;

typedef struct hwm_history hwm_history;

/** All else needs the history's lock, which is taken inside the checker's. */
hwm_history *hwm_history_lock(int rank);
void hwm_history_unlock(hwm_history *history);

/** The caller fills in the union. */
hwm_history_entry *hwm_history_add(hwm_history *history, hwm_pool pool, uintptr_t low, uintptr_t high);
void hwm_history_remove(hwm_history *history, hwm_history_entry *entry);

/** NULL if it has gone. */
hwm_history_entry *hwm_history_entry_of(hwm_history *history, hwm_ticket ticket);

/** The entries that overlap a range, lowest first, linked by `next` until the next search. */
hwm_history_entry *hwm_history_search(hwm_history *history, hwm_pool pool, uintptr_t low, uintptr_t high);

/** Whether the pool has ever had to drop an entry. */
bool hwm_history_has_overflowed(const hwm_history *history, hwm_pool pool);

#endif
