/* The results that an output holds, under the names of `result` in run --json, with dots between the levels.
 *
 * They are those of the last finished frame. One that a file lacks is left out. Each is a number or a fixed word, and
 * so is safe in CSV as it is. */
#ifndef SOLVERS_PROGRAM_INSPECT_RESULTS_H
#define SOLVERS_PROGRAM_INSPECT_RESULTS_H

#include "program/inspect/inspect.h"
#include "program/inspect/named_cells.h"

/** Set "result." and the formatted name. */
void results_add(named_cells *row, long double value, bool is_integer, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/** One of the reader's saved values, or NULL. */
const hw_array *results_find_saved(const hw_reader *file, const char *name);

/** Add the saved value of this name, if there is one and it is a number. */
hw_status results_add_saved(named_cells *row, const hw_reader *file, const char *name);

/** Add the cells along each axis, the saved steps and the time. */
hw_status results_add_progress(named_cells *row, const hw_reader *file);

/** Add the min, max and mean of a field's last frame, with equal weights, after `prefix`. */
hw_status results_add_field(named_cells *row, const hw_array *field, const char *prefix);

/** What any output has: its single numbers, the last value of each series, and the extremes of its histories. */
hw_status results_add_common(named_cells *row, const hw_reader *file, const run_file *settings);

#endif
