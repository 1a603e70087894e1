/* The points of a system's probes. Each is interpolated to the order of the derivatives, and meets the walls'
 * conditions. */
#ifndef SOLVERS_EQUATIONS_READINGS_RECEIVERS_H
#define SOLVERS_EQUATIONS_READINGS_RECEIVERS_H

#include "equations/engine/workspace.h"

typedef struct wall_share wall_share;

typedef struct {
    hw_receivers *of[MOST_FIELDS]; /**< NULL for a field with no points. */
    hw_index counts[MOST_FIELDS], *columns[MOST_FIELDS];
    hw_index entry_count;
    wall_share *shares;
    hw_index share_count;
} receiver_set;

/** Collective. Release the set after a failure too. */
hw_status receivers_create(const workspace *work, receiver_set *self);
void receivers_release(receiver_set *self);

/** Put what a field's receivers have read into a sample. Local, like the next. */
void receivers_place(const receiver_set *self, int field, const double *values, double *sample);

/** Add what the walls' values at a substep give to points beside them. */
void receivers_add_walls(const receiver_set *self, const workspace *work, hw_index substep, double *sample);

#endif
