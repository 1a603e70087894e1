/* Races on the memory of windows. Each access is compared, as it begins, with the history of the rank whose memory it
 * touches, and then joins that history. Two accesses race if neither was done, by happens-before, when the other began.
 * Only for jobs on one node. */
#ifndef HWM_CHECK_RACES_H
#define HWM_CHECK_RACES_H

#include "check/history.h"
#include "check/runs.h"

/** Bytes of one rank's window. */
typedef struct hwm_window_bytes {
    int owner;      /* in MPI_COMM_WORLD */
    uintptr_t base; /* of the owner's part, or 0 in a dynamic window. All addresses are the owner's */
    hwm_run run;
} hwm_window_bytes;

/** Accesses that are not done yet. Start it zeroed. */
typedef struct hwm_open_accesses {
    struct hwm_open_access {
        int owner;
        hwm_ticket ticket;
    } * each;
    size_t count, capacity;
} hwm_open_accesses;

void hwm_open_accesses_add(hwm_open_accesses *open, int owner, hwm_ticket ticket);

/** The calling thread completes those that nothing has completed before. Empties the list and frees its memory. */
void hwm_open_accesses_complete(hwm_open_accesses *open);

/** An access that a strand begins: report its races and record it. Needs the checker's lock. */
hwm_ticket hwm_race_check(hwm_window_bytes bytes, const hwm_memory_access *access, int strand);

/** Whether a race of this access to this rank has been found. */
bool hwm_has_raced(hwm_ticket ticket);

/** A strand has read bytes in a way that may wait for another rank's write: it learns what the writers knew. `own` is
 *  the reading access, or 0. Needs the checker's lock. */
void hwm_race_poll(hwm_window_bytes bytes, hwm_ticket own, int strand);

/** To be released before a write that a poll of that rank's memory may see. */
hwm_order_key hwm_flag_key(int owner);

/** Drop the history of memory of this rank that no rank will access again. */
void hwm_race_forget(hwm_run run);

#endif
