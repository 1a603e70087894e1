/* The probes at every step: /history/time, and a dataset beside it for each probe. */
#ifndef SOLVERS_PROGRAM_INSPECT_HISTORY_H
#define SOLVERS_PROGRAM_INSPECT_HISTORY_H

#include "program/inspect/stored.h"

typedef struct {
    const stored_dataset *time; /* NULL if the file has no history. */
    hw_index samples;           /* Those written so far: up to the first time that is not finite or does not rise. */
} stored_history;

hw_status history_find(const stored_file *file, stored_history *history);

/* Whether the first axis of a dataset is the history's time. That is so of the time itself. */
bool history_holds(const stored_history *history, const stored_dataset *dataset);

/* The written samples of a dataset that the history holds. */
stored_box history_box(const stored_history *history, const stored_dataset *dataset);

/* The name that the run file gave to the probe in such a dataset. */
const char *history_probe_name(const stored_file *file, const stored_dataset *dataset);

#endif
