/* This rank's cells are sorted along each axis, into bins. A tile looks only at those in its own bins, along the axis
 * where they are fewest. So most tiles look at none, even among thousands that lie on a line or in a plane. */
#include "diffusion/watch.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The rows stay in a level 2 cache, unless that would leave too few of them for time tiling. */
static const double cached_bytes = 1 << 19, most_bytes = 1 << 25;
enum { TILING_ROWS = 256, MOST_BINS = 1 << 14 };

typedef struct {
    hw_index at[3];
    hw_index column;
} watched_cell;

/* Bin number (coordinate >> shift) holds the cells from starts[bin] up to starts[bin + 1]. */
typedef struct {
    int shift;
    int *starts;
    watched_cell *cells;
} axis_index;

struct watch {
    MPI_Comm comm;
    int ranks, dimensions;
    int count, owned;
    axis_index axes[3];
    hw_index first, capacity;
    double *rows;
};

static void index_axis(const watched_cell *cells, int count, int axis, hw_index length, axis_index *index)
{
    while (length >> index->shift > MOST_BINS) index->shift++;
    const hw_index bins = (length >> index->shift) + 1;
    index->starts = allocate(bins + 1, sizeof *index->starts);
    index->cells = allocate(count, sizeof *index->cells);
    for (int cell = 0; cell < count; cell++) index->starts[cells[cell].at[axis] >> index->shift]++;
    for (hw_index bin = 0; bin < bins; bin++) index->starts[bin + 1] += index->starts[bin];
    for (int cell = count - 1; cell >= 0; cell--)
        index->cells[--index->starts[cells[cell].at[axis] >> index->shift]] = cells[cell];
}

static bool is_inside(const hw_box *box, const hw_index at[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (at[axis] < box->lo[axis] || at[axis] >= box->hi[axis]) return false;
    return true;
}

watch *watch_create(const hw_grid *grid, const axis_order *order, const hw_index (*cells)[3], int count)
{
    const hw_grid_desc *shape = hw_grid_describe(grid);
    const hw_box block = hw_grid_owned(grid);
    watch *self = allocate(1, sizeof *self);
    *self = (watch){.comm = hw_grid_comm(grid), .dimensions = (int)shape->dimensions, .count = count};
    MPI_Comm_size(self->comm, &self->ranks);
    watched_cell *owned = allocate(count, sizeof *owned);
    for (int cell = 0; cell < count; cell++) {
        watched_cell stored = {.column = cell};
        for (int axis = 0; axis < 3; axis++) stored.at[axis] = cells[cell][order->user[axis]];
        if (is_inside(&block, stored.at)) owned[self->owned++] = stored;
    }
    for (int axis = 0; axis < self->dimensions; axis++)
        index_axis(owned, self->owned, axis, shape->cells[axis], &self->axes[axis]);
    free(owned);
    const double row_bytes = fmax(1, count) * sizeof *self->rows;
    self->capacity = (hw_index)fmax(cached_bytes / row_bytes, fmin(TILING_ROWS, ceil(most_bytes / row_bytes)));
    self->rows = allocate(self->capacity * count, sizeof *self->rows);
    return self;
}

void watch_destroy(watch *self)
{
    if (!self) return;
    for (int axis = 0; axis < 3; axis++) {
        free(self->axes[axis].starts);
        free(self->axes[axis].cells);
    }
    free(self->rows);
    free(self);
}

bool watch_has_cells(const watch *self)
{
    return self->owned > 0;
}

hw_index watch_begin(watch *self, hw_index first, hw_index steps, hw_index stride)
{
    if (steps > self->capacity) steps = self->capacity - (stride <= self->capacity ? self->capacity % stride : 0);
    self->first = first;
    if (self->ranks > 1) memset(self->rows, 0, steps * self->count * sizeof *self->rows);
    return steps;
}

/* `data` is the cell at box->lo. */
static inline void note_box(watch *self, const hw_box *box, const double *data, const hw_index stride[3], hw_index step)
{
    const watched_cell *cells = NULL;
    int count = self->owned + 1;
    for (int axis = self->dimensions - 1; axis >= 0; axis--) {
        const axis_index *index = &self->axes[axis];
        const int first = index->starts[box->lo[axis] >> index->shift];
        const int within = index->starts[((box->hi[axis] - 1) >> index->shift) + 1] - first;
        if (within == 0) return;
        if (within >= count) continue;
        cells = index->cells + first;
        count = within;
    }
    if (!cells) return;
    double *restrict row = self->rows + (step - self->first) * self->count;
    const hw_index low[3] = {box->lo[0], box->lo[1], box->lo[2]};
    const uint64_t width[3] = {box->hi[0] - low[0], box->hi[1] - low[1], box->hi[2] - low[2]};
    const uint64_t row_stride = stride[1], plane_stride = stride[2];
    for (const watched_cell *cell = cells; cell < cells + count; cell++) {
        const uint64_t x = cell->at[0] - low[0], y = cell->at[1] - low[1], z = cell->at[2] - low[2];
        if (x < width[0] && y < width[1] && z < width[2])
            row[cell->column] = data[x + y * row_stride + z * plane_stride];
    }
}

void watch_tile(watch *self, const hw_tile *tile)
{
    note_box(self, &tile->box, tile->out[0], tile->stride, tile->step);
}

void watch_view(watch *self, const hw_view *view, hw_index step)
{
    if (self->owned > 0) note_box(self, &view->owned, view->data, view->stride, step);
}

/* One rank owns each cell, and the others have no bits set. */
const double *watch_gather(watch *self, hw_index steps)
{
    if (self->ranks > 1 && steps * self->count > 0)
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
