/* What the parts of a diffusion run share: set_up.c, resume.c, run.c, result.c and trial.c. */
#ifndef SOLVERS_DIFFUSION_RUN_H
#define SOLVERS_DIFFUSION_RUN_H

#include "diffusion/diffusion.h"
#include "diffusion/network/flux.h"
#include "diffusion/scheme.h"
#include "program/run/history.h"
#include "program/run/loop.h"

/** The results that the rest of an output does not give. Each frame saves them under these names. */
enum { RESULT_STEP, RESULT_MIN, RESULT_MAX, RESULT_MEAN, SAVED_RESULTS };
extern const char *const run_result_names[SAVED_RESULTS];

typedef struct {
    run_loop *loop;
    solver_job *job;
    heat_problem problem;
    hw_grid *grid;
    cell_maps maps;
    body_cells body;
    recorder *readings;
    const scheme_methods *methods;
    void *scheme;
    time_plan plan;
    hw_field *u;     /* the scheme's */
    bool is_blanked; /* whether it is NaN outside the body, as it is written */
    hw_field *fluxes[3];
    network *own_network; /* for the fluxes, where the scheme has none */
    history *history;
    saved_state saved;

    hw_index step, frame; /* the next ones of the plan; where steps are chosen, the first counts them */
    hw_index first_step;
    bool has_advised;
    hw_summary summary;
    double results[SAVED_RESULTS]; /* NaN until they are measured */
    balance heat;
    double *series; /* a time, the probes, and then the balance */
} run;

static inline double run_cell_count(const run *self)
{
    const hw_index *cells = self->problem.shape.cells;
    return (double)(cells[0] * cells[1] * cells[2]);
}

/** Whether it is the time, and not the count of steps, that says when a frame is due. */
static inline bool run_goes_by_time(const run *self)
{
    return self->problem.chooses_steps && self->problem.steps < 0;
}

/* Methods of the run loop, from set_up.c and result.c. */
hw_status run_set_up(void *context, run_loop *loop);
void run_release(void *context);
hw_status run_measure(void *context);
hw_status run_report(void *context);

/** Create the grid and the scheme, with u in its initial state, for a run that has its job and its problem. */
hw_status run_create_state(run *self);

/** Take as many of `steps` as the scheme and the recorder do at once, and leave their number there. */
hw_status run_take_steps(run *self, hw_index *steps, hw_interruption *stop);

bool run_is_at_frame(const run *self);

/** Name the members of `saved` to the output. Collective, like the rest. */
hw_status run_add_saved_values(run *self);

/** Join the plan and the history to the restored state, if there is one. The arguments are those of `start`. */
hw_status run_resume(run *self, hw_index restored, hw_index *frames);

/** Make u NaN outside the body, or give it a value there to step with. */
hw_status run_blank(run *self, bool blanked);

/** Read the probes from u as it is, which is not blanked, into `series`. */
hw_status run_read_probes(run *self);

#endif
