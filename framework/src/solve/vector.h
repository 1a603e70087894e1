/* Fields that stay mapped. */
#ifndef HWI_SOLVE_VECTOR_H
#define HWI_SOLVE_VECTOR_H

#include "span.h"

/** Doubles with one layer of ghost cells. Those beyond a wall keep what was written there, which at first is 0. */
typedef struct {
    hw_field *field;
    hw_view view;
} hwi_vector;

/** The values of a span that has none. */
extern const double hwi_zeros[SPAN_CELLS];

/** These are collective. A vector with no field, as after a failure, may be destroyed. */
hw_status hwi_vector_create(hw_grid *grid, const char *name, hwi_vector *self);
void hwi_vector_destroy(hwi_vector *self);
hw_status hwi_vector_exchange(const hwi_vector *self, hw_shape shape);

/** Add a constant to each owned cell. Local. */
void hwi_view_add_constant(const hw_view *view, double constant);

#endif
