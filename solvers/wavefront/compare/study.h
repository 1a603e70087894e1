/* The trials that halowave compare makes, and the projection. */
#ifndef SOLVERS_WAVEFRONT_COMPARE_STUDY_H
#define SOLVERS_WAVEFRONT_COMPARE_STUDY_H

#include "program/solver.h"
#include "wavefront/compare/findings.h"
#include "wavefront/problem.h"

/** Collective. Rank 0 gets the findings and the answer. Fails with HW_ERR_FAILED if two trials disagree. */
hw_status study_schedules(const solver_job *job, const wavefront_problem *problem, findings *found,
                          wavefront_answer *answer);

#endif
