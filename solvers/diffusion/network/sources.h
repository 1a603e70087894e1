/* The source's terms on the grid: fields of profiles, and tables of what multiplies them in each substep. */
#ifndef SOLVERS_DIFFUSION_NETWORK_SOURCES_H
#define SOLVERS_DIFFUSION_NETWORK_SOURCES_H

#include "diffusion/inputs/fill.h"
#include "diffusion/network/equation.h"
#include "diffusion/network/schedule.h"

typedef struct {
    const input_term *form;
    quantity weighted; /* of a moving profile */
    forcing *given;    /* its trace or its moving profile; NULL if it does not change */
    hw_field *fields[MOST_SAMPLES];
    double totals[MOST_SAMPLES]; /* of each over the cells */
    double factors[MOST_SAMPLES][SUBSTEPS];
} source_term;

typedef struct {
    const fill_site *site;
    source_term *terms;
    int count;
    bool moves;
} sources;

/** Collective, like the next. The arguments must outlive them. Release them after a failure too. */
hw_status sources_create(const heat_problem *problem, const equation *form, const fill_site *site, sources *self);
void sources_release(sources *self);

/** With a profile that moves, the schedule has stages or one step. */
hw_status sources_prepare(sources *self, const schedule *when);

/** The total in a substep of the terms whose laws do not change. Local. */
double sources_total(const sources *self, int slot);

#endif
