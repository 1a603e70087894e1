/* Logs of one-sided accesses. An origin keeps one for each target, and sends it when both next synchronise; the target
 * then looks for conflicts. */
#ifndef HWM_CHECK_ACCESSES_H
#define HWM_CHECK_ACCESSES_H

#include "check/report.h"
#include "check/runs.h"
#include "rma/operation.h"

#define HWM_NOT_YET INT64_MAX

/** One run of bytes that an operation touches. */
typedef struct hwm_access_entry {
    hwm_run run; /* in bytes from the start of the target's window */
    hwm_rank_site site;
    uint64_t before, after; /* checksums of the bytes, around a write in an active epoch */
    /* Timestamps for happens-before. One origin's accesses are ordered if one completed before the other was issued.
     * Those of two origins are ordered only if one was released, by a call that can synchronise with another rank,
     * before the other origin's last acquire, which is its return from such a call. */
    int64_t acquired, issued, completed, released;
    uint8_t kind, op, scalar;
    bool passive;
    bool exclusive; /* under such a lock */
} hwm_access_entry;

/** Start it zeroed, and free `each`. */
typedef struct hwm_access_log {
    hwm_access_entry *each;
    size_t count, capacity;
} hwm_access_log;

/** Space for `count` more entries, uninitialised. */
hwm_access_entry *hwm_access_log_extend(hwm_access_log *log, size_t count);

static inline bool hwm_access_writes(const hwm_access_entry *entry)
{
    return entry->kind != HWM_GET && !(entry->kind == HWM_ACCUMULATE && entry->op == HWM_NO_OP);
}

/** Sort the accesses to this rank, and report two that conflict. */
void hwm_accesses_find_conflict(hwm_access_log *log);

/** Report a local store that collided with one of the sorted accesses of an active epoch. `snapshot` is the window as
 *  the epoch began. The remote writes are copied into it, so that it differs from the window only by local stores. */
void hwm_accesses_find_store(const hwm_access_log *log, const char *base, char *snapshot);

#endif
