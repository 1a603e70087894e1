/* A run file's own recurrence. All are local but the one that creates a wave. */
#ifndef SOLVERS_WAVEFRONT_RECURRENCE_H
#define SOLVERS_WAVEFRONT_RECURRENCE_H

#include "program/report.h"
#include "wavefront/problem.h"

/** Read its keys, but for the sides that a sequence will give. */
hw_status recurrence_read(wavefront_problem *problem);

/** Parse it. Sequences that have not been read are taken to be long enough. */
hw_status recurrence_parse(wavefront_problem *problem);

/** For deciding whether to compile it. */
hw_index recurrence_expected_sweeps(const wavefront_problem *problem);

hw_status recurrence_create_wave(wavefront_problem *problem, MPI_Comm comm, const hw_options *options, hw_wave **wave);

/** Whether a run has restart points: a recurrence has one after each sweep but the last. */
bool wavefront_restarts(const run_file *file);

/** What a resumed run must share, for free(), once a wave has been created with `wants_checksums`. */
char *recurrence_identity(const wavefront_problem *problem);

/** Add the computed range, the dependences, the wavefront and the tiles' axes. */
void recurrence_report(const wavefront_problem *problem, const hw_wave *wave, report *result);

#endif
