/* Running under ulimit -v and -d, so that too low a limit ends in a message of ours and not in a library's crash. */
#ifndef SOLVERS_PROGRAM_RUN_MEMORY_LIMITS_H
#define SOLVERS_PROGRAM_RUN_MEMORY_LIMITS_H

#include <halowave/base.h>

/** Under a limit, start the OpenMP threads now if their stacks fit, so that later checks count them. Local. */
hw_status memory_limits_start_threads(int threads);

#endif
