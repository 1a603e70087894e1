/* The source's terms on the grid: fields of profiles, and tables of what multiplies them in each substep. */
#ifndef SOLVERS_DIFFUSION_NETWORK_SOURCES_H
#define SOLVERS_DIFFUSION_NETWORK_SOURCES_H

#include "diffusion/inputs/mixed_term.h"
#include "diffusion/network/equation.h"
#include "diffusion/network/schedule.h"

typedef struct {
    const input_term *form;
    quantity weighted; /* of a moving profile */
    forcing *given;    /* its trace or its moving profile; NULL if it does not change */
    hw_field *fields[MOST_SAMPLES];
    double totals[MOST_SAMPLES]; /* of each over the cells */
    double factors[MOST_SAMPLES][SUBSTEPS];
    mixed_term *mixed, *mixed_slope; /* NULL unless its law changes and uses the place; the second, unless it has u */
} source_term;

typedef struct {
    const fill_site *site;
    source_term *terms;
    int count;
    bool moves, has_mixed;
    double negligible; /* see sources_integrate */
} sources;

/** Collective, like the next. The arguments must outlive them. Release them after a failure too. */
hw_status sources_create(const heat_problem *problem, const equation *form, const fill_site *site, sources *self);
void sources_release(sources *self);

/** With a profile that moves, the schedule has stages or one step. */
hw_status sources_prepare(sources *self, const schedule *when);

/** From now on the mixed terms give the stages' text nothing, and sources_each_mean gives their means over the cells
 *  instead. Those below `negligible`, which is positive, count as 0. It may be called again with another. */
hw_status sources_integrate(sources *self, double negligible);

/** Call `work` for each mixed term's mean in some of this rank's cells. Threads may call it at the
 *  same time. Local. */
void sources_each_mean(const sources *self, mixed_request request);

/** The total in a substep of the terms whose laws do not change. Local. */
double sources_total(const sources *self, int slot);

#endif
