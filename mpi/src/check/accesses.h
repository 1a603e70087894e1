/* Logs of the one-sided accesses of an active epoch. An origin keeps one for each target, and sends it as the epoch
 * ends, since that is when the target completes them. */
#ifndef HWM_CHECK_ACCESSES_H
#define HWM_CHECK_ACCESSES_H

#include "check/races.h"

/** One run of bytes that an operation touches. */
typedef struct hwm_access_entry {
    hwm_run run; /* in bytes from the start of the target's window */
    hwm_rank_site site;
    hwm_ticket ticket;
    uint64_t before, after; /* checksums of the bytes around a write, for a target without hooks */
    bool writes;
} hwm_access_entry;

/** Start it zeroed, and free `each`. */
typedef struct hwm_access_log {
    hwm_access_entry *each;
    size_t count, capacity;
} hwm_access_log;

/** Space for `count` more entries, uninitialised. */
hwm_access_entry *hwm_access_log_extend(hwm_access_log *log, size_t count);

/** Copy the bytes that an epoch's accesses to this rank touched into `snapshot`, which is the window as the epoch
 *  began, so that it differs from the window only by local stores. With `report`, first report any such store that the
 *  contents show to have collided with an access. Sorts the log. */
void hwm_accesses_update_snapshot(hwm_access_log *log, const char *base, char *snapshot, bool report);

#endif
