/* Units of time, as the heads of columns name them. */
#ifndef SOLVERS_PROGRAM_TABLES_TIME_UNIT_H
#define SOLVERS_PROGRAM_TABLES_TIME_UNIT_H

#include <stdbool.h>

typedef struct {
    const char *name; /**< As output.time_units takes it. */
    double seconds;
    const char *spellings; /**< Each is followed by a space. */
} time_unit;

/** The unit in "Time (ms)", "t [ms]", "t/ms", "time_ms", "time in ms" or "ms"; NULL if there is none. */
const time_unit *time_unit_find(const char *text);

/** Whether the text has mm:ss, min:sec or the like, with no hours before it. */
bool time_unit_is_stopwatch(const char *text);

#endif
