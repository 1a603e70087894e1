/* The order in which a run's fields hold the user's axes: long ones first, so that rows are long, and an axis of one
 * cell is left out unless it is needed.
 *
 * The grid, its fields, the kernels and the linear solver have the *stored* axes. The problem, the means of its inputs,
 * probes, the balance, messages and files have the user's, so none of them depends on the order. */
#ifndef SOLVERS_DIFFUSION_PROBLEM_AXIS_ORDER_H
#define SOLVERS_DIFFUSION_PROBLEM_AXIS_ORDER_H

#include "span.h"

typedef struct {
    int dimensions; /**< How many axes the grid has. Those that it lacks come after them. */
    int user[3];    /**< By stored axis. */
    int stored[3];  /**< By the user's axis. */
} axis_order;

/** `needed` marks the axes that the grid must have even if they have one cell. */
axis_order axis_order_choose(const hw_index cells[3], const bool needed[3]);

static inline int axis_order_user_face(const axis_order *self, int stored_face)
{
    return 2 * self->user[stored_face / 2] + stored_face % 2;
}

static inline int axis_order_stored_face(const axis_order *self, int user_face)
{
    return 2 * self->stored[user_face / 2] + user_face % 2;
}

hw_box axis_order_user_box(const axis_order *self, hw_box stored);
hw_box axis_order_stored_box(const axis_order *self, hw_box user);

/** The same cells in the user's axes. Any stride may be the one that is 1, so use view_at and not HW_AT. */
hw_view axis_order_user_view(const axis_order *self, hw_view stored);

/* The calls below take boxes and views in the user's axes. */

/** As hw_field_map. */
hw_status axis_order_map(const axis_order *self, hw_field *field, hw_access access, hw_view *view);

/** A view of values that lie one after another, in the order of a field's. */
hw_view axis_order_packed(const axis_order *self, double *values, hw_box cells);

/** As spans_each and spans_greatest. A span starts at an index of the user's, and runs along axis user[0]. */
void axis_order_each(const axis_order *self, hw_box box, span_work *work, const void *context);
void axis_order_greatest(const axis_order *self, hw_box box, span_work *work, const void *context, int count,
                         double *greatest);

#endif
