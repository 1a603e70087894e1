/* Dependence on buffering.
 *
 * MPI lets a short standard send, and some collectives, return before the other ranks take part, but does not promise
 * it. The checker holds such operations back. When the job then deadlocks, it releases the holds of the ranks on the
 * cycle, and holds nothing at their call sites from then on. An operation is reported once its other side has come,
 * which proves that the lack of buffering was the only fault.
 *
 * A rank that polls, or has threads outside MPI, is never known to be deadlocked. So once it has waited for some
 * seconds, all holds that old are released without proof, with a warning. */
#ifndef HWM_CHECK_BUFFERING_H
#define HWM_CHECK_BUFFERING_H

#include "check/report.h"

/** One bit each. */
typedef enum hwm_hold_kind { HWM_HOLD_SEND = 1, HWM_HOLD_COLLECTIVE = 2 } hwm_hold_kind;

typedef struct hwm_hold {
    hwm_link link; /* from its beginning until its release or end */
    hwm_hold_kind kind;
    hwm_rank_site site;
    int64_t since; /* 0 unless it is linked */
    bool awaited;  /* by a deadlocked call */
    bool released, proven;
    void (*on_release)(struct hwm_hold *hold); /* may be NULL */
} hwm_hold;

void hwm_holds_start(void);
void hwm_holds_stop(void);

/** Whether operations of this call site are held back. */
bool hwm_is_held_at(const void *caller);

/** Ending one that has not begun does nothing. */
void hwm_hold_begin(hwm_hold *hold);
void hwm_hold_end(hwm_hold *hold);

/** For the last argument of HWM_WAIT_FOR, and a request's `explain`. */
void hwm_depend_on_hold(hwm_hold *hold);

/** For one whose hold was proven to block the job, once all ranks have entered it. */
void hwm_report_early_collective(hwm_rank_site site);

/* For deadlock/. */

/** The kinds of hold that this rank's blocked calls depend on. */
unsigned hwm_awaited_holds(void);

/** Asks a rank to release its holds of these kinds. */
void hwm_release_holds(int rank, unsigned kinds);

#endif
