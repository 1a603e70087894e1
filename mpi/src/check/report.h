/* Formatting and printing what the checks find, once for each place in the source. */
#ifndef HWM_CHECK_REPORT_H
#define HWM_CHECK_REPORT_H

#include "observe/observer.h"
#include "util/check_mode.h"

/** A call site with its rank, in a form that is valid in every process. */
typedef struct hwm_rank_site {
    const void *caller;
    int32_t name; /* as an offset within this library */
    int32_t rank; /* in MPI_COMM_WORLD */
} hwm_rank_site;

#define HWM_NO_SITE ((hwm_rank_site){0})

/** A site of this rank. Its name must be a constant of this library. */
hwm_rank_site hwm_rank_site_of(hwm_site site);

/** The call that this thread is in. */
hwm_rank_site hwm_rank_site_here(void);
const char *hwm_rank_site_name(hwm_rank_site site);
bool hwm_rank_site_begins_with(hwm_rank_site site, const char *prefix);

/** "MPI_Send at ring.c:17 in main", after "rank 2's " if it is not this rank's. */
hwm_report_text hwm_rank_site_text(hwm_rank_site site);

/** Print one line about `site`, unless its kind is switched off or a rank of this node has reported that kind for the
 *  same lines. `other` is the second party, or HWM_NO_SITE. The printf-style arguments are evaluated only if the line
 *  is printed. A finding makes the job end with status 1; a warning does not. */
#define HWM_REPORT(kind, site, other, ...) \
    (hwm_report_begin(kind, site, other, false) ? hwm_report_end(kind, site, false, __VA_ARGS__) : (void)0)
#define HWM_WARN(kind, site, ...) \
    (hwm_report_begin(kind, site, HWM_NO_SITE, true) ? hwm_report_end(kind, site, true, __VA_ARGS__) : (void)0)

/** For a finding after which going on would hang or damage memory. Ends the job, unless its kind is switched off. */
#define HWM_REPORT_FATAL(kind, site, other, ...) (HWM_REPORT(kind, site, other, __VA_ARGS__), hwm_report_stop(kind))

HWM_COLD bool hwm_report_begin(hwm_finding_kind kind, hwm_rank_site site, hwm_rank_site other, bool warning);
HWM_COLD HWM_PRINTF(4, 5) void hwm_report_end(hwm_finding_kind kind, hwm_rank_site site, bool warning,
                                              const char *format, ...);
HWM_COLD void hwm_report_stop(hwm_finding_kind kind);

/** Whether this rank has made a finding, printed or not. */
bool hwm_has_findings(void);

#endif
