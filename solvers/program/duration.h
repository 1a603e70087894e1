/* Lengths of time, as run files and Slurm write them. */
#ifndef SOLVERS_PROGRAM_DURATION_H
#define SOLVERS_PROGRAM_DURATION_H

#include <stdbool.h>

/** The ends of the messages that refuse a duration and a time limit. */
extern const char duration_advice[], duration_limit_advice[];

/** The seconds in M:S, H:M:S, D-H:M:S, or a number of seconds or of another unit, as in 1.5h. Otherwise NaN. */
double duration_parse(const char *text);

/** Read a time limit as Slurm does: also D-H and D-H:M, numbers are whole, and a bare one is minutes. `unlimited` gives
 * 0. */
bool duration_parse_limit(const char *text, long *seconds);

typedef struct {
    char text[32];
} duration_text;

/** H:MM:SS, rounded up to a second. */
duration_text duration_format(double seconds);

/** For sbatch's --time: [D-]HH:MM:SS, or UNLIMITED for 0. */
duration_text duration_format_limit(long seconds);

#endif
