/* Every owned cell is visited once a step. The sums are exact, so neither the order of the visits matters nor when they
 * are collected, and a resumed run has the bits of an unbroken one. */
#include "diffusion/tally.h"

#include "program/allocate.h"

#include <omp.h>
#include <stdlib.h>

static void add_up(tally_sheet *sheet)
{
    hw_sum_add(&sheet->sum, sheet->flows, sheet->waiting);
    sheet->waiting = 0;
}

/* A line of cells beside a wall. `face` is NULL where `factor` holds the conductance. */
typedef struct {
    const double *u, *face;
    hw_index count, stride, outward;
    double factor;
} wall_line;

HW_INLINE void note_flows(const wall_line *line, hw_index stride, hw_index first, hw_index count,
                          double *restrict flows)
{
    const double *u = line->u + first * stride, *ghost = u + line->outward, factor = line->factor;
    for (hw_index i = 0; i < count; i++) flows[i] = factor * (ghost[i * stride] - u[i * stride]);
    if (!line->face) return;
    for (hw_index i = 0; i < count; i++) flows[i] *= line->face[(first + i) * stride];
}

static inline void count_line(const wall_line *line, tally_sheet *sheet)
{
    for (hw_index first = 0, count; first < line->count; first += count) {
        const hw_index room = TALLY_BLOCK - sheet->waiting;
        count = line->count - first < room ? line->count - first : room;
        if (line->stride == 1)
            note_flows(line, 1, first, count, sheet->flows + sheet->waiting);
        else
            note_flows(line, line->stride, first, count, sheet->flows + sheet->waiting);
        sheet->waiting += count;
        if (count == room) add_up(sheet);
    }
}

static void count_wall(const tally *self, const tally_wall *edge, const hw_tile *tile)
{
    hw_index count[3], offset = 0;
    for (int axis = 0; axis < 3; axis++) {
        const hw_index lo = tile->box.lo[axis] > edge->cells.lo[axis] ? tile->box.lo[axis] : edge->cells.lo[axis];
        const hw_index hi = tile->box.hi[axis] < edge->cells.hi[axis] ? tile->box.hi[axis] : edge->cells.hi[axis];
        if ((count[axis] = hi - lo) <= 0) return;
        offset += (lo - tile->box.lo[axis]) * tile->stride[axis];
    }
    const int normal = edge->face / 2, high = edge->face % 2, along = normal == 0 ? 1 : 0, across = normal == 2 ? 1 : 2;
    const bool uniform = edge->conductance > 0;
    wall_line line = {.count = count[along],
                      .stride = tile->stride[along],
                      .outward = high ? tile->stride[normal] : -tile->stride[normal],
                      .factor = uniform ? self->step * edge->conductance : self->step};
    tally_sheet *sheet = &edge->sheets[omp_get_thread_num()];
    for (hw_index left = count[across]; left > 0; left--, offset += tile->stride[across]) {
        line.u = (const double *)tile->in[0] + offset;
        if (!uniform) line.face = (const double *)tile->in[1 + normal] + offset + high * line.outward;
        count_line(&line, sheet);
    }
}

static void step_and_count(const hw_tile *tile)
{
    const tally *self = tile->params;
    self->wrapped(tile);
    /* A tile that wraps round a periodic axis owns none of its cells; any other owns those of the rank. */
    if (tile->owned->hi[0] == 0) return;
    if (self->watched) watch_tile(self->watched, tile);
    for (const tally_wall *edge = self->walls; edge < self->walls + self->wall_count; edge++) {
        const int axis = edge->face / 2;
        const bool touches = tile->box.lo[axis] < edge->cells.hi[axis] && tile->box.hi[axis] > edge->cells.lo[axis];
        if (touches) count_wall(self, edge, tile);
    }
}

void tally_create(const problem *task, const material *matter, const hw_grid *grid, const hw_kernel *kernel,
                  watch *watched, tally *self)
{
    const hw_options *options = hw_grid_options(grid);
    const axis_order *order = &task->shape.order;
    self->threads = hw_options_threads(options);
    for (int face = 0; face < 2 * task->shape.dimensions; face++) {
        const hw_box cells = wall_cells(&task->walls[face], &task->shape, face, geometry_owned(&task->shape, grid));
        if (hw_box_cells(cells) == 0) continue;
        const double spacing = task->shape.spacing[face / 2];
        const double conductance = matter->faces[0] ? 0 : matter->conductivity.least / (spacing * spacing);
        self->walls[self->wall_count++] =
            (tally_wall){axis_order_stored_face(order, face), face, axis_order_stored_box(order, cells), conductance,
                         allocate(self->threads, sizeof(tally_sheet))};
    }
    self->kernel = *kernel;
    self->watched = watch_has_cells(watched) ? watched : NULL;
    if (self->wall_count == 0 && !self->watched) return;
    hw_tile_function *const functions[] = {kernel->portable, kernel->avx2, kernel->avx512};
    for (int isa = hw_options_isa(options); !self->wrapped; isa--) self->wrapped = functions[isa];
    self->kernel.portable = self->kernel.avx2 = self->kernel.avx512 = step_and_count;
}

void tally_release(tally *self)
{
    for (int i = 0; i < self->wall_count; i++) free(self->walls[i].sheets);
}

void tally_collect(tally *self, hw_sum entries[ACCOUNTS])
{
    for (const tally_wall *edge = self->walls; edge < self->walls + self->wall_count; edge++)
        for (tally_sheet *sheet = edge->sheets; sheet < edge->sheets + self->threads; sheet++) {
            add_up(sheet);
            hw_sum_merge(&entries[edge->account], &sheet->sum);
            sheet->sum = (hw_sum){0};
        }
}
