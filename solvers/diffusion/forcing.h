/* A source or a wall's value, as its means over cells or faces and over a step.
 *
 * Most are a *product* of a profile in space and a factor in time, either of which may be constant. Then the profile is
 * integrated once, and the factor many steps at a time. All calls are local. */
#ifndef SOLVERS_DIFFUSION_FORCING_H
#define SOLVERS_DIFFUSION_FORCING_H

#include "diffusion/material.h"
#include "diffusion/plan.h"

typedef struct forcing forcing;

/** Of the wall on an hw_face, or for BODY of a source that is no dataset. Heat is apportioned among the material's cut
 * cells. The arguments must outlive the forcing, which is to be destroyed after a failure too. */
hw_status forcing_create(const problem *task, const material *matter, int face, const hw_options *options,
                         forcing **result);
void forcing_destroy(forcing *self);

/** Put the means in `cells` of the view, whose values lie in the order of a field's. For a wall they are the cells
 * beside it. A product keeps the profile of each box that it is asked for. */
hw_status forcing_means(forcing *self, time_span when, hw_box cells, const hw_view *into);

/** Whether it is sure to be the same in every cell. */
bool forcing_is_uniform(const forcing *self);
bool forcing_is_product(const forcing *self);

/** The two parts of a product. Of a uniform forcing, the factor is that value. */
hw_status forcing_profile(forcing *self, hw_box cells, const hw_view *into);
hw_status forcing_factor(forcing *self, time_span when, double *factor);

/** The factor of a product, or else the mean in one cell. NaN after a failure. */
double forcing_in_cell(forcing *self, time_span when, hw_box cell);

#endif
