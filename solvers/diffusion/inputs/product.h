/* A term of a source or of a wall's value that is a profile in space times a factor in time. Either may be constant.
 *
 * The profile is integrated once, and the factor many steps at a time. All calls are local. */
#ifndef SOLVERS_DIFFUSION_INPUTS_PRODUCT_H
#define SOLVERS_DIFFUSION_INPUTS_PRODUCT_H

#include "diffusion/composite/cut_cells.h"
#include "diffusion/inputs/plan.h"

/** Where an input is integrated: over the cells, or over their faces on a wall. */
typedef struct {
    const quantity *given;
    const geometry *shape;
    hw_lattice lattice;
    cut_cells *cuts; /**< Or NULL. */
    int normal;      /**< As for apportion_means. */
} input_site;

/** The grid's cells that can get heat from a box of the lattice. */
hw_box input_site_cells(const input_site *self, hw_box box);

hw_status input_site_out_of_memory(const input_site *self);

/** Another of the steps of a span, with no blend. */
static inline time_span time_span_step(time_span when, hw_index number)
{
    return (time_span){when.origin, when.length, number, when.count, NULL};
}

/** Factors are kept for a block of this many steps, counted from the start of their segment. */
enum { FACTOR_STEPS = 512 };

typedef struct {
    const input_site *site;
    integrand profile, trace; /* those of the two that are not constant */
    double constant;          /**< The factor, if there is no trace. It starts as 1. */
    hw_box support;           /**< Outside it the profile counts as 0. It starts as the whole grid. */
    struct kept_profile *kept;

    time_span known; /* the factors from its number to before its count */
    hw_index reach;  /* how many to work out next */
    double factors[FACTOR_STEPS];
} product;

/** Either expression may be NULL for 1. The arguments must outlive the product. Release it after a failure too. */
hw_status product_create(const input_site *site, const hw_expression *profile, const hw_expression *trace,
                         const hw_options *options, product *self);
void product_release(product *self);

/** Shrink the support to where the profile is not negligible. */
hw_status product_find_support(product *self);

static inline bool product_is_uniform(const product *self)
{
    return !self->profile.quadratures;
}

/** The factor's mean over a step. */
hw_status product_factor(product *self, time_span when, double *factor);

/** Put the profile's means in `cells` of the view. */
hw_status product_profile(const product *self, hw_box cells, const hw_view *into);

/** A view that holds the profile of `cells`, which lie in the support, or NULL if it is uniform. It is computed once
 *  for them, and is valid until the next call. */
hw_status product_kept_profile(product *self, hw_box cells, const hw_view **profile);

#endif
