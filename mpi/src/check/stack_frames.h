/* Stack frames: which one holds an address, and whether its function has returned. */
#ifndef HWM_CHECK_STACK_FRAMES_H
#define HWM_CHECK_STACK_FRAMES_H

#include "check/report.h"
#include "check/runs.h"

typedef struct hwm_stack_frame {
    uintptr_t top;       /* the canonical frame address; 0 if there is no frame */
    uintptr_t resume;    /* its function's next instruction */
    uintptr_t returning; /* its function's return address */
} hwm_stack_frame;

/** Whether an address lies in the used part of this thread's stack. Quick. */
bool hwm_on_stack(uintptr_t address);

/** The frame of this thread that holds `address`. It takes microseconds. */
hwm_stack_frame hwm_stack_frame_of(uintptr_t address);

/** Start it zeroed. */
typedef struct hwm_frame_watch {
    hwm_link link;
    struct watched_frame *frame;
    hwm_rank_site site;
    const char *description;
} hwm_frame_watch;

/** If some of the normalised runs are on the stack, it is from now on an error of the current call for their frame to
 *  return. `description` says what had not happened by then. */
void hwm_frame_watch_begin(hwm_frame_watch *watch, const hwm_runs *runs, const char *description);
void hwm_frame_watch_end(hwm_frame_watch *watch);

/** Report a watched frame of this thread that has gone. For the start of each call, before a message can land there. */
void hwm_frames_verify(void);

#endif
