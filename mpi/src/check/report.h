/* Wording and printing what the checks find. */
#ifndef HWM_CHECK_REPORT_H
#define HWM_CHECK_REPORT_H

#include "observe/observer.h"

/** A call, in a form that means the same to every rank. */
typedef struct hwm_mark {
    const void *caller;
    int32_t name; /* as an offset within this library */
    int32_t rank; /* in MPI_COMM_WORLD */
} hwm_mark;

/** Collective if ranks compare their calls: they learn how to find each other's source lines. */
void hwm_reports_start(void);

/** The call that this thread is in. */
hwm_mark hwm_mark_here(void);
const char *hwm_mark_name(hwm_mark mark);

/** "MPI_Send at ring.c:17 in main", after "rank 2's " if it is not this rank's. */
hwm_report_text hwm_mark_text(hwm_mark mark);

/** Print one line about a call. A warning leaves the job's status alone; an error ends the job with status 1. */
HWM_COLD HWM_PRINTF(2, 3) void hwm_report_warning(hwm_mark mark, const char *format, ...);
HWM_COLD HWM_PRINTF(2, 3) _Noreturn void hwm_report_error(hwm_mark mark, const char *format, ...);

/** An error that has others beside it. Call hwm_reports_conclude after the last. */
HWM_COLD HWM_PRINTF(2, 3) void hwm_report_one_of_many(hwm_mark mark, const char *format, ...);
void hwm_reports_conclude(void);

#endif
