/* Whether the job runs under mpiexec --check. Both are set in MPI_Init, from HALOWAVE_MPI_CHECK. */
#ifndef HWM_UTIL_CHECK_MODE_H
#define HWM_UTIL_CHECK_MODE_H

#include "util/base.h"

extern HWM_HIDDEN bool hwm_checking;

/** Whether the checks that compare two ranks' calls are on, which needs all ranks on one node. Standard sends and
 *  collectives then behave as synchronous ones. */
extern HWM_HIDDEN bool hwm_cross_rank_checks;

/** Reads the environment, and so works before MPI_Init too. */
bool hwm_check_is_enabled(void);

#endif
