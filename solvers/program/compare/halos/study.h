/* Which trials a comparison of halos makes, and the table of their times. */
#ifndef SOLVERS_PROGRAM_COMPARE_HALOS_STUDY_H
#define SOLVERS_PROGRAM_COMPARE_HALOS_STUDY_H

#include "program/compare/halos/tables.h"
#include "program/compare/halos/trial.h"

/** Collective. Rank 0 gets the findings, and every rank the reasons for what was left out and the state of the trials
 * on the user's grid. Fails with HW_ERR_FAILED if two trials disagree. */
hw_status study_halos(const solver_job *job, findings *found, verdicts *omissions, trial_state *state);

#endif
