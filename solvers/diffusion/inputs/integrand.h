/* A quantity's expression, or a factor of it, as something to take means of. Errors name the key of the run file. */
#ifndef SOLVERS_DIFFUSION_INPUTS_INTEGRAND_H
#define SOLVERS_DIFFUSION_INPUTS_INTEGRAND_H

#include "diffusion/problem/quantity.h"

#include <halowave/field.h>

typedef struct {
    const quantity *given;
    const geometry *shape;
    hw_quadrature **quadratures; /**< One for each thread, so that a team of them can all take means at once. */
    int threads;
} integrand;

/** All calls are local. The arguments must outlive the integrand. One of zeros may be released. */
hw_status integrand_create(const quantity *given, const hw_expression *formula, const geometry *shape,
                           const hw_options *options, integrand *self);
void integrand_release(integrand *self);

/** Set u and the maps, which are constants to an integrand, for the calling thread. */
void integrand_hold(const integrand *self, const double variables[VARIABLES]);

/** A request for the lattice's cells that match `cells` of the view, which it puts the means in. Along an axis where
 *  the lattice has one cell, that matches whichever is asked for. */
hw_means_desc integrand_request(hw_lattice lattice, hw_box cells, const hw_view *into);

/** As hw_quadrature_means. `unresolved` may be NULL. */
hw_status integrand_means(const integrand *self, const hw_means_desc *request, bool *unresolved);

/** The same, where an obstacle is no error. */
hw_means_report integrand_try(const integrand *self, const hw_means_desc *request);

/** The error for an obstacle that the quadrature has reported. */
hw_status integrand_refuse(const integrand *self, const hw_lattice *lattice, hw_mean mean,
                           const hw_means_report *report);

/** As integrand_means, for means that are in series along `axis`. */
hw_status integrand_series(const integrand *self, hw_means_desc request, int axis);

/** A mean of positive values over a lattice of one cell, or NaN if there is none. It sets no message of the run file.
 */
double integrand_over(const integrand *self, hw_lattice box, hw_mean mean, int axis);

/** As hw_quadrature_bounds. For want of memory they are infinite. */
hw_bounds integrand_bounds(const integrand *self, hw_lattice box);

/** As hw_quadrature_surfaces. */
uint64_t integrand_surfaces(const integrand *self, hw_lattice box);

#endif
