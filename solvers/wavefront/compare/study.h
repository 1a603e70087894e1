/* The trials that halowave compare makes, and the projection. */
#ifndef SOLVERS_WAVEFRONT_COMPARE_STUDY_H
#define SOLVERS_WAVEFRONT_COMPARE_STUDY_H

#include "program/solver.h"
#include "wavefront/compare/trial.h"

/** The keys of [compare]; 0 where one is not given. */
typedef struct {
    double latency;
    int64_t rounds;
} study_settings;

/** Local. */
hw_status study_read(const run_file *file, study_settings *settings);

/** Collective. Rank 0 gets the findings and the serial outcome. Fails with HW_ERR_FAILED if two trials disagree. */
hw_status study_schedules(const solver_job *job, const wavefront_problem *problem, findings *found, outcome *serial);

#endif
