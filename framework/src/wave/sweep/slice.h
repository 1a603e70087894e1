/* Computing a slice of a tile: row by row in the fields themselves, or in bands of rows along their diagonals. */
#ifndef HWI_SWEEP_SLICE_H
#define HWI_SWEEP_SLICE_H

#include "wave/sweep/activity.h"
#include "wave/sweep/transpose.h"

#include <string.h>

enum { HWI_CHUNK_DIAGONALS = 32 };

/* A field, or any other cells that a sweep reads. */
typedef struct hwi_sweep_source {
    char *origin;            /* where cell (0, 0, 0) would be */
    hw_index stride[3];      /* in bytes. Along x it is the cell's size or 0. */
    const char *begin, *end; /* optional: the memory that may be read */
} hwi_sweep_source;

/* Cells of one source that a band holds along its diagonals. Reads that lie close together share them. */
typedef struct hwi_band_input {
    int source;
    hw_index shift[3];              /* in sweep coordinates */
    hw_index up, down, back, ahead; /* the rows and diagonals that its reads reach beyond that */
    hw_index west, east;            /* and the columns */
    hw_index origin, step;          /* in a thread's scratch: row 0 of a chunk's first diagonal, and to the next */
} hwi_band_input;

/* How the slices of one direction are computed. */
typedef struct hwi_slice_plan {
    const hwi_sweep_shape *shape;
    const hw_sweep_kernel *kernel;
    const void *params;
    const hwi_sweep_source *sources;
    hw_isa isa;
    bool along_rows;   /* as in hwi_sweep_rules */
    hw_index shift[3]; /* from a cell's index in the fields to the one that the kernel sees */

    int direction;
    hw_index slope; /* of the diagonals: the columns that they go back in each row */
    bool has_constant_rows;
    int input_count;
    hwi_band_input inputs[HW_SWEEP_MAX_READS];
    hw_index places[HW_SWEEP_MAX_READS], steps[HW_SWEEP_MAX_READS]; /* of each read, in the scratch */
    hw_index scratch_bytes;
} hwi_slice_plan;

/* A thread at work. */
typedef struct hwi_slice_worker {
    const hwi_slice_plan *plan;
    hw_index sweep;
    char *scratch;
    int *changes;           /* as in hwi_transposition */
    hwi_activity *activity; /* optional, with `changes` */
    double cells;
    hw_index next_band[2]; /* the rows and slices from the present band to the one that likely follows */
} hwi_slice_worker;

/* Fill in the members from `direction` on, for slices of this lean. */
void hwi_slice_plan_direction(hwi_slice_plan *plan, int direction, hw_index lean);

/* The rows of a band. */
hw_index hwi_band_height(hw_index cell_bytes);

/* Whether a slice of this size goes along diagonals. */
bool hwi_slice_has_bands(const hwi_slice_plan *plan, hw_index height, hw_index width);

/* For hwi_sweep_each_slice, with an hwi_slice_worker. */
void hwi_slice_compute(void *context, const hwi_slice *slice);

/* In rows.c */
hw_index hwi_rows_scratch_bytes(const hwi_sweep_shape *shape);
void hwi_slice_by_rows(const hwi_slice_worker *worker, const hwi_slice *slice);

static inline void hwi_repeat_cell(char *to, const char *value, hw_index count, hw_index size)
{
    for (hw_index at = 0; size == 8 && at < count; at++) memcpy(to + 8 * at, value, 8);
    for (hw_index at = 0; size == 4 && at < count; at++) memcpy(to + 4 * at, value, 4);
}

/* The address of a cell, given in sweep coordinates. */
static inline char *hwi_source_cell(const hwi_sweep_source *source, int direction, hw_index x, hw_index y, hw_index z)
{
    return source->origin + hwi_direction_sign(direction, 0) * x * source->stride[0] +
           hwi_direction_sign(direction, 1) * y * source->stride[1] +
           hwi_direction_sign(direction, 2) * z * source->stride[2];
}

/* Fronts whose first cell is that one, with nothing else but what the worker knows. */
static inline hwk_fronts hwi_fronts_from(const hwi_slice_worker *worker, hw_index x, hw_index y, hw_index z)
{
    const hwi_slice_plan *plan = worker->plan;
    hwk_fronts fronts = {
        .index = {x, y, z}, .sweep = worker->sweep, .direction = plan->direction, .params = plan->params};
    for (int axis = 0; axis < 3; axis++)
        fronts.index[axis] = fronts.index[axis] * hwi_direction_sign(plan->direction, axis) + plan->shift[axis];
    return fronts;
}

#endif
