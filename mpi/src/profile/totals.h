/* What each rank counts, and what rank 0 makes of it. Private to profile/. Times are in nanoseconds. */
#ifndef HWM_PROFILE_TOTALS_H
#define HWM_PROFILE_TOTALS_H

#include "util/base.h"

#include <stdio.h>

enum {
    HWM_CALL_SLOTS = 2048, /* well over the number of entry points */
    HWM_MATRIX_SIDE = 16,  /* in a larger job, each row and column covers several ranks */
};

typedef struct hwm_call_total {
    char name[48];
    int64_t count, time, longest;
    /* Over the ranks, once they are merged. */
    int64_t min_time, max_time;
    int ranks, slowest_rank;
} hwm_call_total;

typedef struct hwm_rank_total {
    int64_t run_time, call_time, calls;
    /* Messages that arrived. All but the last are of the program's own. */
    int64_t eager, rendezvous, unexpected, bytes, of_collectives;
    int64_t messages_from[HWM_MATRIX_SIDE], bytes_from[HWM_MATRIX_SIDE];
} hwm_rank_total;

typedef struct hwm_job_total {
    int size, call_count;
    hwm_rank_total *ranks;
    hwm_call_total calls[HWM_CALL_SLOTS];
} hwm_job_total;

/** How many ranks share a row of the matrix. */
static inline int hwm_matrix_step(int size)
{
    return (size + HWM_MATRIX_SIDE - 1) / HWM_MATRIX_SIDE;
}

/** Sorts the calls by time. */
void hwm_print_totals(FILE *out, hwm_job_total *job);

#endif
