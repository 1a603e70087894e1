/* Choosing between one copy and two for the long messages of one peer and one size class.
 *
 * Neither is always quicker. One copy pays for a system call and for pinning pages, and wins where the data need not
 * cross between caches again, or does not fit in them. That depends on the processor, on where the two ranks run and on
 * what the program does with its buffers. So now and then a few messages are timed each way. The trials are spaced so
 * that they cost 2 to 3% of the time. */
#ifndef HWM_P2P_COPY_CHOICE_H
#define HWM_P2P_COPY_CHOICE_H

#include "util/base.h"

typedef struct hwm_copy_choice {
    bool single;    /* outside trials */
    int countdown;  /* messages until the end of the next trial */
    double best[2]; /* in this trial, by whether it was one copy: the least time for each byte, or 0 */
} hwm_copy_choice;

hwm_copy_choice hwm_copy_choice_initial(int64_t bytes);

/** Whether the next message should be copied once. */
bool hwm_copy_choice_next(const hwm_copy_choice *choice);

/** That message took this long. */
void hwm_copy_choice_record(hwm_copy_choice *choice, double nanoseconds_per_byte);

#endif
