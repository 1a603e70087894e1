/* What the checker keeps about a window: origin.c fills it in, and epochs.c checks it. */
#ifndef HWM_CHECK_WINDOW_STATE_H
#define HWM_CHECK_WINDOW_STATE_H

#include "check/accesses.h"
#include "check/footprint.h"
#include "check/windows.h"

/** An operation that is not yet locally complete. */
typedef struct hwm_pending_operation {
    hwm_link link;
    hwm_footprint *footprint;
} hwm_pending_operation;

typedef struct hwm_target_check_state {
    uintptr_t base; /* of its part, in its own process */
    hwm_access_log active;
    hwm_open_accesses passive; /* that wait for a flush */
    hwm_link pending;
} hwm_target_check_state;

typedef struct hwm_window_check_state {
    hwm_link link;
    hwm_win *window;
    hwm_frame_watch memory;
    hwm_link exposures; /* exposure.c */
    size_t entries;     /* in all its logs */
    bool incomplete;    /* some accesses were too many to log */

    hwm_rank_site unfenced; /* an operation that no fence has completed, if it has a caller */
    bool mixed;             /* since the last fence this rank has synchronised in other ways, or it has had none */

    char *snapshot;       /* of this rank's part as the exposure epoch began; NULL if there is none */
    hwm_rank_site opener; /* of that epoch, */
    int assertions;       /* and what it asserted */
    int *origins, origin_count;
    hwm_target_check_state targets[];
} hwm_window_check_state;

static inline hwm_order_key hwm_window_key(hwm_key_kind kind, const hwm_win *window, int rank)
{
    return hwm_cross_rank_checks ? hwm_order_key_of(kind, window->comm->context, rank) : 0;
}

/** The current call completes the operations on a target, at least locally. */
void hwm_complete_pending(hwm_target_check_state *target);

#endif
