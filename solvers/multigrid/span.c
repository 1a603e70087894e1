#include "multigrid/span.h"

#include <math.h>
#include <omp.h>
#include <string.h>

static hw_status free_walls(hw_field *field)
{
    const hw_grid_desc *shape = hw_grid_describe(hw_field_grid(field));
    const hw_boundary stored = {.size = sizeof stored, .flags = HW_BOUNDARY_STORED};
    for (int face = 0; face < 2 * shape->dimensions; face++)
        if (!shape->periodic[face / 2]) HW_TRY(hw_field_set_boundary(field, face, &stored));
    return HW_OK;
}

hw_status vector_create(hw_grid *grid, const char *name, vector *self)
{
    HW_TRY(hw_field_create(grid, name, HW_F64, 1, &self->field));
    HW_TRY(free_walls(self->field));
    return hw_field_map(self->field, HW_READ_WRITE, &self->view);
}

void vector_destroy(vector *self)
{
    hw_field_destroy(self->field);
}

hw_status vector_exchange(const vector *self, hw_shape shape)
{
    HW_TRY(hw_halo_begin(self->field, 1, shape, 0));
    return hw_halo_end(self->field);
}

hw_view view_packed(double *values, hw_box cells)
{
    const hw_index width = cells.hi[0] - cells.lo[0];
    return (hw_view){values, {1, width, width * (cells.hi[1] - cells.lo[1])}, cells};
}

hw_view view_uniform(double row[SPAN_CELLS], double value)
{
    for (int i = 0; i < SPAN_CELLS; i++) row[i] = value;
    return (hw_view){.data = row};
}

hw_box box_share(hw_box box, int axis, int parts, int part)
{
    const hw_index first = box.lo[axis], width = box.hi[axis] - first;
    box.lo[axis] = first + width * part / parts;
    box.hi[axis] = first + width * (part + 1) / parts;
    return box;
}

void spans_visit(hw_box box, span_work *work, const void *context, double *sums)
{
    if (box.lo[0] >= box.hi[0]) return;
    for (hw_index z = box.lo[2]; z < box.hi[2]; z++)
        for (hw_index y = box.lo[1]; y < box.hi[1]; y++)
            for (hw_index x = box.lo[0]; x < box.hi[0]; x += SPAN_CELLS) {
                const hw_index left = box.hi[0] - x;
                work(context, &(span){{x, y, z}, left < SPAN_CELLS ? (int)left : SPAN_CELLS}, sums);
            }
}

hw_box box_for_thread(hw_box box, int threads, int thread)
{
    int axis = 2;
    while (axis > 0 && box.hi[axis] - box.lo[axis] < 4 * threads) axis--;
    return box_share(box, axis, threads, thread);
}

/* The threads' sums are added in a fixed order, so that a run can be repeated to the bit. */
static void share_out(hw_box box, span_work *work, const void *context, double totals[SPAN_SUMS])
{
    memset(totals, 0, SPAN_SUMS * sizeof *totals);
    const int threads = hw_box_cells(box) < THREADED_CELLS ? 1 : omp_get_max_threads();
    if (threads == 1) {
        spans_visit(box, work, context, totals);
        return;
    }
#pragma omp parallel for ordered schedule(static, 1)
    for (int thread = 0; thread < threads; thread++) {
        double sums[SPAN_SUMS] = {0};
        spans_visit(box_for_thread(box, threads, thread), work, context, sums);
#pragma omp ordered
        for (int i = 0; i < SPAN_SUMS; i++) totals[i] += sums[i];
    }
}

void spans_each(hw_box box, span_work *work, const void *context)
{
    double unused[SPAN_SUMS];
    share_out(box, work, context, unused);
}

/* An OpenMP reduction over an array crashes under clang. */
void spans_greatest(hw_box box, span_work *work, const void *context, int count, double *greatest)
{
#pragma omp parallel if (hw_box_cells(box) >= THREADED_CELLS)
    {
        double own[SPAN_SUMS];
        for (int i = 0; i < count; i++) own[i] = -INFINITY;
        spans_visit(box_for_thread(box, omp_get_num_threads(), omp_get_thread_num()), work, context, own);
#pragma omp critical(spans_greatest)
        for (int i = 0; i < count; i++) greatest[i] = fmax(greatest[i], own[i]);
    }
}

void spans_total(const hw_grid *grid, span_work *work, const void *context, double totals[SPAN_SUMS])
{
    share_out(hw_grid_owned(grid), work, context, totals);
    MPI_Allreduce(MPI_IN_PLACE, totals, SPAN_SUMS, MPI_DOUBLE, MPI_SUM, hw_grid_comm(grid));
}

static void copy_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const hw_view *const *views = context;
    double *to = span_in(views[0], cells);
    if (views[1])
        memcpy(to, span_in(views[1], cells), cells->count * sizeof *to);
    else
        memset(to, 0, cells->count * sizeof *to);
}

void view_copy(const hw_view *to, const hw_view *from)
{
    spans_each(to->owned, copy_span, (const hw_view *[]){to, from});
}
