#include "diffusion/inputs/cells.h"

hw_box cells_in_both(hw_box first, hw_box second)
{
    for (int axis = 0; axis < 3; axis++) {
        if (second.lo[axis] > first.lo[axis]) first.lo[axis] = second.lo[axis];
        if (second.hi[axis] < first.hi[axis]) first.hi[axis] = second.hi[axis];
    }
    return first;
}

bool cells_enclose(hw_box outer, hw_box inner)
{
    return hw_box_cells(cells_in_both(outer, inner)) == hw_box_cells(inner);
}

hw_box cells_around_both(hw_box first, hw_box second)
{
    if (hw_box_cells(first) == 0) return second;
    for (int axis = 0; axis < 3 && hw_box_cells(second) > 0; axis++) {
        if (second.lo[axis] < first.lo[axis]) first.lo[axis] = second.lo[axis];
        if (second.hi[axis] > first.hi[axis]) first.hi[axis] = second.hi[axis];
    }
    return first;
}

typedef struct {
    double factor;
    const hw_view *values, *into;
} scaling;

static void set_span(const void *context, const span *cells, double *unused)
{
    (void)unused;
    const scaling *job = context;
    const double *values = job->values ? span_in(job->values, cells) : NULL, factor = job->factor;
    double *into = span_in(job->into, cells);
    for (int i = 0; i < cells->count; i++) into[i] = values ? factor * values[i] : factor;
}

void cells_set(const axis_order *order, hw_box cells, double factor, const hw_view *values, const hw_view *into)
{
    axis_order_each(order, cells, set_span, &(scaling){factor, values, into});
}

static void add_span(const void *context, const span *cells, double *unused)
{
    (void)unused;
    const scaling *job = context;
    const double *restrict values = job->values ? span_in(job->values, cells) : NULL, factor = job->factor;
    double *restrict into = span_in(job->into, cells);
    if (values)
        for (int i = 0; i < cells->count; i++) into[i] += factor * values[i];
    else
        for (int i = 0; i < cells->count; i++) into[i] += factor;
}

void cells_add(const axis_order *order, hw_box cells, double factor, const hw_view *values, const hw_view *into)
{
    axis_order_each(order, cells, add_span, &(scaling){factor, values, into});
}
