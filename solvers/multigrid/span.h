/* Fields that stay mapped, and threaded loops over their cells, a piece of a row at a time. */
#ifndef SOLVERS_MULTIGRID_SPAN_H
#define SOLVERS_MULTIGRID_SPAN_H

#include <halowave/halo.h>
#include <stdbool.h>

/** Doubles with one layer of ghost cells. Those beyond a wall keep what was written there, which at first is 0. */
typedef struct {
    hw_field *field;
    hw_view view;
} vector;

/** These are collective. A vector of zeros, or one that failed half way, may be destroyed. */
hw_status vector_create(hw_grid *grid, const char *name, vector *self);
void vector_destroy(vector *self);
hw_status vector_exchange(const vector *self, hw_shape shape);

/** The longest span stays in the level 1 cache while several routines pass over it. Threads pay from THREADED_CELLS. */
enum { SPAN_CELLS = 1024, SPAN_SUMS = 11, THREADED_CELLS = 8192 };

typedef struct {
    hw_index at[3];
    int count;
} span;

/** As HW_AT, for a view with any stride along x. */
static inline double *view_at(const hw_view *view, const hw_index at[3])
{
    hw_index offset = 0;
    for (int axis = 0; axis < 3; axis++) offset += (at[axis] - view->owned.lo[axis]) * view->stride[axis];
    return (double *)view->data + offset;
}

static inline double *span_in(const hw_view *view, const span *cells)
{
    return view_at(view, cells->at);
}

/** A view of values that lie one after another, x fastest. */
hw_view view_packed(double *values, hw_box cells);

/** Fill `row` with a value, and give a view in which every span finds that row. */
hw_view view_uniform(double row[SPAN_CELLS], double value);

/** May add to the SPAN_SUMS sums. */
typedef void span_work(const void *context, const span *cells, double *sums);

/** Cover a box on the calling thread. */
void spans_visit(hw_box box, span_work *work, const void *context, double *sums);

/** Cover a box with all threads. Local. */
void spans_each(hw_box box, span_work *work, const void *context);

/** The same, where `work` raises the first `count` sums to the greatest that it finds. So does this to `greatest`. */
void spans_greatest(hw_box box, span_work *work, const void *context, int count, double *greatest);

/** Cover the grid, and give every rank the totals of the sums. Collective. */
void spans_total(const hw_grid *grid, span_work *work, const void *context, double totals[SPAN_SUMS]);

/** `from` may be NULL for 0. Local. */
void view_copy(const hw_view *to, const hw_view *from);

/** Part number `part` of a box that is cut along one axis. */
hw_box box_share(hw_box box, int axis, int parts, int part);

/** One thread's part of a box. */
hw_box box_for_thread(hw_box box, int threads, int thread);

#endif
