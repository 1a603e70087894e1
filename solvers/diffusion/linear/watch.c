#include "diffusion/linear/watch.h"

#include "diffusion/inputs/cells.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The rows stay in a level 2 cache, unless that would leave too few of them for time tiling. */
static const double cached_bytes = 1 << 19, most_bytes = 1 << 25;
enum { TILING_ROWS = 256 };

struct watch {
    MPI_Comm comm;
    int ranks, count;
    hw_point_weight *cells; /* in the stored axes */
    hw_index first, capacity;
    double *rows;
    bool partial; /* the rows hold this rank's cells alone */
};

watch *watch_create(const hw_grid *grid, const axis_order *order, const hw_index (*cells)[3], int count)
{
    watch *self = allocate(1, sizeof *self);
    *self = (watch){.comm = hw_grid_comm(grid), .count = count, .cells = allocate(count, sizeof *self->cells)};
    MPI_Comm_size(self->comm, &self->ranks);
    for (int cell = 0; cell < count; cell++) {
        self->cells[cell] = (hw_point_weight){.point = cell, .weight = 1};
        for (int axis = 0; axis < 3; axis++) self->cells[cell].cell[axis] = cells[cell][order->user[axis]];
    }
    const double row_bytes = fmax(1, count) * sizeof *self->rows;
    self->capacity = (hw_index)fmax(cached_bytes / row_bytes, fmin(TILING_ROWS, ceil(most_bytes / row_bytes)));
    self->rows = allocate(self->capacity * count, sizeof *self->rows);
    return self;
}

void watch_destroy(watch *self)
{
    if (!self) return;
    free(self->cells);
    free(self->rows);
    free(self);
}

hw_points watch_points(const watch *self)
{
    return (hw_points){sizeof(hw_points), self->count, .weights = self->cells, .weight_count = self->count};
}

hw_index watch_begin(watch *self, hw_index first, hw_index steps, hw_index stride)
{
    if (steps > self->capacity) steps = self->capacity - (stride <= self->capacity ? self->capacity % stride : 0);
    self->first = first;
    self->partial = self->ranks > 1;
    return steps;
}

static double *row_of(const watch *self, hw_index step)
{
    return self->rows + (step - self->first) * self->count;
}

void watch_copy(watch *self, const double *rows, hw_index first, hw_index steps)
{
    memcpy(row_of(self, first), rows, steps * self->count * sizeof *rows);
    self->partial = false;
}

void watch_view(watch *self, const hw_view *view, hw_index step)
{
    double *row = row_of(self, step);
    for (const hw_point_weight *next = self->cells; next < self->cells + self->count; next++)
        row[next->point] = cells_hold(view->owned, next->cell) ? *view_at(view, next->cell) : 0;
}

/* One rank owns each cell, and the others have no bits set. */
const double *watch_gather(watch *self, hw_index steps)
{
    if (self->partial && steps * self->count > 0)
        MPI_Allreduce(MPI_IN_PLACE, self->rows, (int)(steps * self->count), MPI_UINT64_T, MPI_BOR, self->comm);
    return self->rows;
}

hw_status watch_read(watch *self, hw_field *field, const double **values)
{
    hw_view view;
    HW_TRY(hw_field_map(field, HW_READ, &view));
    watch_begin(self, 0, 1, 1);
    watch_view(self, &view, 0);
    hw_field_unmap(field);
    *values = watch_gather(self, 1);
    return HW_OK;
}
