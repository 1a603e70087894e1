/* Running a problem once under one schedule. */
#ifndef SOLVERS_WAVEFRONT_COMPARE_TRIAL_H
#define SOLVERS_WAVEFRONT_COMPARE_TRIAL_H

#include "wavefront/compare/tables.h"
#include "wavefront/problem.h"

/** The workers: some ranks with a thread each, or one rank with some threads. */
typedef struct {
    MPI_Comm comm;
    int ranks, threads;
    const hw_options *options;
} team;

typedef struct outcome {
    hw_wave_report report;    /**< Its seconds are from one barrier to another. */
    double processor_seconds; /**< Of the calling thread. */
    hw_wave_progress progress;
    wavefront_answer answer;
    uint64_t checksum; /**< Of every plane of every cell kept. */
} outcome;

/** Collective over the team, like the next. */
hw_status trial_run(const wavefront_problem *problem, const team *team, hw_wave_schedule schedule, hw_index block,
                    outcome *outcome);

/** Run trial number `row` of rank 0's findings again, and add its timeline to them. The trial took `runs` runs. */
hw_status trial_trace(const wavefront_problem *problem, const team *team, findings *found, int row, double runs);

#endif
