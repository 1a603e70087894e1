/* Lengths of time as Slurm writes them. */
#ifndef SOLVERS_PROGRAM_SUBMIT_TIME_LIMIT_H
#define SOLVERS_PROGRAM_SUBMIT_TIME_LIMIT_H

#include <stdbool.h>

/** The end of a message that refuses a time. */
extern const char time_limit_advice[];

/** Read M, M:S, H:M:S, D-H, D-H:M, D-H:M:S, or a whole number with s, m, h or d. `unlimited` gives 0, as 0 does. */
bool time_limit_parse(const char *text, long *seconds);

/** For sbatch's --time, and for free(). */
char *time_limit_format(long seconds);

/** How many seconds before a limit, which is 0 if unknown, the ranks should be told to checkpoint. */
long time_limit_warning(long seconds);

#endif
