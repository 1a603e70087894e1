/* Making one trial. */
#ifndef SOLVERS_PROGRAM_COMPARE_HALOS_TRIAL_H
#define SOLVERS_PROGRAM_COMPARE_HALOS_TRIAL_H

#include "program/compare/halos/halos.h"

typedef struct {
    const run_file *file;
    int ranks; /**< The first of the job's. */
    bool overlaps;
    hw_index depth; /**< 0 leaves it to the library. */
} trial_choice;

/** The same for all trials of a study. */
typedef struct {
    hw_index untimed, timed; /**< Steps. The first ones touch the memory and load the code. */
    bool whole_run;          /**< They are all that the run has. */
} trial_length;

typedef struct {
    trial_state state; /**< At the end. Its steps and iterations are the timed ones. */
    double seconds;    /**< From one barrier to another. */
    double processor_seconds, set_up_seconds;
    double queued_seconds; /**< The longest that a rank waited for a core. */
    uint64_t checksum;
    hw_summary summary; /**< Of the first field. */
    int nodes;
    bool oversubscribed; /**< Some node has more of its threads than cores. */
} trial_outcome;

/** Collective over the whole job, like the next: the other ranks sleep, and all get the outcome. */
hw_status halo_trial_make(const solver_job *job, trial_choice choice, trial_length length, trial_outcome *outcome);

/** Find the length by trying: `steps` if that is not 0, and otherwise as many as take about `seconds`. */
hw_status halo_trial_size(const solver_job *job, hw_index steps, double seconds, trial_length *length,
                          trial_outcome *outcome);

#endif
