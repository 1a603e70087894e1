/* What the parts of a diffusion run share: set_up.c, resume.c, run.c and result.c. */
#ifndef SOLVERS_DIFFUSION_RUN_H
#define SOLVERS_DIFFUSION_RUN_H

#include "diffusion/diffusion.h"
#include "diffusion/linear/explicit.h"
#include "diffusion/linear/implicit.h"
#include "diffusion/linear/probes.h"
#include "diffusion/linear/watch.h"
#include "program/run/history.h"
#include "program/run/loop.h"

enum {
    SAVED_FRAMED = 1,    /* There is a frame at this time. */
    SAVED_INTEGRATED = 2 /* Inputs are integrated over cells and steps. 0.1.0 sampled them, and never sets this. */
};

/* What each frame and checkpoint saves beside u and the history, as the values of run_add_saved_values. */
typedef struct {
    double time;
    hw_index steps; /* Taken in all attempts. Those of an earlier attempt may have had other lengths. */
    int64_t flags;
    heat_totals totals;
} saved_state;

/* Probes are evaluated for this many steps at a time. */
enum { SAMPLE_BLOCK = 32 };

typedef struct {
    run_loop *loop;
    solver_job *job;
    heat_problem problem;
    hw_grid *grid;
    grid_material material;
    probes *probes;
    watch *watched; /* the probes' cells */
    time_plan plan;
    hw_field *u;
    explicit_scheme *explicit; /* one of these two */
    implicit_scheme *implicit;
    history *history;
    saved_state saved;

    hw_index step, frame; /* the next ones of the plan */
    hw_index first_step;
    hw_summary summary;
    balance heat;
    double *series;  /* the probes, and then the balance */
    double *samples; /* SAMPLE_BLOCK for the history: each a time, and then the probes */
} run;

static inline double run_cell_count(const run *self)
{
    const hw_index *cells = self->problem.shape.cells;
    return (double)(cells[0] * cells[1] * cells[2]);
}

/* Methods of the run loop, from set_up.c and result.c. */
hw_status run_set_up(void *context, run_loop *loop);
void run_release(void *context);
hw_status run_measure(void *context);
hw_status run_report(void *context);

/** Name the members of `saved` to the output. Collective, like the next. */
hw_status run_add_saved_values(run *self);

/** Join the plan and the history to the restored state, if there is one. The arguments are those of `start`. */
hw_status run_resume(run *self, hw_index restored, hw_index *frames);

/** Search u for a blow-up, and leave its `summary`. Collective. */
hw_status run_summarise(run *self);

/** Read the probes from u as it is, into the first of `samples`. Collective. */
hw_status run_read_probes(run *self);

#endif
