/* What a diffusion run asks of the code that solves it: linear/ for a linear box, and network/ for any problem. */
#ifndef SOLVERS_DIFFUSION_SCHEME_H
#define SOLVERS_DIFFUSION_SCHEME_H

#include "diffusion/inputs/plan.h"
#include "diffusion/outline/body.h"
#include "diffusion/readings/balance.h"
#include "diffusion/readings/recorder.h"

#include <halowave/multigrid.h>

enum {
    SAVED_FRAMED = 1,     /* There is a frame at this time. */
    SAVED_INTEGRATED = 2, /* Inputs are integrated over cells and steps. 0.1.0 sampled them, and never sets this. */
    SAVED_AT_BREAK = 4    /* An adaptive step has ended where an input jumps or kinks. */
};

/** What a scheme that chooses its steps carries from one to the next. It starts as zeros. */
typedef struct {
    double step, step_after_break; /**< The lengths to try next. For explicit steps, the first is how many to take. */
    double range[2];               /**< Of u so far, for all but explicit steps. */
    double longest;
} step_memory;

/** What each frame and checkpoint saves beside the fields and the history. */
typedef struct {
    double time;
    hw_index steps; /**< Taken in all attempts. Those of an earlier attempt may have had other lengths. */
    int64_t flags;
    heat_totals totals;
    step_memory memory;
    double negligible_source; /**< See sources_integrate. It is 0 while the source's mixed laws are sampled. */
} saved_state;

/** The run's, which outlive the scheme. `create` makes the plan, and u, which is the scheme's. */
typedef struct {
    const heat_problem *problem;
    hw_grid *grid;
    body_cells *body;
    recorder *readings;
    saved_state *saved;
    time_plan *plan;
    hw_field **u;
} scheme_context;

typedef struct {
    hw_index first; /**< The number of the first step, for the plan and the recorder. */
    hw_index steps; /**< The most to take, for which the recorder has room. It becomes the number that were finished. */
    double until;   /**< Where steps are chosen: the time not to pass. The scheme then sets the saved time. */
    hw_interruption *stop; /**< An interrupted step leaves no trace. */
} stepping;

typedef struct {
    double content;     /**< The heat in u, per volume of the equal cells. */
    double source_rate; /**< Likewise, the total of a source that is not entered step by step. */
} heat_measure;

/** All but `stride` and `depth` are collective. */
typedef struct {
    /** About how many fields it needs. Local. */
    int (*count_fields)(const heat_problem *problem);

    /** Leave u in its initial state. Destroy the scheme after a failure too. `seconds` of it count as computing. */
    hw_status (*create)(const scheme_context *context, void **self, double *seconds);
    void (*destroy)(void *self);

    /** Multiples of this many steps are the fastest. */
    hw_index (*stride)(const void *self);

    /** The steps or stages between two halo exchanges, once it has stepped. */
    hw_index (*depth)(const void *self);

    /** Take steps, add their heat to the totals, and give the recorder each one's cells and point probes. */
    hw_status (*advance)(void *self, stepping *request);

    /** Replace u with the steady state. An interruption leaves it part of the way there, to go on from later. */
    hw_status (*settle)(void *self, hw_interruption *stop);

    /** Put the point probes of u as it is, after `steps` of the plan's steps, in their columns of `values`. */
    hw_status (*read_points)(void *self, hw_index steps, double *values);

    /** `sum` is that of u. */
    hw_status (*measure)(void *self, double sum, heat_measure *heat);
} scheme_methods;

extern const scheme_methods linear_scheme, network_scheme;

#endif
