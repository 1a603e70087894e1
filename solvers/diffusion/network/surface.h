/* The facets that one wall has on this rank and that lie most nearly across one axis, and the heat through them. */
#ifndef SOLVERS_DIFFUSION_NETWORK_SURFACE_H
#define SOLVERS_DIFFUSION_NETWORK_SURFACE_H

#include "diffusion/network/links.h"
#include "diffusion/network/schedule.h"

typedef struct {
    const input_term *form;
    quantity profile; /* as it is integrated */
    forcing *trace, *on_wall;
    bool is_exact_on_parts; /* whether on_wall also gives the means of facets that are parts of faces */
    integrand on_facets;
    double *values[MOST_SAMPLES]; /* by facet; NULL where the profile is the same on all */
    double factors[MOST_SAMPLES][SUBSTEPS];
} surface_term;

typedef struct {
    input_terms form;
    surface_term *terms;
} surface_input;

typedef struct {
    problem_wall owner;
    const cell_maps *maps;
    const conduction *conducts;
    double typical[MOST_LAWS];
    int axis, account;
    bool iterates;    /* whether the value on the face has to be found by iteration */
    bool is_unhelped; /* see newton_stop_helping */

    facet_list facets;   /* their places are in grid coordinates */
    hw_box bounds;       /* of their cells */
    double *areas;       /* per volume of the equal cells */
    double *depths;      /* from node to facet, with the coats */
    double *coats;       /* in a cut cell: the extra depth that stands for layers before the facet */
    double *resistances; /* from node to facet, times area: the constant ones, and then those of each law */
    surface_input film, value;
} surface;

typedef struct {
    surface *list;
    int count;
    bool changes, moves; /**< Whether any value has t in it, and whether any must be integrated for each step. */
} surface_list;

/** Collective. The arguments must outlive them, but for the survey. Release them after a failure too. */
hw_status surfaces_create(const equation *form, const conduction_survey *survey, const axis_links links[3],
                          cut_cells *cuts, surface_list *self);
void surfaces_release(surface_list *self);

/** Set the values for a schedule. With a profile that moves, it has stages or one step. Local, like the rest. */
hw_status surface_prepare(surface *self, const schedule *when);

/** The mean of an integrand over a facet and a span of time. `negligible` is as for patch_mean. */
hw_status surface_facet_mean(const integrand *of, const facet *piece, time_span when, double negligible, double *mean);

/** For surfaces_create. */
hw_status surface_create_inputs(surface *self, const heat_problem *problem, cut_cells *cuts, int samples);
void surface_release_inputs(surface *self);

enum { BATCH_FACETS = 128 };

typedef struct {
    int count;
    hw_index facets[BATCH_FACETS];
    double u[BATCH_FACETS]; /**< Of their cells. */

    /* Set by surface_evaluate. */
    double inflow[BATCH_FACETS], sink[BATCH_FACETS];    /**< Per volume: the heat, and how fast it falls as u rises. */
    double rise[BATCH_FACETS];                          /**< From the cell's u to the facet's. */
    double conductance[BATCH_FACETS];                   /**< Per volume, from the cell to the facet. */
    double film[BATCH_FACETS], least_law[BATCH_FACETS]; /**< Negative values of these were taken as 0. */
} facet_batch;

/** Fill a batch with the next facets in a box of cells, and their u. `position` starts as 0. False when none are left.
 */
bool surface_next_batch(const surface *self, hw_box cells, const hw_view *u, hw_index *position, facet_batch *batch);

/** No result depends on what else is in the batch. Threads may call it at the same time. */
void surface_evaluate(const surface *self, int slot, double time, facet_batch *batch);

/** Whether a facet's flux or film, in a steady run, has a part that changes its heat at some u. */
bool surface_may_feel(const surface *self, int slot, hw_index number);

static inline const facet *batch_facet(const surface *self, const facet_batch *batch, int number)
{
    return &self->facets.list[batch->facets[number]];
}

#endif
