#include "diffusion/problem/axis_order.h"

/* Below this many cells, the overhead of each row is a large part of its cost. */
enum { LONG_ROW = 128 };

/* Axes are stored by falling priority, and in the user's order where that is equal. One of priority 0 is left out. */
static hw_index priority_of(const hw_index cells[3], const bool needed[3], int axis)
{
    if (cells[axis] == 1) return needed[axis];
    for (int other = 0; other < 3; other++)
        if (cells[axis] < LONG_ROW && 2 * cells[axis] <= cells[other]) return cells[axis];
    return LONG_ROW;
}

axis_order axis_order_choose(const hw_index cells[3], const bool needed[3])
{
    axis_order self = {0};
    hw_index priorities[3];
    for (int axis = 0; axis < 3; axis++) priorities[axis] = priority_of(cells, needed, axis);
    for (int axis = 0; axis < 3; axis++) {
        for (int other = 0; other < 3; other++)
            self.stored[axis] +=
                priorities[other] > priorities[axis] || (priorities[other] == priorities[axis] && other < axis);
        self.user[self.stored[axis]] = axis;
        self.dimensions += priorities[axis] > 0;
    }
    if (self.dimensions == 0) self.dimensions = 1;
    return self;
}

static hw_box permute(hw_box box, const int from[3])
{
    return (hw_box){{box.lo[from[0]], box.lo[from[1]], box.lo[from[2]]},
                    {box.hi[from[0]], box.hi[from[1]], box.hi[from[2]]}};
}

hw_box axis_order_user_box(const axis_order *self, hw_box stored)
{
    return permute(stored, self->stored);
}

hw_box axis_order_stored_box(const axis_order *self, hw_box user)
{
    return permute(user, self->user);
}

hw_view axis_order_user_view(const axis_order *self, hw_view stored)
{
    hw_view view = {stored.data, .owned = axis_order_user_box(self, stored.owned)};
    for (int axis = 0; axis < 3; axis++) view.stride[axis] = stored.stride[self->stored[axis]];
    return view;
}

hw_status axis_order_map(const axis_order *self, hw_field *field, hw_access access, hw_view *view)
{
    HW_TRY(hw_field_map(field, access, view));
    *view = axis_order_user_view(self, *view);
    return HW_OK;
}

hw_view axis_order_packed(const axis_order *self, double *values, hw_box cells)
{
    return axis_order_user_view(self, view_packed(values, axis_order_stored_box(self, cells)));
}

typedef struct {
    const int *stored;
    span_work *work;
    const void *context;
} user_work;

static void work_in_user_axes(const void *context, const span *cells, double *sums)
{
    const user_work *job = context;
    const int *from = job->stored;
    job->work(job->context, &(span){{cells->at[from[0]], cells->at[from[1]], cells->at[from[2]]}, cells->count}, sums);
}

void axis_order_each(const axis_order *self, hw_box box, span_work *work, const void *context)
{
    spans_each(axis_order_stored_box(self, box), work_in_user_axes, &(user_work){self->stored, work, context});
}

void axis_order_greatest(const axis_order *self, hw_box box, span_work *work, const void *context, int count,
                         double *greatest)
{
    const user_work job = {self->stored, work, context};
    spans_greatest(axis_order_stored_box(self, box), work_in_user_axes, &job, count, greatest);
}
