/* Probes at every step: /history/time and /history/NAME in the output, and each probe's extremes.
 *
 * A history is the output's log, so it is rank 0's. Only history_create is collective; on the other ranks the rest does
 * nothing. */
#ifndef SOLVERS_PROGRAM_RUN_HISTORY_H
#define SOLVERS_PROGRAM_RUN_HISTORY_H

#include "program/report.h"

#include <halowave/output.h>
#include <stdbool.h>

/** A run with more samples than this is thinned to exactly this many, unless it has a line of receivers. */
enum { HISTORY_ROWS = 10001 };

typedef struct {
    const char *name;
    double place[3]; /**< Any numbers that define it. Under the same name, other numbers make another probe. */
    hw_index count;  /**< 0, or the number of points of a line of receivers, which runs evenly from `place` to `to`. */
    double to[3];
    uint64_t quantity; /**< Any number that says what is measured there, such as a hash of a field's name; or 0. */
} history_probe;

typedef struct {
    MPI_Comm comm;
    hw_output *output;           /**< Restored if it is to be, and not begun. It must outlive the history. */
    const history_probe *probes; /**< The same on all ranks. */
    int probe_count;
    hw_index frames;       /**< Of the whole output. */
    hw_index samples_left; /**< Exactly how many will be added, or -1 if that is unknown. */
    double end;            /**< With -1, the time at which the run ends. hw_output_finish then copies the output. */

    /* The rest is for a resumed run. */
    hw_index samples_done; /**< How many earlier attempts took; 0 for a run that starts afresh. */
    double time;           /**< That of the last of them. */

    /* An output without a history gets one from its series /probes/NAME. */
    hw_index frames_restored;
    const bool *moved;     /**< For each probe, whether its series was taken at another place. */
    const double *reading; /**< A sample at `time`, if no frame is there; otherwise NULL. */
    bool leave_output;     /**< Find the extremes alone. */
} history_desc;

typedef struct history history;

/** Add the history to the output, with what earlier attempts recorded. Destroy it after a failure too, and
 *  never before hw_output_finish. */
hw_status history_create(const history_desc *desc, history **result);
void history_destroy(history *self);

/** Each sample is a time, later than the one before, and then each probe's value, or a line's `count` values. */
void history_add(history *self, const double *samples, hw_index count);

/** Add `extremes` to a result. `latest` has the probes' values now, like a sample without its time. They are all that a
 * probe added just now has. A line's extremes are over all its points. */
void history_report(const history *self, const double *latest, report *result);

#endif
