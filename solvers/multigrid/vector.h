/* Fields that stay mapped. */
#ifndef SOLVERS_MULTIGRID_VECTOR_H
#define SOLVERS_MULTIGRID_VECTOR_H

#include "span.h"

/** Doubles with one layer of ghost cells. Those beyond a wall keep what was written there, which at first is 0. */
typedef struct {
    hw_field *field;
    hw_view view;
} vector;

/** These are collective. A vector of zeros, or one that failed half way, may be destroyed. */
hw_status vector_create(hw_grid *grid, const char *name, vector *self);
void vector_destroy(vector *self);
hw_status vector_exchange(const vector *self, hw_shape shape);

#endif
