/* The totals of mpiexec --profile. Times are in nanoseconds. */
#ifndef HWM_PROFILE_SUMMARY_H
#define HWM_PROFILE_SUMMARY_H

#include "p2p/p2p.h"

/** `name` is compared by address. */
void hwm_summary_add_call(const char *name, int64_t time);
void hwm_summary_add_message(const hwm_arrival *message);

/** Collective. Rank 0 prints the totals of all ranks on standard error. */
void hwm_summary_report(int64_t run_time);

#endif
