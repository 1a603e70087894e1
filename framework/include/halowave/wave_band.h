/* Where the cells of a band lie, for the loops of wave_loops.h. Nothing here is public.
 *
 * The form, the cell size and the planes are constants wherever these functions are inlined, so what a kernel does not
 * read costs nothing. Steps are in bytes. */
#ifndef HALOWAVE_WAVE_BAND_H
#define HALOWAVE_WAVE_BAND_H

#include <halowave/base.h>
#include <string.h>

/* Some rows of a tile. Anti-diagonal d holds the cells (i, d - i), counted from the band's first.
 *
 * The rows of a line's band are sweeps, each starting one column further west than the one before, so the cells of a
 * diagonal lie two columns apart. A line therefore stores its even columns in one run and its odd ones in another. */
typedef struct hwk_band {
    hw_index height, width;
    hw_index index[3]; /* the first cell's column, row and sweep */
    const void *params;
    char *cells;                   /* the cell north of the first; for a line, column `origin` */
    hw_index row_step, plane_step; /* a rolling row has a row step of 0; a line's is from even to odd columns */
    hw_index origin, end;          /* for a line: `end` is the fixed last column */
    const char *west;              /* for each row, all planes; the north-west corner comes just before */
    char *east;
    const char *data[2]; /* the first column's and the first row's. Column data descends, or is laid out as a line. */
    hw_index data_step[2];
    char *new_values;                        /* `ring` diagonals of new values, indexed by row from -1 */
    const char *old_values;                  /* ring + 1 diagonals of old values */
    hw_index ring, diagonal_step, lane_step; /* `lane_step` is the plane stride within a diagonal */
    hw_index first, last;                    /* the diagonals to compute */
    hw_index part, parts;                    /* this thread's index, and the threads that share them */
    struct hwk_wave_guard *guard;            /* for the checked loops */
} hwk_band;

/* A run of cells that do not depend on each other. Pointers are those of lane 0. */
typedef struct hwk_cell_run {
    const char *neighbours[3][3]; /* [dy + 1][dx + 1] */
    hw_index neighbour_step[3][3];
    const char *data[2];
    hw_index data_step[2];
    char *out;
    hw_index out_step, index[3], slope[3];
    hw_index lo, hi; /* the lanes to compute */
} hwk_cell_run;

/* The present diagonal and the two before it. */
typedef struct hwk_cursor {
    hw_index diagonal, slot;
    char *now, *previous, *earlier;
} hwk_cursor;

HW_INLINE hw_index hwk_wave_min(hw_index a, hw_index b)
{
    return a < b ? a : b;
}

HW_INLINE hw_index hwk_wave_max(hw_index a, hw_index b)
{
    return a > b ? a : b;
}

HW_INLINE void hwk_copy_cell(char *to, hw_index to_step, const char *from, hw_index from_step, int size, int planes)
{
    _Pragma("GCC unroll 8") for (int plane = 0; plane < planes; plane++)
        memcpy(to + plane * to_step, from + plane * from_step, size);
}

HW_INLINE void hwk_set_neighbour(hwk_cell_run *run, int dx, int dy, const void *cell, hw_index step)
{
    run->neighbours[dy + 1][dx + 1] = (const char *)cell;
    run->neighbour_step[dy + 1][dx + 1] = step;
}

/* Every neighbour starts out as `west`, so that none is undefined. */
HW_INLINE void hwk_run_begin(hwk_cell_run *run, const hwk_band *b, const void *west, hw_index step)
{
    _Pragma("GCC unroll 9") for (int at = 0; at < 9; at++) hwk_set_neighbour(run, at % 3 - 1, at / 3 - 1, west, step);
    run->data_step[0] = b->data_step[0];
    run->data_step[1] = b->data_step[1];
}

HW_INLINE void hwk_set_index(hwk_cell_run *run, int axis, hw_index index, hw_index slope)
{
    run->index[axis] = index;
    run->slope[axis] = slope;
}

HW_INLINE hw_index hwk_line_offset(hw_index origin, hw_index row_step, int size, hw_index column)
{
    return ((column - origin) & 1) * row_step + ((column - origin) >> 1) * size;
}

/* Lane 0 is `column` in the band's sweep `i`; each further lane is two columns east and a sweep behind. */
HW_INLINE void hwk_line_run(hwk_cell_run *run, const hwk_band *b, int size, hw_index i, hw_index column)
{
    const hw_index offset = hwk_line_offset(b->origin, b->row_step, size, column);
    const char *west = b->cells + hwk_line_offset(b->origin, b->row_step, size, column - 1);
    hwk_run_begin(run, b, west, b->plane_step);
    hwk_set_neighbour(run, 0, 0, b->cells + offset, b->plane_step);
    hwk_set_neighbour(run, 1, 0, west + size, b->plane_step);
    run->out = b->cells + offset;
    run->out_step = b->plane_step;
    run->data[0] = b->data[0] + offset;
    run->data[1] = run->data[0];
    hwk_set_index(run, 0, column, 2);
    hwk_set_index(run, 1, 0, 0);
    hwk_set_index(run, 2, b->index[2] + i, -1);
}

/* Lane i is the cell (i, diagonal - i). */
HW_INLINE void hwk_table_indices(hwk_cell_run *run, const hwk_band *b, int size, hw_index i, hw_index j)
{
    run->data[0] = b->data[0] - j * size;
    run->data[1] = b->data[1] + i * size;
    hwk_set_index(run, 0, b->index[0] + j, -1);
    hwk_set_index(run, 1, b->index[1] + i, 1);
    hwk_set_index(run, 2, b->index[2], 0);
}

/* The single cell (i, j) of a table, in the rows themselves. The caller supplies west and north-west. */
HW_INLINE void hwk_row_run(hwk_cell_run *run, const hwk_band *b, int size, hw_index i, hw_index j, int in_place)
{
    char *north = b->cells + i * b->row_step + j * size;
    hwk_run_begin(run, b, north, b->plane_step);
    run->out = north + b->row_step;
    run->out_step = b->plane_step;
    if (in_place) {
        hwk_set_neighbour(run, 0, 0, run->out, b->plane_step);
        hwk_set_neighbour(run, 1, 0, run->out + size, b->plane_step);
        hwk_set_neighbour(run, 0, 1, run->out + b->row_step, b->plane_step);
    }
    hwk_table_indices(run, b, size, i, j);
}

HW_INLINE hwk_cursor hwk_cursor_first(const hwk_band *b)
{
    const hw_index slot = b->first % b->ring;
    const hw_index previous = (slot ? slot : b->ring) - 1, earlier = (previous ? previous : b->ring) - 1;
    const hwk_cursor cursor = {b->first, slot, b->new_values + slot * b->diagonal_step,
                               b->new_values + previous * b->diagonal_step, b->new_values + earlier * b->diagonal_step};
    return cursor;
}

HW_INLINE void hwk_cursor_next(hwk_cursor *cursor, const hwk_band *b)
{
    cursor->diagonal++;
    cursor->slot = cursor->slot + 1 == b->ring ? 0 : cursor->slot + 1;
    cursor->earlier = cursor->previous;
    cursor->previous = cursor->now;
    cursor->now = b->new_values + cursor->slot * b->diagonal_step;
}

/* Narrow the rows [*lo, *hi) of a diagonal to the band's share of them, in whole cache lines. */
HW_INLINE void hwk_thread_rows(const hwk_band *b, int size, hw_index *lo, hw_index *hi)
{
    if (__builtin_expect(b->parts == 1, 1)) return;
    const hw_index line = 64 / size, from = *lo & -line;
    const hw_index each = ((*hi - from + b->parts - 1) / b->parts + line - 1) & -line;
    *lo = hwk_wave_max(*lo, from + b->part * each);
    *hi = hwk_wave_min(*hi, from + (b->part + 1) * each);
}

HW_INLINE void hwk_line_enter(hwk_cell_run *run, const hwk_band *b, int size, hw_index d)
{
    const hw_index column = b->index[0] + d; /* in the band's first sweep */
    hw_index lo = hwk_wave_max(hwk_wave_max(0, d - b->width + 1), (column - b->end + 2) >> 1);
    hw_index hi = hwk_wave_min(hwk_wave_min(b->height, d + 1), (column + 1) >> 1);
    hwk_thread_rows(b, size, &lo, &hi);
    hwk_line_run(run, b, size, hi - 1, hi > lo ? column - 2 * (hi - 1) : b->origin + 1);
    run->lo = 0;
    run->hi = hi - lo;
}

/* The edge cells that the next diagonal reads are stored now, so that they have left the store buffer by then. */
HW_INLINE void hwk_table_enter(hwk_cell_run *run, const hwk_band *b, const hwk_cursor *at, int size, int planes,
                               int in_place)
{
    const hw_index d = at->diagonal, step = b->lane_step;
    if (b->part == 0 && d + 1 < b->width)
        hwk_copy_cell(at->now - size, step, b->cells + (d + 1) * size, b->plane_step, size, planes);
    if (b->part == 0 && d + 1 < b->height)
        hwk_copy_cell(at->now + (d + 1) * size, step, b->west + (d + 1) * planes * size, size, size, planes);
    hwk_run_begin(run, b, at->previous, step);
    hwk_set_neighbour(run, 0, -1, at->previous - size, step);
    hwk_set_neighbour(run, -1, -1, at->earlier - size, step);
    if (in_place) {
        const char *old = b->old_values + at->slot * b->diagonal_step;
        hwk_set_neighbour(run, 0, 0, old, step);
        hwk_set_neighbour(run, 1, 0, old + b->diagonal_step, step);
        hwk_set_neighbour(run, 0, 1, old + b->diagonal_step + size, step);
    }
    run->out = at->now;
    run->out_step = step;
    hwk_table_indices(run, b, size, 0, d);
    run->lo = hwk_wave_max(0, d - b->width + 1);
    run->hi = hwk_wave_min(b->height, d + 1);
    hwk_thread_rows(b, size, &run->lo, &run->hi);
}

/* Store the cells of a diagonal that lie in the band's last row and column, for the next band and tile. */
HW_INLINE void hwk_table_leave(const hwk_cell_run *run, const hwk_band *b, hw_index d, int size, int planes)
{
    const hw_index lo = run->lo, last = run->hi - 1, step = b->lane_step;
    if (last < lo) return;
    if (last == b->height - 1 && b->row_step == 0)
        hwk_copy_cell(b->cells + (d - last) * size, b->plane_step, run->out + last * size, step, size, planes);
    if (d - lo == b->width - 1)
        hwk_copy_cell(b->east + lo * planes * size, size, run->out + lo * size, step, size, planes);
}

#endif
