/* Launchers that cannot start this MPI's programs. */
#ifndef HWM_BOOT_FOREIGN_H
#define HWM_BOOT_FOREIGN_H

#include "util/base.h"

/** Exits, for a reason that all ranks share. Only the process in which `rank_variable` is 0 prints it. */
HWM_PRINTF(2, 3) _Noreturn void hwm_fail_start(const char *rank_variable, const char *format, ...);

/** Whether one of them started this process. */
bool hwm_has_foreign_launcher(void);

/** Exits with an explanation if one of them started this process among several, each of which would otherwise run
 *  as rank 0 of 1. */
void hwm_refuse_foreign_launcher(void);

#endif
