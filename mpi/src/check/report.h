/* Formatting and printing what the checks find. */
#ifndef HWM_CHECK_REPORT_H
#define HWM_CHECK_REPORT_H

#include "observe/observer.h"

/** A call site with its rank, in a form that is valid in every process. */
typedef struct hwm_rank_site {
    const void *caller;
    int32_t name; /* as an offset within this library */
    int32_t rank; /* in MPI_COMM_WORLD */
} hwm_rank_site;

/** Collective with cross-rank checks: the ranks exchange pids, to find each other's source lines. */
void hwm_reports_start(void);

/** The call that this thread is in. */
hwm_rank_site hwm_rank_site_here(void);
const char *hwm_rank_site_name(hwm_rank_site site);

/** "MPI_Send at ring.c:17 in main", after "rank 2's " if it is not this rank's. */
hwm_report_text hwm_rank_site_text(hwm_rank_site site);

/** Print one line about a call. A warning leaves the job's status alone; an error ends the job with status 1. */
HWM_COLD HWM_PRINTF(2, 3) void hwm_report_warning(hwm_rank_site site, const char *format, ...);
HWM_COLD HWM_PRINTF(2, 3) _Noreturn void hwm_report_error(hwm_rank_site site, const char *format, ...);

/** Print one of several errors without ending the job. Call hwm_reports_conclude after the last. */
HWM_COLD HWM_PRINTF(2, 3) void hwm_report_one_of_many(hwm_rank_site site, const char *format, ...);
void hwm_reports_conclude(void);

#endif
