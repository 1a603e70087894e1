/* A model's state, and all that takes it through time. Calls are collective, unless they say that they are local. */
#ifndef SOLVERS_EQUATIONS_TIME_EVOLUTION_H
#define SOLVERS_EQUATIONS_TIME_EVOLUTION_H

#include "equations/engine/pass.h"
#include "equations/engine/steady_terms.h"
#include "equations/readings/receivers.h"
#include "equations/stability/spectrum.h"
#include "equations/time/clock.h"
#include "equations/time/forcing.h"
#include "equations/time/pulses.h"

enum { MOST_CARRIED = MOST_UNKNOWNS + MOST_FIELDS };

/** A run whose steps fall below this share of its time has blown up. */
#define SHORTEST_STEP 1e-11

#define USUAL_CAUSES                                                                                   \
    "Either it grows without bound, or the equations lose their value or slope, as sqrt(u) does at 0 " \
    "unless it is written sqrt(max(u, 0))."

/** What the last survey found. */
typedef struct {
    bool is_finite;
    double extremes[MOST_UNKNOWNS][2];
    spectrum_bounds bounds;
} state_survey;

typedef struct source_feed source_feed;

typedef struct {
    const equation_system *system;
    equation_model model;
    workspace work;
    evolution_clock now;
    state_survey found;
    forcing_watch *forcing;
    equation_pulses pulses;
    double horizon; /**< About when the run ends. */
    double pole;    /**< When an input of `pole_field` is infinite, if ever. */
    int pole_field;

    /* Arrays. The state is all that is `carried` from step to step. If it `keeps`, a copy stands at `kept_clock`. */
    int carried[MOST_CARRIED], copies[MOST_CARRIED], carried_count;
    int previous[MOST_UNKNOWNS], slopes[MOST_UNKNOWNS], peaks[MOST_FIELDS];
    bool keeps, is_kept;
    evolution_clock kept_clock;

    grid_pass step;             /**< A whole step, or one substep of it. */
    grid_pass opening, closing; /**< Before and after the substeps of an adaptive step; leapfrog's change of step. */
    grid_pass readings;         /**< The statistics and peaks of the present state. */
    grid_pass survey, first_survey; /**< The extremes, and the couplings that change; those that do not. */
    grid_pass forces;               /**< The extremes of the model's rates. */
    grid_pass approach;             /**< How the guards have moved since the copy. */
    grid_pass baseline, response;   /**< For the power method. */
    int bases[MOST_UNKNOWNS], directions[MOST_UNKNOWNS];

    int guards[MOST_GUARDS], guard_count;

    source_feed *feeds;
    double source_factor;
    receiver_set receivers;
    double *samples;     /**< Those of the last call that took steps. */
    hw_index most_steps; /**< In one such call. */

    /* Of fixed steps. */
    double longest_step;   /**< Where the steps follow the solution, before that limits it. */
    double cleared_radius; /**< A given step is known to be stable up to this bound. */
    double roughening, initial_size;
    int64_t surveyed_steps;

    /* Of chosen steps: those that have collapsed or had no value, in the last ten-thousandth of the run. */
    int crawl_steps;
    double crawl_start;

    /* Of adaptive steps. */
    double first_length, start_sizes[MOST_UNKNOWNS];
    bool has_slopes; /**< They are those of the present state. */
} evolution;

/* evolution.c */

/** Plan all passes. Local, and needs no MPI. Release it after a failure too. */
hw_status evolution_plan(const equation_system *system, evolution *self);

/** Put the code of the passes into the cache, as solver.compile does. Local. */
hw_status evolution_cache(evolution *self, const hw_options *options);

/** Make the grid and the initial state. `maps` is left with the checksums. */
hw_status evolution_create(evolution *self, MPI_Comm comm, const hw_options *options, steady_terms *maps);
void evolution_release(evolution *self);

/** Copy the state, or go back to the copy. */
hw_status evolution_keep(evolution *self);
hw_status evolution_go_back(evolution *self);

static inline hw_index evolution_substeps(const evolution *self)
{
    return self->system->method == METHOD_RK4 ? 4 : 1;
}

/** Whether the length of a step depends on the solution. */
static inline bool evolution_chooses_steps(const evolution *self)
{
    return self->system->method == METHOD_ADAPTIVE || (self->system->step == 0 && !self->model.is_steady);
}

/* initial_state.c */

hw_status initial_state_fill(evolution *self, steady_terms *maps);

/* schemes.c: local. */

hw_status schemes_plan(evolution *self);

/* sources.c: leapfrog's point sources. */

hw_status point_sources_create(evolution *self, steady_terms *maps);
hw_status point_sources_attach(evolution *self, hw_stencil *stencil, int field);
void point_sources_release(evolution *self);

/* guards.c */

hw_status guards_plan(evolution *self);

/** Whether the steps since the copy have rushed at a place where the equations may change abruptly. */
hw_status guards_check(evolution *self, bool *is_hasty);

/* precision.c: both need a survey of the state. */

hw_status precision_check_start(const evolution *self);
hw_status precision_check_end(evolution *self);

/* survey.c */

hw_status survey_plan(evolution *self);

/** Fill in `found`, at a time. */
hw_status survey_take(evolution *self, double time);

/** Fail, naming the field, the place and the time. That is the first cell that is not finite, or else the largest of
 * the unknown `suspect`. `cause` is a sentence. */
hw_status survey_report_blow_up(evolution *self, int suspect, const char *cause);

/** An unknown's largest magnitude in the last survey. Local. */
double survey_size(const evolution *self, int number);

/** Take the last survey into the clock's ranges. Local, like the next. */
void survey_widen_ranges(evolution *self);

/** Count such a step, and say whether they are holding the run to a crawl. */
bool survey_is_stuck(evolution *self, bool has_no_value);

/** Fail once the shortest waves have taken over, in equations under which they grow the fastest. */
hw_status survey_check_roughening(evolution *self);

/* power_method.c */

/** The size of the largest eigenvalue of the equations as they stand. The state stays as it is. */
hw_status power_method_measure(evolution *self, double *radius);

/* step_length.c */

/** Set `horizon`, `forcing`, `pulses` and `longest_step`, from the surveyed initial state. */
hw_status step_length_choose(evolution *self, steady_terms *maps);

/** The longest fixed step for the state as last surveyed. Local. */
double step_length_now(const evolution *self);

/** Refuse a given step that is unstable for the state as last surveyed. It is local if the couplings are
 *  numbers. */
hw_status step_length_check(evolution *self);

/** The next steps from a clock's time towards a goal, which may be infinite. They keep its length if that suits. Local.
 */
step_series step_length_divide(const evolution *self, const evolution_clock *clock, double longest, double goal);

/* fixed_steps.c and adaptive.c. Both leave a sample for each step. */

/** Prepare the first step of a fresh run. */
hw_status fixed_steps_begin(evolution *self, double until);

/** Take at most `*steps`, and none beyond the time `until`. */
hw_status fixed_steps_take(evolution *self, double until, hw_index *steps);

/** Fail if the state has blown up, or a given step has become unstable. */
hw_status fixed_steps_audit(evolution *self);

/** Set the scalars for steps from the present one on. Local. */
void fixed_steps_set_scalars(evolution *self, hw_index steps);

hw_status adaptive_take(evolution *self, double until);

/* readings/samples.c */

/** Read all probes in the present state, and bring the peaks up to date. */
hw_status samples_take(evolution *self, double *sample);

/** Gather those of the steps that `step` has just taken. */
hw_status samples_gather(evolution *self, hw_index steps, const double *times);

#endif
