/* Threaded passes over whole fields, a span at a time, in the user's axes. */
#ifndef SOLVERS_DIFFUSION_INPUTS_ROWS_H
#define SOLVERS_DIFFUSION_INPUTS_ROWS_H

#include "diffusion/problem/axis_order.h"

#include <halowave/sum.h>

enum { ROW_FIELDS = 8, ROW_TOTALS = 5 };

/** The maxima start from -infinity. They and `exact` have the same bits on any ranks and threads; `sums` do not. */
typedef struct {
    double greatest[ROW_TOTALS], sums[ROW_TOTALS], exact;
} row_totals;

typedef struct {
    span cells;
    double *values[ROW_FIELDS]; /**< Of each field, from the span's first cell on; NULL for a NULL field. */
    double *greatest, *sums;
    hw_sum *exact;
} row;

typedef void row_work(const void *context, const row *next);

typedef struct {
    const axis_order *order;
    row_work *work;
    const void *context;
    int written;                  /**< How many of the first fields it changes. */
    hw_field *fields[ROW_FIELDS]; /**< The first is not NULL. */
} row_pass;

/** Collective, unless `totals` is NULL. */
hw_status rows_each(const row_pass *pass, row_totals *totals);

/** Copy a field's cells, or for NULL set them to 0. Local. */
hw_status rows_copy(const axis_order *order, hw_field *to, hw_field *from);

/** One of a span's cells. */
static inline void row_cell(const axis_order *order, const span *cells, int number, hw_index at[3])
{
    memcpy(at, cells->at, sizeof cells->at);
    at[order->user[0]] += number;
}

/** All of them. */
static inline hw_box row_box(const axis_order *order, const span *cells)
{
    const hw_index *at = cells->at;
    hw_box box = {{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}};
    box.hi[order->user[0]] += cells->count - 1;
    return box;
}

/** The greater of two. Unlike fmax it vectorises. */
static inline double greater(double first, double second)
{
    return first > second ? first : second;
}

/** A field that is in no stencil, and so can stay mapped. */
typedef struct {
    hw_field *field;
    hw_view view; /**< In the user's axes. */
} cell_array;

/** Collective, like the rest. One of zeros may be released. */
hw_status cell_array_create(hw_grid *grid, const axis_order *order, const char *name, int ghosts, cell_array *self);
void cell_array_release(cell_array *self);

/** Fill one layer of ghost cells. Beyond a wall they repeat the cells beside it. */
hw_status cell_array_exchange(const cell_array *self);

#endif
