/* A term whose law has the place in it, beside u, t or maps, as a*exp(-a*x) has where a depends on u. It cannot be
 * integrated once for all. Its mean over a cell is taken with u, t and the maps held at the cell's values. */
#ifndef SOLVERS_DIFFUSION_INPUTS_MIXED_TERM_H
#define SOLVERS_DIFFUSION_INPUTS_MIXED_TERM_H

#include "diffusion/inputs/fill.h"

/** Amounts are per volume of the equal cells, as those of fill_density are, but they are not apportioned. */
typedef struct {
    const fill_site *site;
    quantity given;
    expression law; /* it is 0 outside a body that maps shape */
    integrand profile, whole;
    integrand by_state; /* the whole with u and t exchanged, for bounds over a range of u */
} mixed_term;

/** Collective. The site must outlive it. Destroy it after a failure too. */
hw_status mixed_term_create(const fill_site *site, const quantity *profile, expression law, mixed_term **result);
void mixed_term_destroy(mixed_term *self);

typedef struct {
    hw_box cells;     /**< Of this rank. */
    const hw_view *u; /**< NULL if the law does not use it. */
    double time, negligible;
    void (*work)(void *context, const hw_index cell[3], double mean);
    void *context;
    /** Optional. It is told of cells whose mean is infinite or takes too long to find. */
    void (*obstructed)(void *listener, const hw_index cell[3], const hw_means_report *report);
    void *listener;
} mixed_request;

/** Call `work` for each cell whose mean is not below `negligible`. A cell that has no mean gives the value at its
 *  centre. Neither depends on what other cells are asked for. Local, and threads may call it at the same time. */
void mixed_term_each(const mixed_term *self, const mixed_request *request);

/** The same for a span and its `u`, which may be NULL: add `factor` times the means to `sums`. The request's cells, u
 *  and work are ignored. */
void mixed_term_add_to_row(const mixed_term *self, const mixed_request *request, const span *cells, const double *u,
                           double factor, double *sums);

/** A box of cells as a lattice of one, at an instant. */
hw_lattice mixed_term_lattice(const geometry *shape, hw_box cells, double time);

#endif
