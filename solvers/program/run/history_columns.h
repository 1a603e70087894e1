/* A history's datasets: their names, and what they say of a line of receivers. */
#ifndef SOLVERS_PROGRAM_RUN_HISTORY_COLUMNS_H
#define SOLVERS_PROGRAM_RUN_HISTORY_COLUMNS_H

#include "program/run/history.h"

/** A line along one axis has that coordinate for its positions. Any other has the distance from its start. */
hw_log_points history_line_points(const history_probe *probe);

/** Add `log`, which lacks only its names, to the output. Collective. */
hw_status history_add_columns(const history_desc *desc, hw_log *log);

#endif
