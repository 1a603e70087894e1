/* What the checker keeps about a window: origin.c fills it in, epochs.c and attachments.c check it. */
#ifndef HWM_CHECK_WINDOW_STATE_H
#define HWM_CHECK_WINDOW_STATE_H

#include "check/accesses.h"
#include "check/footprint.h"
#include "check/windows.h"

/** An operation that is not yet locally complete. */
typedef struct hwm_pending_operation {
    hwm_link link;
    hwm_footprint *footprint;
    size_t first, count; /* its entries in the passive log, if it fetches */
} hwm_pending_operation;

typedef struct hwm_target_check_state {
    hwm_access_log active, passive;
    size_t completed, released; /* leading entries of the passive log that have these times */
    hwm_link pending;
} hwm_target_check_state;

typedef struct hwm_window_check_state {
    hwm_link link;
    hwm_win *window;
    hwm_frame_watch memory;
    size_t entries;  /* in all its logs */
    bool incomplete; /* some accesses were too many to log */
    bool unreleased;

    struct hwm_detachment *detachments; /* attachments.c */
    size_t detachment_count;

    hwm_rank_site unfenced; /* an operation that no fence has completed, if it has a caller */
    bool mixed;             /* since the last fence this rank has synchronised in other ways, or it has had none */

    char *snapshot;       /* of this rank's part as the exposure epoch began; NULL if there is none */
    hwm_rank_site opener; /* of that epoch, */
    int assertions;       /* and what it asserted */
    int *origins, origin_count;
    hwm_target_check_state targets[];
} hwm_window_check_state;

/** Oldest first. */
extern HWM_HIDDEN hwm_link hwm_checked_windows;

/** The current call completes the operations on a target, at least locally. */
void hwm_complete_pending(hwm_target_check_state *target);

/** Report an access to this rank's part of a dynamic window that reaches memory which was not attached at the time. */
void hwm_require_attached(const hwm_win *window, const hwm_access_entry *entry);

#endif
