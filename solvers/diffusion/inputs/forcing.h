/* A source or a wall's value, as its means over cells or faces and over a step.
 *
 * It is a sum of products (product.h) and of what moves (moving.h). Most are one product. All calls are local. */
#ifndef SOLVERS_DIFFUSION_INPUTS_FORCING_H
#define SOLVERS_DIFFUSION_INPUTS_FORCING_H

#include "diffusion/inputs/moving.h"

typedef struct forcing forcing;

/** Profiles are kept for at most this many times the grid's cells. Beyond that, a sum is all taken as moving. */
enum { MOST_PROFILES = 6 };

/** Of a quantity without u and maps, over the cells (BODY) or the wall on an hw_face. Heat is apportioned among `cuts`,
 * unless that is NULL. The arguments must outlive the forcing, which is to be destroyed after a failure too. */
hw_status forcing_create(const quantity *given, const geometry *shape, cut_cells *cuts, int face,
                         const hw_options *options, forcing **result);
void forcing_destroy(forcing *self);

/** Put the means in `cells` of the view, whose values lie in the order of a field's. For a wall they are the cells
 * beside it. Stay within the same few boxes in every step, as what can be used again is kept for each. */
hw_status forcing_means(forcing *self, time_span when, hw_box cells, const hw_view *into);

/** Whether it is sure to be the same in every cell, and whether it is a single product. */
bool forcing_is_uniform(const forcing *self);
bool forcing_is_product(const forcing *self);

/** The two parts of a single product. Of a uniform forcing, the factor is that value. */
hw_status forcing_profile(forcing *self, hw_box cells, const hw_view *into);
hw_status forcing_factor(forcing *self, time_span when, double *factor);

/** The factor of a single product, or else the mean in one cell. NaN after a failure. */
double forcing_in_cell(forcing *self, time_span when, hw_box cell);

/** The products, in order of the size of their supports, from the largest. NULL past the last. */
product *forcing_product(forcing *self, int number);

/** Whether there is more to it than its first `skipped` products, and the means of that, added a box at a time.
 *  The step has no blend. */
bool forcing_has_more(const forcing *self, int skipped);
hw_status forcing_add(forcing *self, int skipped, time_span when, hw_box cells, box_sink sink);

#endif
