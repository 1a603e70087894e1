/* Whether the job runs under mpiexec --check, and what it looks for. All of it is set as MPI starts. */
#ifndef HWM_UTIL_CHECK_MODE_H
#define HWM_UTIL_CHECK_MODE_H

#include "util/base.h"
#include "util/check_kinds.h"

extern HWM_HIDDEN bool hwm_checking;

/** Whether the checks that compare two ranks' calls are on, which needs all ranks on one node. The program's messages
 *  then all use the rendezvous. */
extern HWM_HIDDEN bool hwm_cross_rank_checks;

/** Reads HALOWAVE_MPI_CHECK and HALOWAVE_MPI_CHECK_SKIP, and so works before MPI_Init too. */
bool hwm_check_is_enabled(void);

/** False for a kind that the user has switched off. */
bool hwm_looks_for(hwm_finding_kind kind);

/** Whether standard sends and collectives wait for the other ranks, as MPI allows. */
static inline bool hwm_withholds_buffering(void)
{
    return hwm_cross_rank_checks && hwm_looks_for(HWM_FINDING_BUFFERING);
}

#endif
