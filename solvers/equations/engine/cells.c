#include "equations/engine/cells.h"

#include "span.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    hw_view target, source;
    hw_type type;
    bool swaps;
} transfer;

static void transfer_span(const void *context, const span *cells, double *unused)
{
    (void)unused;
    const transfer *self = context;
    const size_t bytes = cells->count * hw_type_size(self->type);
    void *target = view_cell(&self->target, self->type, cells->at),
         *source = view_cell(&self->source, self->type, cells->at);
    double kept[SPAN_CELLS];
    if (self->swaps) memcpy(kept, target, bytes);
    memcpy(target, source, bytes);
    if (self->swaps) memcpy(source, kept, bytes);
}

static hw_status transfer_cells(workspace *work, int target, int source, bool swaps)
{
    transfer self = {.type = work->system->type, .swaps = swaps};
    hw_field *to, *from;
    HW_TRY(workspace_field(work, target, &to));
    HW_TRY(workspace_field(work, source, &from));
    HW_TRY(hw_field_map(to, HW_READ_WRITE, &self.target));
    const hw_status status = hw_field_map(from, swaps ? HW_READ_WRITE : HW_READ, &self.source);
    if (status == HW_OK) {
        spans_each(self.target.owned, transfer_span, &self);
        hw_field_unmap(from);
    }
    hw_field_unmap(to);
    return status;
}

hw_status cells_copy(workspace *work, int target, int source)
{
    return transfer_cells(work, target, source, false);
}

hw_status cells_swap(workspace *work, int first, int second)
{
    return transfer_cells(work, first, second, true);
}

static void widen_by_span(const void *context, const span *cells, double *greatest)
{
    const transfer *self = context;
    for (int i = 0; i < cells->count; i++) {
        const double value =
            view_value(&self->source, self->type, (hw_index[3]){cells->at[0] + i, cells->at[1], cells->at[2]});
        greatest[0] = fmax(greatest[0], -value);
        greatest[1] = fmax(greatest[1], value);
    }
}

hw_status cells_widen_by_wall(hw_field *field, int face, double range[2])
{
    const hw_grid *grid = hw_field_grid(field);
    const int axis = face / 2;
    const hw_index layer = face % 2 * (hw_grid_describe(grid)->cells[axis] - 1);
    transfer self = {.type = hw_field_type(field)};
    double greatest[2] = {-range[0], range[1]};
    HW_TRY(hw_field_map(field, HW_READ, &self.source));
    hw_box box = self.source.owned;
    const bool touches = box.lo[axis] <= layer && layer < box.hi[axis];
    box.hi[axis] = (box.lo[axis] = layer) + touches;
    spans_visit(box, widen_by_span, &self, greatest);
    hw_field_unmap(field);
    MPI_Allreduce(greatest, range, 2, MPI_DOUBLE, MPI_MAX, hw_grid_comm(grid));
    range[0] = -range[0];
    return HW_OK;
}

/* The last step of SplitMix64. */
static uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static double random_value(void *seed, const hw_index cell[3])
{
    uint64_t bits = *(const uint64_t *)seed;
    for (int axis = 0; axis < 3; axis++) bits = scramble(bits + UINT64_C(0x9e3779b97f4a7c15)) ^ (uint64_t)cell[axis];
    return (double)(scramble(bits) >> 11) * 0x1p-53;
}

void cells_randomise(hw_field *field, uint64_t seed)
{
    hw_field_fill(field, random_value, &seed);
}

static double badness(double value)
{
    return isnan(value) ? INFINITY : fabs(value);
}

static cell_finding find_own_worst(const hw_view *view, hw_type type)
{
    cell_finding worst = {.cell[0] = -1};
    hw_index cell[3];
    for (cell[2] = view->owned.lo[2]; cell[2] < view->owned.hi[2]; cell[2]++)
        for (cell[1] = view->owned.lo[1]; cell[1] < view->owned.hi[1]; cell[1]++)
            for (cell[0] = view->owned.lo[0]; cell[0] < view->owned.hi[0]; cell[0]++) {
                const double value = view_value(view, type, cell);
                if (worst.cell[0] < 0 || badness(value) > badness(worst.value))
                    worst = (cell_finding){{cell[0], cell[1], cell[2]}, .value = value};
            }
    return worst;
}

hw_status cells_find_worst(const equation_system *system, hw_field *field, cell_finding *found)
{
    const hw_index *cells = system->grid.cells;
    MPI_Comm comm = hw_grid_comm(hw_field_grid(field));
    hw_view view;
    HW_TRY(hw_field_map(field, HW_READ, &view));
    const cell_finding own = find_own_worst(&view, hw_field_type(field));
    hw_field_unmap(field);
    double worst = badness(own.value);
    MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE, MPI_MAX, comm);
    const bool is_candidate = own.cell[0] >= 0 && badness(own.value) == worst;
    const hw_index number = is_candidate ? own.cell[0] + cells[0] * (own.cell[1] + cells[1] * own.cell[2]) : INT64_MAX;
    hw_index first;
    MPI_Allreduce(&number, &first, 1, MPI_INT64_T, MPI_MIN, comm);
    *found = (cell_finding){{first % cells[0], first / cells[0] % cells[1], first / cells[0] / cells[1]},
                            .value = number == first ? own.value : 0};
    MPI_Allreduce(MPI_IN_PLACE, &found->value, 1, MPI_DOUBLE, MPI_SUM, comm);
    if (isnan(found->value)) found->value = NAN;
    for (int axis = 0, length = 0; axis < system->dimensions; axis++)
        length += snprintf(found->place + length, sizeof found->place - length, "%s%c = %g", axis ? ", " : "",
                           "xyz"[axis], hw_cell_centre(&system->grid, axis, found->cell[axis]));
    return HW_OK;
}

/* Along a line of cells with so many between its walls, from the three nearest a wall. */
static double extrapolate(const hw_view *view, hw_index cell[3], int axis, hw_index count)
{
    const hw_index own = cell[axis], beyond = own < 0 ? -own : own - (count - 1);
    double near[3] = {0};
    for (int depth = 0; depth < 3 && depth < count; depth++) {
        cell[axis] = own < 0 ? depth : count - 1 - depth;
        near[depth] = view_value(view, HW_F64, cell);
    }
    cell[axis] = own;
    const double slope = count > 1 ? near[0] - near[1] : 0, bend = count > 2 ? slope - (near[1] - near[2]) : 0;
    return near[0] + (double)beyond * (slope + 0.5 * (double)(beyond + 1) * bend);
}

static void extrapolate_beyond(const hw_view *view, hw_box box, int face, hw_index count)
{
    hw_index at[3];
    *(face % 2 ? &box.lo[face / 2] : &box.hi[face / 2]) = face % 2 * count;
    for (at[2] = box.lo[2]; at[2] < box.hi[2]; at[2]++)
        for (at[1] = box.lo[1]; at[1] < box.hi[1]; at[1]++)
            for (at[0] = box.lo[0]; at[0] < box.hi[0]; at[0]++)
                *(double *)view_cell(view, HW_F64, at) = extrapolate(view, at, face / 2, count);
}

hw_status cells_extrapolate(const equation_system *system, hw_field *field, hw_index ghosts)
{
    hw_view view;
    HW_TRY(hw_field_map(field, HW_READ_WRITE, &view));
    hw_box held = view.owned;
    for (int axis = 0; axis < system->dimensions && hw_box_cells(view.owned) > 0; axis++)
        held.lo[axis] -= ghosts, held.hi[axis] += ghosts;
    for (int face = 0; face < 6 && hw_box_cells(held) > 0; face++)
        if (system_has_wall(system, face)) extrapolate_beyond(&view, held, face, system->grid.cells[face / 2]);
    hw_field_unmap(field);
    return HW_OK;
}
