/* The [restart] section, for solvers that can stop and resume. */
#ifndef SOLVERS_PROGRAM_RUN_STOPPING_H
#define SOLVERS_PROGRAM_RUN_STOPPING_H

#include "program/run_file/run_file.h"

#include <halowave/stop.h>

/** For a solver's table of keys. */
// clang-format off
#define STOPPING_KEYS                                                                                                 \
    {"restart.wall_time", "never", "checkpoint and exit with 75 after this long: seconds, 90m, 2h or H:MM:SS",        \
     KEY_PLAIN},                                                                                                      \
    {"restart.checkpoint_every", "10m", "wall time between checkpoints, written likewise", KEY_PLAIN}
// clang-format on

/** Local. */
hw_status stopping_read(const run_file *file, hw_stop_desc *desc);

/** Whether a stop is for a signal, which cannot wait for work to finish as the wall-time limit can. Local. */
bool stopping_is_urgent(const hw_stop *stop);

#endif
