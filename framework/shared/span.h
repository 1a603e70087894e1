/* Threaded loops over the cells of a box, a span (a piece of a row) at a time. The library and the program both include
 * this file, so it uses only public calls. It is not installed. */
#ifndef HWI_SPAN_H
#define HWI_SPAN_H

#include <halowave/halo.h>
#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <string.h>

/** A span of SPAN_CELLS stays in the level 1 cache over several passes. Boxes below THREADED_CELLS use one thread. */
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

/** May add to the SPAN_SUMS sums. */
typedef void span_work(const void *context, const span *cells, double *sums);

/** A view of values that lie one after another, x fastest. */
static inline hw_view view_packed(double *values, hw_box cells)
{
    const hw_index width = cells.hi[0] - cells.lo[0];
    return (hw_view){values, {1, width, width * (cells.hi[1] - cells.lo[1])}, cells};
}

/** Fill `row` with a value, and give a view in which every span finds that row. */
static inline hw_view view_uniform(double row[SPAN_CELLS], double value)
{
    for (int i = 0; i < SPAN_CELLS; i++) row[i] = value;
    return (hw_view){.data = row};
}

/** Part number `part` of a box that is cut along one axis. */
static inline hw_box box_share(hw_box box, int axis, int parts, int part)
{
    const hw_index first = box.lo[axis], width = box.hi[axis] - first;
    box.lo[axis] = first + width * part / parts;
    box.hi[axis] = first + width * (part + 1) / parts;
    return box;
}

/** Cover a box on the calling thread. */
static inline void spans_visit(hw_box box, span_work *work, const void *context, double *sums)
{
    if (box.lo[0] >= box.hi[0]) return;
    for (hw_index z = box.lo[2]; z < box.hi[2]; z++)
        for (hw_index y = box.lo[1]; y < box.hi[1]; y++)
            for (hw_index x = box.lo[0]; x < box.hi[0]; x += SPAN_CELLS) {
                const hw_index left = box.hi[0] - x;
                work(context, &(span){{x, y, z}, left < SPAN_CELLS ? (int)left : SPAN_CELLS}, sums);
            }
}

/** One thread's part of a box. */
static inline hw_box box_for_thread(hw_box box, int threads, int thread)
{
    int axis = 2;
    while (axis > 0 && box.hi[axis] - box.lo[axis] < 4 * threads) axis--;
    return box_share(box, axis, threads, thread);
}

/* The threads' sums are added in a fixed order, so that a run can be repeated to the bit. */
static inline void spans_in_threads(hw_box box, span_work *work, const void *context, double totals[SPAN_SUMS])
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

/** Cover a box with all threads. Local. */
static inline void spans_each(hw_box box, span_work *work, const void *context)
{
    double unused[SPAN_SUMS];
    spans_in_threads(box, work, context, unused);
}

/** As spans_each, for maxima: `work` raises the first `count` sums, and `greatest` is raised to their maxima over the
 * threads. It uses no OpenMP array reduction, because that crashes under clang. */
static inline void spans_greatest(hw_box box, span_work *work, const void *context, int count, double *greatest)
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

/** Cover the grid, and give every rank the totals of the sums. Collective. */
static inline void spans_total(const hw_grid *grid, span_work *work, const void *context, double totals[SPAN_SUMS])
{
    spans_in_threads(hw_grid_owned(grid), work, context, totals);
    MPI_Allreduce(MPI_IN_PLACE, totals, SPAN_SUMS, MPI_DOUBLE, MPI_SUM, hw_grid_comm(grid));
}

static inline void view_copy_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const hw_view *const *views = context;
    double *to = span_in(views[0], cells);
    if (views[1])
        memcpy(to, span_in(views[1], cells), cells->count * sizeof *to);
    else
        memset(to, 0, cells->count * sizeof *to);
}

/** `from` may be NULL for 0. Local. */
static inline void view_copy(const hw_view *to, const hw_view *from)
{
    spans_each(to->owned, view_copy_span, (const hw_view *[]){to, from});
}

#endif
