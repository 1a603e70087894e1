/* The values of a few cells after each of a series of steps, with the same bits on any ranks. */
#ifndef SOLVERS_DIFFUSION_LINEAR_WATCH_H
#define SOLVERS_DIFFUSION_LINEAR_WATCH_H

#include "diffusion/problem/axis_order.h"

#include <halowave/points.h>

typedef struct watch watch;

/** Cells have the user's axes, and may be listed twice. The list is copied. Local, like all but watch_gather and
 * watch_read. */
watch *watch_create(const hw_grid *grid, const axis_order *order, const hw_index (*cells)[3], int count);
void watch_destroy(watch *self);

/** The cells as points, for a stencil's receivers. */
hw_points watch_points(const watch *self);

/** Get ready for steps from number `first` on, and return how many of `steps` there is room for. Where that is not all,
 *  it is a multiple of `stride` if it can be. */
hw_index watch_begin(watch *self, hw_index first, hw_index steps, hw_index stride);

/** Record steps in either way, but alike on all ranks: from the rows of such receivers, or from a view of the cells as
 *  step number `step` has left them. */
void watch_copy(watch *self, const double *rows, hw_index first, hw_index steps);
void watch_view(watch *self, const hw_view *view, hw_index step);

/** Give every rank a row of all the cells for each of the first `steps` steps. Valid until watch_begin. Collective. */
const double *watch_gather(watch *self, hw_index steps);

/** All of the above for one row: the cells of a field as it is now. Collective. */
hw_status watch_read(watch *self, hw_field *field, const double **values);

#endif
