/* What the parts of a run of equations share: set_up.c, run.c, result.c and trial.c. */
#ifndef SOLVERS_EQUATIONS_RUN_H
#define SOLVERS_EQUATIONS_RUN_H

#include "equations/time/frames.h"
#include "program/run/history.h"
#include "program/run/loop.h"

typedef struct {
    run_loop *loop;
    solver_job *job;
    equation_system system;
    evolution state;
    history *history;
    double *sample, *series; /**< The last of all probes, and those of it that are no lines. */
    int64_t first_step;
} equations_attempt;

extern const run_methods equations_run;
extern const trial_methods equations_trial;

/* Methods of the run loop, from set_up.c and result.c. */
hw_status equations_set_up(void *context, run_loop *loop);
hw_status equations_start(void *context, hw_index restored, hw_index *frames);
void equations_release(void *context);
hw_status equations_measure(void *context);
hw_status equations_report(void *context);

hw_status equations_tabulate(const run_file *file, const hw_reader *output, named_cells *row);

/** Create the fields in their initial state, and choose the step, for an attempt that has its job and its system. */
hw_status equations_create_state(equations_attempt *self, steady_terms *maps);

/** Tell the loop where the run stands. */
void equations_update_loop(equations_attempt *self, bool is_at_frame);

#endif
